#include "simulator/simulation.h"

#include <algorithm>
#include <ranges>

#include "engine/claims.h"
#include "new_pods/admission.h"
#include "sizing/growth_limits.h"
#include "sizing/scope.h"

namespace na::simulator {

Autoscaler& Simulation::add(Workload workload, const model::Settings& settings,
                            forecast::Factory forecasters) {
  Autoscaler& added = autoscalers_.emplace_back(cluster.workloads.emplace_back(std::move(workload)),
                                                engine::Engine(settings, std::move(forecasters)));
  added.id = static_cast<nodes::WorkloadId>(autoscalers_.size() - 1);
  by_workload_[&added.workload] = &added;
  return added;
}

void Simulation::serve_webhook(bool serving) {
  cluster.webhook = serving ? std::bind_front(&Simulation::admit, this) : Cluster::Webhook();
}

std::vector<model::Container> Simulation::admit(const Admission& admission) const {
  const auto& [workload, pod, quotas, node] = admission;
  const auto found = by_workload_.find(&workload);
  if (found == by_workload_.end() || found->second->mode == engine::Mode::kPaused)
    return pod.containers;
  const Autoscaler& autoscaler = *found->second;
  return new_pods::size_new_pod(
      pod, {autoscaler.stored,
            size_group_of(pod, workload.spec.kind, node ? &node->node : nullptr),
            {},
            cluster.limit_ranges,
            sizing::growth_limits_at_admission(pod, quotas, 1,
                                               node ? std::optional(node->free) : std::nullopt),
            &autoscaler.engine.settings(),
            std::string(sizing::first_container(workload.spec, pod.containers))});
}

void Simulation::observe(Autoscaler& autoscaler, const history::Frame& frame) const {
  const model::Target target = cluster.target_without_nodes(autoscaler.workload);
  autoscaler.engine.observe(frame, &target);
}

void Simulation::decide(Autoscaler& autoscaler, Instant now) {
  engine::ClusterState state{cluster.target_of(autoscaler.workload), cluster.support,
                             autoscaler.mode, autoscaler.stored};
  if (autoscaler.mode != engine::Mode::kRecommendOnly && !cluster.nodes.empty())
    planner_.give_shares(state.target);
  state.may_evict = move_pod && cluster.webhook;
  state.may_patch_hpas = true;
  autoscaler.snapshot = autoscaler.engine.snapshot(std::move(state), autoscaler.health, now);
  autoscaler.decision = engine::decide_resizes(autoscaler.snapshot, now);
  const sizing::Plan& plans = autoscaler.decision.resizes;
  autoscaler.written.assign(plans.size(), false);
  if (resizes_pods(autoscaler.mode))
    room_.note_shortages(autoscaler.snapshot.cluster.target, plans, now);
  planner_.post(autoscaler.id, engine::claims_of(autoscaler.snapshot, plans, {}, now), now);
}

void Simulation::plan_nodes(Instant now) {
  const std::vector<nodes::WorkloadId> have_news =
      planner_.plan({[&](const std::string& node) {
                       return cluster.room_on(node).transform([&](model::NodeRoom room) {
                         return nodes::RoomPlanner::Host{
                             std::move(room), {}, cluster.nodes.at(node).above_requests};
                       });
                     },
                     [&](nodes::WorkloadId id, model::Resource resource) {
                       return autoscalers_.at(id).engine.usage().peaks(resource, now);
                     }},
                    now);
  for (const nodes::WorkloadId id : have_news) follow_shares(autoscalers_.at(id), now);
}

/// The operator makes a whole new decision. For speed, this remakes only the plans that could
/// differ.
void Simulation::follow_shares(Autoscaler& autoscaler, Instant now) {
  model::Target& target = autoscaler.snapshot.cluster.target;
  const std::vector<model::NodeShare> before = std::exchange(target.node_shares, {});
  std::vector<model::NodeShare> memory_before = std::exchange(target.memory_shares, {});
  planner_.give_shares(target);
  memory_before.resize(target.memory_shares.size());
  const auto has_changed = [&](size_t i) {
    if (target.node_shares[i] == before[i] &&
        (memory_before.empty() || target.memory_shares[i] == memory_before[i]))
      return false;
    const std::string& node = target.pods[i]->node;
    if (auto room = cluster.room_on(node)) target.nodes[node] = std::move(*room);
    return true;
  };
  // The engine hears of a canary only at the end of the step, and would choose a second.
  const bool has_canaries = autoscaler.snapshot.settings->canary_wait.has_value();
  if (has_canaries && std::ranges::contains(autoscaler.written, true)) return;
  std::vector<bool> changed(before.size());
  for (size_t i = 0; i < changed.size(); ++i) changed[i] = has_changed(i) || has_canaries;
  sizing::Plan& plans = autoscaler.decision.resizes;
  auto place = plans.begin();
  for (sizing::PodPlan& plan :
       engine::plan_resizes(autoscaler.snapshot, now, [&](size_t i) { return changed[i]; })) {
    place = std::ranges::find(place, plans.end(), plan.pod, &sizing::PodPlan::pod);
    if (!autoscaler.written.at(place - plans.begin())) *place = std::move(plan);
  }
}

/// Returns whether any pod has moved.
bool Simulation::move_pods(Instant now) {
  bool any = false;
  for (Autoscaler& autoscaler : autoscalers_) {
    if (std::ranges::none_of(autoscaler.snapshot.cluster.target.node_shares,
                             &model::NodeShare::move))
      continue;
    decide_new_pods(autoscaler.snapshot, autoscaler.decision, now);
    autoscaler.snapshot.cluster.stored = autoscaler.stored = autoscaler.decision.rollout.stored;
    bool moved = false;
    for (const auto& pod : autoscaler.decision.moves.evict)
      moved = move_pod(autoscaler, *pod) || moved;
    if (moved) decide(autoscaler, now);
    any = any || moved;
  }
  return any;
}

std::vector<Autoscaler*> Simulation::in_order_of_writes(Instant now) {
  std::vector<std::pair<size_t, Autoscaler*>> queue;
  for (Autoscaler& autoscaler : autoscalers_) {
    std::optional<nodes::Priority> priority;
    for (const auto& [plan, written] :
         std::views::zip(autoscaler.decision.resizes, autoscaler.written)) {
      if (written || !plan.changes() || !resizes_pods(autoscaler.mode)) continue;
      priority =
          sooner_of(priority, room_.priority_of(autoscaler.snapshot.cluster.target, plan, now));
    }
    if (priority) queue.emplace_back(rank_of(*priority), &autoscaler);
  }
  std::ranges::stable_sort(queue, {}, [](const auto& entry) { return entry.first; });
  return queue | std::views::values | std::ranges::to<std::vector>();
}

void Simulation::reconcile(Instant now) {
  // The operator plans nodes every second, so a move, or a cut and the growth that it makes room
  // for, all come within one step.
  constexpr int kRoundsOfMoves = 2;
  for (Autoscaler& autoscaler : autoscalers_) decide(autoscaler, now);
  plan_nodes(now);
  for (int round = 0; move_pod && round < kRoundsOfMoves && move_pods(now); ++round)
    plan_nodes(now);

  for (Autoscaler* autoscaler : in_order_of_writes(now)) {
    if (!still_has_room(*autoscaler)) decide(*autoscaler, now);
    resize_pods(*autoscaler, now);
  }
  if (!cluster.nodes.empty()) {
    plan_nodes(now);
    for (Autoscaler* autoscaler : in_order_of_writes(now)) {
      if (still_has_room(*autoscaler)) resize_pods(*autoscaler, now);
    }
  }
  for (Autoscaler& autoscaler : autoscalers_) finish(autoscaler, now);
}

/// Here a write shows at once, so nothing stays reserved.
bool Simulation::still_has_room(const Autoscaler& autoscaler) {
  std::vector<const model::Pod*> reserved;
  bool fits = true;
  for (const auto& [plan, written] :
       std::views::zip(autoscaler.decision.resizes, autoscaler.written)) {
    if (written || !fits || std::ranges::none_of(plan.items, &sizing::ResourcePlan::grows))
      continue;
    const std::optional<model::NodeRoom> node = cluster.room_on(plan.pod->node);
    reserved.push_back(plan.pod.get());
    fits = room_.reserve(autoscaler.snapshot.cluster.target, plan,
                         {node ? std::optional(node->free) : std::nullopt, cluster.quotas_now()});
  }
  for (const model::Pod* pod : reserved) room_.release(pod->uid);
  return fits;
}

void Simulation::resize_pods(Autoscaler& autoscaler, Instant now) {
  static constexpr std::array kApplied{engine::ApplyResult::kApplied};
  for (auto&& [plan, written] : std::views::zip(autoscaler.decision.resizes, autoscaler.written)) {
    if (written || !plan.changes()) continue;
    written = true;
    Replica& replica = *std::ranges::find(autoscaler.workload.replicas, plan.pod, &Replica::pod);
    cluster.resize(replica, plan.result(), now);
    ++autoscaler.counts.resizes;
    const bool grows = std::ranges::any_of(plan.items, &sizing::ResourcePlan::grows);
    if (grows) ++autoscaler.counts.rises;
    if (!plan.claims.cpu && !plan.claims.memory) continue;
    if (kubelets_answer_at_once) cluster.run_kubelet(replica);
    std::vector<nodes::PostedClaim> claims =
        engine::claims_of(autoscaler.snapshot, {&plan, 1}, kApplied, now);
    planner_.update(autoscaler.id, claims, now);
  }
}

void Simulation::finish(Autoscaler& autoscaler, Instant now) {
  engine::Decision& decision = autoscaler.decision;
  decide_new_pods(autoscaler.snapshot, decision, now);
  std::vector results(decision.resizes.size(), engine::ApplyResult::kApplied);
  for (size_t i = 0; i < results.size(); ++i) {
    if (!autoscaler.written[i] && decision.resizes[i].changes())
      results[i] = engine::ApplyResult::kPostponed;
  }
  autoscaler.engine.record(decision, {std::move(results)}, now);

  using Move = rollout::RolloutPlan::Move;
  Workload& workload = autoscaler.workload;
  rollout::RolloutPlan& plan = decision.rollout;
  if (plan.move == Move::kRestart) {
    Cluster::restart(workload, plan.starting->stamp);
    plan.note_restart();
    ++autoscaler.counts.rollouts;
  }
  if (plan.move == Move::kRestore) Cluster::restart(workload, plan.stored.rollout->previous_stamp);
  if (auto& replicas = decision.replicas; replicas && replicas->change) {
    replicas->note_change(cluster.set_minimum(workload, *replicas->change));
    plan.stored.raised_floor = replicas->stored;
  }
  autoscaler.stored = plan.stored;
}

}  // namespace na::simulator
