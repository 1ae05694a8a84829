#pragma once

#include "sizing/boost.h"
#include "sizing/pod_context.h"

namespace na::sizing::rules {

/// What the container should have for its start, if it is to be boosted at all.
inline Size size_for_start(Size size, const ResourcePlan& plan, const PodContext& context) {
  const model::Container& container = *plan.container;
  const model::StartUpCpu* start = find_start_up(context.target.start_ups, container.name);
  if (start == nullptr || context.pod.ready || context.events.owner_revert()) return size;
  return boosted(
      size, *start, context.target.original_of(container, Resource::kCpu).value_or(size),
      context.guaranteed,
      policy_for(container, context.first_container, Resource::kCpu, context.settings).max);
}

/// A container has the CPU that its starts have needed until its pod is Ready, and nothing else
/// changes that CPU meanwhile. A boost ends whether or not the resource is still ours to size.
inline void start_up_boost(ResourceDraft& draft, const PodContext& context) {
  ResourcePlan& plan = draft.plan;
  const model::Container& container = *plan.container;
  const bool is_boosted = container.is_boosted();
  if (plan.resource != Resource::kCpu || (!is_boosted && context.pod.ready) || context.held_back)
    return;

  SizeDecision& decision = plan.decision;
  const Size steady = is_boosted ? container.boost->from : decision.next;
  if (is_starting_up(context.pod, container, context.now)) {
    const Size next = size_for_start(is_boosted ? plan.before() : steady, plan, context);
    if (!is_boosted && next == steady) return;
    decision.stay_at(next, Reason::kStartUpBoost);
    // It is raised whole or not at all, so that the pod's record of it stays true.
    plan.boosted_from = steady;
  } else if (is_boosted) {
    decision.stay_at(after_boost(container, draft.input ? draft.input->estimate.usage : 0),
                     Reason::kStartedUp);
  } else {
    return;
  }
  if (decision.recommended.request == 0) decision.recommended = {steady.request, decision.reason};
  plan.replacement.reset();  // No new pod must inherit a boost.
  draft.in_plan = true;
}

}  // namespace na::sizing::rules
