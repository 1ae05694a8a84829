#include "simulator/simulation.h"

#include <algorithm>

#include "new_pods/admission.h"
#include "sizing/growth_limits.h"
#include "sizing/scope.h"

namespace na::simulator {

Autoscaler& Simulation::add(Workload workload, const model::Settings& settings,
                            forecast::Factory forecasters) {
  Autoscaler& added = autoscalers_.emplace_back(cluster.workloads.emplace_back(std::move(workload)),
                                                engine::Engine(settings, std::move(forecasters)));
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
  const model::Target target = cluster.target_of(autoscaler.workload);
  autoscaler.engine.observe(frame, &target);
}

void Simulation::decide(Autoscaler& autoscaler, Instant now) {
  autoscaler.snapshot = autoscaler.engine.snapshot(
      {cluster.target_of(autoscaler.workload), cluster.support, autoscaler.mode, autoscaler.stored},
      autoscaler.health, now);
  autoscaler.decision = engine::decide(autoscaler.snapshot, now);
  if (resizes_pods(autoscaler.mode))
    room_.note_shortages(autoscaler.snapshot.cluster.target, autoscaler.decision.resizes, now);
}

void Simulation::reconcile(Instant now) {
  for (Autoscaler& autoscaler : autoscalers_) decide(autoscaler, now);

  std::vector<std::pair<size_t, Autoscaler*>> queue;
  queue.reserve(autoscalers_.size());
  for (Autoscaler& autoscaler : autoscalers_) {
    nodes::Priority priority = nodes::Priority::kRoutine;
    for (const sizing::PodPlan& plan : autoscaler.decision.resizes) {
      if (!plan.changes()) continue;
      priority =
          sooner_of(priority, room_.priority_of(autoscaler.snapshot.cluster.target, plan, now));
    }
    queue.emplace_back(rank_of(priority), &autoscaler);
  }
  std::ranges::stable_sort(queue, {}, [](const auto& entry) { return entry.first; });

  for (const auto& [rank, autoscaler] : queue) {
    if (!still_has_room(*autoscaler)) decide(*autoscaler, now);
    apply(*autoscaler, now);
  }
}

/// Here a write shows at once, so nothing stays reserved.
bool Simulation::still_has_room(const Autoscaler& autoscaler) {
  const sizing::Plan& plans = autoscaler.decision.resizes;
  const bool fits = std::ranges::all_of(plans, [&](const sizing::PodPlan& plan) {
    if (!plan.changes()) return true;
    const std::optional<model::NodeRoom> node = cluster.room_on(plan.pod->node);
    return room_.reserve(autoscaler.snapshot.cluster.target, plan,
                         {node ? std::optional(node->free) : std::nullopt, cluster.quotas_now()});
  });
  for (const sizing::PodPlan& plan : plans) room_.release(plan.pod->uid);
  return fits;
}

void Simulation::apply(Autoscaler& autoscaler, Instant now) {
  Workload& workload = autoscaler.workload;
  engine::Decision& decision = autoscaler.decision;
  for (const sizing::PodPlan& plan : decision.resizes) {
    if (!resizes_pods(decision.mode) || !plan.changes()) continue;
    cluster.resize(*std::ranges::find(workload.replicas, plan.pod, &Replica::pod), plan.result(),
                   now);
    ++autoscaler.counts.resizes;
    if (std::ranges::any_of(plan.items, &sizing::ResourcePlan::grows)) ++autoscaler.counts.rises;
  }
  autoscaler.engine.record(
      decision, {std::vector(decision.resizes.size(), engine::ApplyResult::kApplied)}, now);

  using Move = rollout::RolloutPlan::Move;
  rollout::RolloutPlan& plan = decision.rollout;
  if (plan.move == Move::kRestart) {
    Cluster::restart(workload, plan.starting->stamp);
    plan.note_restart();
    ++autoscaler.counts.rollouts;
  }
  if (plan.move == Move::kRestore) Cluster::restart(workload, plan.stored.rollout->previous_stamp);
  autoscaler.stored = plan.stored;
}

}  // namespace na::simulator
