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
  // A harmful cut is taken back even so, and the boost is on top of that.
  const bool reverts = decision.reason == Reason::kCutReverted;
  const auto with_revert = [&](Size size) {
    const Size had = reverts ? draft.input->cuts.take_back : Size();
    return Size{std::max(size.request, had.request),
                size.limit > 0 ? std::max(size.limit, had.limit) : 0};
  };
  const Size steady = is_boosted ? with_revert(*container.boosted_from) : decision.next;
  const Size has = is_boosted ? with_revert(plan.before()) : steady;
  if (is_starting_up(context.pod, container, context.now)) {
    const Size next = size_for_start(has, plan, context);
    if (!is_boosted && next == steady) return;
    decision.stay_at(next, Reason::kStartUpBoost);
    plan.boosted_from = steady;
  } else if (is_boosted) {
    decision.stay_at(after_boost(has, steady, draft.input ? draft.input->estimate.usage : 0),
                     Reason::kStartedUp);
    if (decision.next != *container.boosted_from) plan.boosted_from = decision.next;
  } else {
    return;
  }
  if (decision.recommended.request == 0) decision.recommended = {steady.request, decision.reason};
  plan.replacement.reset();  // No new pod must inherit a boost.
  draft.in_plan = true;
}

}  // namespace na::sizing::rules
