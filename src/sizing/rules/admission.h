#pragma once

#include "sizing/constraints.h"

namespace na::sizing::rules {

/// For what clamping cannot mend, such as a pod's minimum. The server judges the
/// whole pod, so a fault that is not ours blocks every change.
inline void hold_unless_admitted(PodPlan& plan, const model::LimitRange& range) {
  for (const Resource resource : model::kResources) {
    if (range.admits(*plan.pod, plan.result(), resource)) continue;
    const bool ours = range.admits(*plan.pod, plan.pod->containers, resource);
    for (ResourcePlan& item : plan.items) {
      if (!item.changes() || (ours && item.resource != resource)) continue;
      item.hold(Reason::kLimitRange);
      item.bound_by = bound_name(range);
    }
  }
}

/// A quota that exempts BestEffort pods will, once this one is not, insist that every container
/// sets all that it counts.
inline void hold_unless_specified(PodPlan& plan, const GrowthLimit& quota) {
  const auto lacks = [&](const model::Container& container) {
    return std::ranges::any_of(model::kResources, [&](Resource resource) {
      const Size room = quota.room[resource];
      return (room.request < model::kLargestAmount && container.spec[resource].request == 0) ||
             (room.limit < model::kLargestAmount && container.spec[resource].limit == 0);
    });
  };
  if (quota.reason != Reason::kResourceQuota || std::ranges::none_of(plan.result(), lacks)) return;
  for (ResourcePlan& item : plan.items) {
    item.hold(quota.reason);
    item.bound_by = quota.name;
  }
}

/// The last word: whatever the API server would still refuse is not asked for.
inline void admission(PodPlan& plan, const Constraints& constraints) {
  for (const model::LimitRange& range : constraints.limit_ranges) hold_unless_admitted(plan, range);
  const model::Qos qos = qos_of(*plan.pod);
  if (qos == model::Qos::kBestEffort) {
    for (const GrowthLimit& one : constraints.growth_limits) hold_unless_specified(plan, one);
  } else if (qos_of(*plan.pod, plan.result()) != qos) {
    for (ResourcePlan& item : plan.items) {
      if (item.changes()) item.hold(Reason::kLimitRange);
    }
  }
}

}  // namespace na::sizing::rules
