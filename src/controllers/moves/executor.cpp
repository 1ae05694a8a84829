#include "controllers/moves/executor.h"

#include <algorithm>

#include "base/log.h"
#include "base/text.h"
#include "controllers/moves/destination.h"

namespace na::controllers {
namespace {

using moves::Obstacle;

/// Until then a PodDisruptionBudget may refuse for a reason that will pass.
bool is_whole(const model::Target& target) {
  return target.update.settled() && target.update.healthy() &&
         std::ranges::all_of(target.pods,
                             [](const auto& pod) { return pod->ready || pod->finished; });
}

const model::Pod* pod_to_try(const model::Target& target) {
  const auto found = std::ranges::find_if(
      target.pods, [](const auto& pod) { return pod->ready && moves::is_movable(*pod); });
  return found == target.pods.end() ? nullptr : found->get();
}

model::PerResource<model::Amount> requests_of_replacement(const model::Pod& pod,
                                                          const model::Target& target,
                                                          const model::NewPodSizes& sizes) {
  std::vector<model::Container> containers = pod.containers;
  for (model::Container& container : containers) {
    for (const model::Resource resource : model::kResources) {
      const model::NewPodSize* entry =
          find_size(sizes, container.name, resource, target.size_group_of(pod));
      container.spec[resource] =
          entry != nullptr
              ? entry->size
              : target.original_of(container, resource).value_or(container.spec[resource]);
    }
  }
  return {pod_total(pod, containers, model::Resource::kCpu).request,
          pod_total(pod, containers, model::Resource::kMemory).request};
}

}  // namespace

bool MoveExecutor::trial_is_due() const {
  return context.options.max_concurrent_moves > 0 && uptime() >= trial.due_at &&
         target.update.wanted > 1 && !target.kind.traits().one_per_node && is_whole(target) &&
         pod_to_try(target) != nullptr;
}

void MoveExecutor::try_eviction() const {
  const Duration interval = 6 * context.options.slow_interval();  // Half an hour by default.
  const model::Pod& pod = *pod_to_try(target);
  const auto attempt = [&]() -> Result<> {
    NA_TRY(
        within("its replacement would not get its size", context.webhook_serves(target.ns, stop)));
    NA_TRY(destination_of(context.kube, target.ns, pod, stop));
    return evict(pod, true);
  };
  const Result<> accepted = attempt();
  if (!accepted) {
    note_refusal(pod, accepted.error());
    return;
  }
  trial = {.trusted_until = uptime() + 2 * interval, .due_at = uptime() + interval};
}

void MoveExecutor::note_refusal(const model::Pod& pod, const Error& error) const {
  trial = {.refusal = fmt::format("pod {}: {}", pod.name, error.message),
           .due_at = uptime() + context.options.slow_interval()};
}

/// One attempt, since the client would wait out the 429 with which a PodDisruptionBudget says no.
Result<> MoveExecutor::evict(const model::Pod& pod, bool dry_run) const {
  const std::string body = fmt::format(
      R"({{"apiVersion":"policy/v1","kind":"Eviction","metadata":{{"name":{}}},"deleteOptions":{{"dryRun":[{}],"preconditions":{{"uid":{}}}}}}})",
      string_literal(pod.name), dry_run ? R"("All")" : "", string_literal(pod.uid));
  const http::Response reply =
      NA_TRY(context.kube.relay({.method = "POST",
                                 .path = kube::kPods.named(target.ns, pod.name) + "/eviction",
                                 .body = body},
                                stop));
  if (reply.ok()) return {};
  return std::unexpected(kube::refusal(reply));
}

Result<> MoveExecutor::move(const model::Pod& pod, const model::StoredState& stored) const {
  const std::string name = HeldRoom::name_for(pod.uid);
  const auto describe = [&]() -> Result<api::RoomForMove> {
    return api::RoomForMove{name,
                            NA_TRY(destination_of(context.kube, target.ns, pod, stop)),
                            requests_of_replacement(pod, target, stored.new_pods),
                            target.ns + '/' + pod.name,
                            context.options.placeholder_image,
                            context.options.move_timeout};
  };
  if (!NA_TRY(context.held_room.hold(name, pod.node, describe, stop)) || uptime() < trial.evict_at)
    return {};
  NA_TRY(within("its replacement would not get its size", context.webhook_serves(target.ns, stop)));
  NA_TRY(evict(pod, false));
  context.telemetry.count_move("evicted");
  log::info("evicted a pod to make room",
            {{"namespace", target.ns}, {"pod", pod.name}, {"node", pod.node}});
  publisher.announce(
      autoscaler,
      {false, "Moved",
       fmt::format("pod {} was evicted, as node {} is short of room", pod.name, pod.node)},
      context.clock(), stop);
  return {};
}

void MoveExecutor::execute(moves::MovePlan& plan, model::StoredState& stored,
                           const engine::ClusterState& before) const {
  if (plan.timed_out) context.telemetry.count_move("timed_out");
  const bool is_new =
      stored.moving() && (!before.stored.moves || stored.moves->pods != before.stored.moves->pods);
  if (is_new && !context.moves.try_take(autoscaler.uid, context.options.max_concurrent_moves)) {
    plan = {before.stored.moves};
    stored.moves = plan.stored;
    return;
  }
  context.moves.set(autoscaler.uid, stored.moving());
  // The webhook must have the sizes, and the next leader must find the move.
  if (is_new || !before.stored_is_published) return;
  bool any_gone = !is_whole(target);
  for (const auto& pod : plan.evict) {
    const Result<> moved = move(*pod, before.stored);
    if (moved || kube::is_race(moved.error()) || stop.stop_requested()) {
      any_gone = any_gone || &pod != &plan.evict.back();
      continue;
    }
    context.telemetry.count_move("refused");
    // A budget lets the next pod go once the last one's replacement is ready.
    const bool will_pass = kube::is_outage(moved.error()) &&
                           (moved.error().status != kube::kTooManyRequests || any_gone);
    if (!will_pass) note_refusal(*pod, moved.error());
    trial.evict_at = uptime() + context.options.sample_interval / 2;
    return;
  }
}

ConditionState MoveExecutor::condition(const moves::MovePlan& plan) const {
  if (context.options.max_concurrent_moves == 0) {
    return ConditionState::problem("MovesDisabled",
                                   "the operator may not evict, so room is kept as for InPlace; "
                                   "set the chart's moves.enabled");
  }
  if (!plan.obstacle || passes_soon(*plan.obstacle))
    return ConditionState::good("Movable", "pods are moved when their node runs short");
  const bool refused = plan.obstacle == Obstacle::kEvictionRefused && !trial.refusal.empty();
  return {refused || plan.obstacle == Obstacle::kNoRoom ? ConditionState::Kind::kProblem
                                                        : ConditionState::Kind::kWaiting,
          std::string(name_of(*plan.obstacle)),
          fmt::format("{}, so room is kept as for InPlace{}", explain(*plan.obstacle),
                      refused ? ": " + trial.refusal : "")};
}

}  // namespace na::controllers
