#include "controllers/gpu/controller.h"

#include <algorithm>

#include "api/core/placement.h"
#include "api/core/queueing.h"
#include "api/core/scheduling.h"
#include "base/log.h"
#include "base/text.h"
#include "controllers/placeholder_pods.h"

namespace na::controllers {
namespace {

/// Events share the rate limit with resizes.
constexpr int kEventsPerTick = 10;
constexpr size_t kLargestOutbox = 1000;

std::string stands_for(const gpu::Wanted& wanted) {
  const model::Pod& first = *wanted.pods.front();
  const size_t others = wanted.pods.size() - 1;
  return fmt::format("{}/{}{}", first.scheduling->ns, first.name,
                     others > 0 ? " and " + counted(others, "other pod") : "");
}

}  // namespace

PlaceholderController::PlaceholderController(Context& context, PlaceholderOptions options,
                                             const GateController* gates)
    : context_(context),
      options_(std::move(options)),
      gates_(gates),
      kai_groups_(context.kube, {"/apis/scheduling.run.ai/v2alpha2", "podgroups"},
                  api::decode_pod_group, kube::Presence::kOptional),
      plugin_groups_(context.kube, {"/apis/scheduling.x-k8s.io/v1alpha1", "podgroups"},
                     api::decode_pod_group, kube::Presence::kOptional),
      queues_(context.kube, {"/apis/scheduling.run.ai/v2", "queues"}, api::decode_queue,
              kube::Presence::kOptional),
      classes_(context.kube, kPriorityClasses, api::decode_priority_class),
      pools_(context, options_.node),
      held_gpus_(context.kube, options_.rules.settle_time),
      planner_(options_.rules) {}

bool PlaceholderController::synced() const {
  return kai_groups_->synced() && plugin_groups_->synced() && queues_->synced() &&
         classes_->synced() && pools_.synced();
}

void PlaceholderController::tick(std::span<const podgroups::PodPointer> pods,
                                 const std::stop_token& stop) {
  if (!synced()) return;
  const Instant now = wall_clock();
  pools_.begin_tick(now);
  held_gpus_.begin_tick(now);
  std::vector<podgroups::PodPointer> existing;
  std::ranges::copy_if(pods, std::back_inserter(existing), [&](const podgroups::PodPointer& pod) {
    return pod->scheduling->ns == options_.ns && !pod->scheduling->shape.empty();
  });
  const gpu::Demand needed = demand(pods, now, stop);
  gpu::PlaceholderPlan plan = planner_.plan(
      needed, existing, now, [&](const std::string& node) { return idle_gpus(node, stop); });
  context_.telemetry.set_gpus(plan.gpus_needed, plan.gpus_asked);
  if (context_.options.dry_run) {
    plan.remove.clear();
    plan.remove_guards.clear();
  }
  if (context_.options.dry_run || now < create_from_) plan.create.clear();

  if (const Result<> done = carry_out(plan, stop); !done && !stop.stop_requested()) {
    log::warn("cannot change the GPU placeholders",
              {{"namespace", options_.ns}, {"error", done.error().message}});
    context_.telemetry.count_placeholder("failed");
    create_from_ = now + backoff_.next();
  } else if (!plan.create.empty()) {
    backoff_.reset();
  }
  announce(needed, plan, now, stop);
}

gpu::Demand PlaceholderController::demand(std::span<const podgroups::PodPointer> pods, Instant now,
                                          const std::stop_token& stop) {
  gpu::Scene scene{pods, options_.scheduler, options_.card / model::kMi};
  for (const auto& queue : queues_->all()) scene.queues.push_back(*queue);
  scene.group = [&](const podgroups::GroupName& name) {
    if (name.kind == model::GroupKind::kOurs)
      return gates_ != nullptr ? gates_->group(name) : nullptr;
    return (name.kind == model::GroupKind::kKai ? kai_groups_ : plugin_groups_)
        ->find(name.ns, name.name);
  };
  scene.pool_of = [&](const model::Pod& pod) { return pools_.pool_of(pod, stop); };
  scene.stuck_pools = planner_.stuck_pools(now);
  for (const auto& one : classes_->all()) scene.priority_classes.push_back(*one);
  scene.card_on = [&](const std::string& name) {
    const auto node = pools_.node(name);
    return node ? node->card_mib : 0;
  };
  return demand_of(scene);
}

std::optional<std::int64_t> PlaceholderController::idle_gpus(const std::string& node,
                                                             const std::stop_token& stop) {
  const auto found = pools_.node(node);
  if (!found || found->usable_gpus == 0) return 0;
  return held_gpus_.on(node, stop).transform([&](std::int64_t held) {
    return found->usable_gpus - held;
  });
}

/// Nothing is created while something could not be removed, or the cap would not hold. One
/// placeholder that is refused, though, must not keep the others from being made.
Result<> PlaceholderController::carry_out(const gpu::PlaceholderPlan& plan,
                                          const std::stop_token& stop) {
  for (const auto& [pod, why, needs_guard] : plan.remove) {
    if (needs_guard) NA_TRY(create_guard(*pod, stop));
    if (NA_TRY(delete_placeholder(context_.kube, options_.ns, *pod, stop)))
      context_.telemetry.count_placeholder(why);
  }
  for (const model::Pod* guard : plan.remove_guards)
    NA_TRY(delete_placeholder(context_.kube, options_.ns, *guard, stop));
  if (!plan.create.empty()) NA_TRY(ensure_placeholder_class(context_.kube, stop));
  Result<> outcome;
  for (const auto& placeholder : plan.create) {
    if (Result<> created = create(placeholder, stop); !created) outcome = std::move(created);
  }
  return outcome;
}

Result<> PlaceholderController::create(const gpu::PlaceholderPlan::New& placeholder,
                                       const std::stop_token& stop) {
  const gpu::Wanted& wanted = *placeholder.wanted;
  const std::string body = api::placeholder_pod(api::Placeholder{
      placeholder.name, wanted.shape, wanted.pool, pools_.placement_of(wanted.pool), wanted.gpus,
      wanted.requests, stands_for(wanted), options_.image, options_.rules.timeout});
  if (NA_TRY(create_unless_there(context_.kube, kube::kPods.in(options_.ns), body, stop))) {
    log::info("raised a GPU placeholder", {{"pod", placeholder.name}, {"for", stands_for(wanted)}});
    context_.telemetry.count_placeholder("created");
  }
  return {};
}

/// The scheduler has both from one watch, so it sees the guard before it sees the GPU freed. A
/// guard that a policy refuses is done without, or the placeholder would keep the GPU from KAI.
Result<> PlaceholderController::create_guard(const model::Pod& placeholder,
                                             const std::stop_token& stop) {
  const std::string body = api::guard_pod(
      {gpu::guard_name(placeholder), placeholder.scheduling->shape, placeholder.scheduling->pool,
       placeholder.node, options_.image, options_.rules.timeout});
  const Result<bool> created =
      create_unless_there(context_.kube, kube::kPods.in(options_.ns), body, stop);
  if (created) return {};
  if (kube::is_outage(created.error())) return std::unexpected(created.error());
  log::warn("cannot guard a freed GPU, so other placeholders may take it",
            {{"node", placeholder.node}, {"error", created.error().message}});
  context_.telemetry.count_placeholder("failed");
  return {};
}

void PlaceholderController::announce(const gpu::Demand& demand, const gpu::PlaceholderPlan& plan,
                                     Instant now, const std::stop_token& stop) {
  const auto post = [&](const gpu::Notice& notice) {
    if (outbox_.size() >= kLargestOutbox) return false;
    outbox_.emplace_back(kube::ObjectReference{"v1", "Pod", notice.pod->scheduling->ns,
                                               notice.pod->name, notice.pod->uid},
                         kube::Event{true, notice.reason, notice.message});
    return true;
  };
  std::set<std::string> told;
  for (const auto* notices : {&demand.notices, &plan.notices}) {
    for (const gpu::Notice& notice : *notices) {
      std::string key = notice.pod->uid + notice.message;
      if (told_.contains(key) || post(notice)) told.insert(std::move(key));
    }
  }
  told_ = std::move(told);
  for (int sent = 0; sent < kEventsPerTick && !outbox_.empty(); ++sent, outbox_.pop_front()) {
    kube::record_event(context_.kube, outbox_.front().first, outbox_.front().second, now, stop);
  }
}

}  // namespace na::controllers
