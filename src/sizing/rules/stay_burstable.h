#pragma once

#include "sizing/constraints.h"

namespace na::sizing::rules {

/// Requests that reach their limits everywhere would make the pod Guaranteed.
inline void stay_burstable(PodPlan& plan, const Constraints& constraints) {
  if (!plan.changes() || qos_of(*plan.pod) != model::Qos::kBurstable ||
      qos_of(*plan.pod, plan.result()) != model::Qos::kGuaranteed)
    return;
  const bool limits_are_free = constraints.limit_ranges.empty() &&
                               !std::ranges::contains(constraints.growth_limits,
                                                      Reason::kResourceQuota, &GrowthLimit::reason);
  ResourcePlan& item = *std::ranges::find_if(plan.items, &ResourcePlan::changes);
  Size& next = item.decision.next;
  if (limits_are_free) {
    next.limit += granule(item.resource);
  } else if (next.request > granule(item.resource)) {
    next.request -= granule(item.resource);
  }
}

}  // namespace na::sizing::rules
