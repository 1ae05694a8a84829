#include "sizing/plan.h"

#include "sizing/growth_limits.h"
#include "sizing/replacement.h"
#include "sizing/rules.h"

namespace na::sizing {
namespace {

/// Pods say when they were last given sizes, so the pace of rollouts needs no clock of its own.
std::optional<Instant> rolled_at(const model::Target& target) {
  std::optional<Instant> oldest;
  for (const auto& pod : target.pods) {
    if (!pod->running || !pod->sized_at_creation) continue;
    oldest = std::min(oldest.value_or(pod->created_at), pod->created_at);
  }
  return oldest;
}

}  // namespace

Plan plan(const model::Target& target, const UsageEstimates& estimates,
          const model::Settings& settings, model::ResizeSupport support, Instant now,
          const EventHistory& events) {
  const auto context_of = [&, rolled = rolled_at(target)](const model::Pod& pod) {
    return PodContext{target, settings, events, support, now, rolled, pod};
  };
  Plan plans;
  plans.reserve(target.pods.size());
  for (const auto& pod : target.pods) {
    if (pod->running) plans.push_back(plan_pod(pod, estimates, context_of(*pod)));
  }
  cap_unsized_pods(plans);

  // Room is shared out only once every pod has said what it wants.
  GrowthBudget budget(target, plans);
  for (PodPlan& pod : plans) {
    if (pod.changes()) {
      apply_constraints(pod, target.limit_ranges, budget.for_pod(pod));
      budget.take(pod);
    }
    apply_outcome_rules(pod, context_of(*pod.pod));
  }
  return plans;
}

Plan plan_hand_back(const model::Target& target, model::ResizeSupport support, Instant now) {
  return plan(target, {}, {.collected = {false, false}}, support, now);
}

}  // namespace na::sizing
