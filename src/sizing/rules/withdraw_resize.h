#pragma once

#include "sizing/pod_context.h"

namespace na::sizing::rules {

inline bool is_in_the_way(const ResourcePlan& plan, const PodContext& context) {
  const model::Pod& pod = context.pod;
  const model::Container& container = *plan.container;
  const Size granted = container.granted(plan.resource);
  if (context.settings.strategy == model::Strategy::kRollout ||
      pod.resize == model::ResizeState::kError || plan.changes() ||
      plan.before().request == granted.request || context.obstacle_to(plan))
    return false;
  if (plan.resource == Resource::kMemory && !context.may_lower_memory_limit &&
      plan.before().limit > granted.limit && context.guaranteed)
    return false;
  const bool infeasible = pod.resize == model::ResizeState::kInfeasible;
  if (container.resized_by_others_at[plan.resource] || !container.resized_by_us[plan.resource])
    return context.blocked.kill || (context.blocked.anything && infeasible);
  return context.blocked.anything || infeasible ||
         context.overdue(context.pod_events.pending_since);
}

/// Takes back a pending resize that is in the way and that no earlier rule has taken back, as of a
/// resource that is not ours to size.
inline void withdraw_resize(ResourceDraft& draft, const PodContext& context) {
  ResourcePlan& plan = draft.plan;
  if (!context.held_back || !is_in_the_way(plan, context)) return;
  const Size granted = plan.container->granted(plan.resource);
  const Size asked = plan.before();
  const bool may_lower = plan.resource == Resource::kCpu || context.may_lower_memory_limit;
  const bool limit_stays =
      asked.limit == 0 || granted.limit == 0 || (!may_lower && granted.limit < asked.limit);
  plan.decision.next = {granted.request, limit_stays ? asked.limit : granted.limit};
  if (plan.changes()) plan.decision.reason = Reason::kWithdrawn;
  draft.in_plan = true;
}

}  // namespace na::sizing::rules
