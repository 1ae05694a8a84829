#pragma once

#include "sizing/constraints.h"

namespace na::sizing::rules {

/// A pod that is older than the range and above it is not pushed down: that could kill it.
inline Size within(Size next, Size before, Resource resource, model::Bounds bounds) {
  next.request = std::min(std::max(next.request, bounds.min), std::max(bounds.max, before.request));
  if (next.limit == 0) return next;
  next.limit = std::min(std::max(next.limit, next.request), std::max(bounds.max, before.limit));
  if (bounds.ratio_milli == 0) return next;
  const Amount most =
      round_down(resource, model::scale_down(next.request, bounds.ratio_milli, 1000));
  next.limit = std::min(next.limit, std::max({most, before.limit, next.request}));
  const Amount least = model::scale_up(next.limit, 1000, bounds.ratio_milli);
  if (next.request < least) {
    next.request = std::min(round_down(resource, least + granule(resource) - 1), next.limit);
  }
  return next;
}

inline void fit_range(PodPlan& plan, const model::LimitRange& range) {
  for (ResourcePlan& item : plan.items) {
    if (!item.changes()) continue;
    restrict_to(
        item,
        within(item.decision.next, item.before(), item.resource, range.container[item.resource]),
        Reason::kLimitRange, bound_name(range));
  }
  GrowthLimit below_max{Reason::kLimitRange, bound_name(range)};
  for (const Resource resource : model::kResources) {
    const Size total = total_of(*plan.pod, plan.pod->containers, resource);
    const Amount max = range.pod[resource].max;
    below_max.room[resource] = {max - total.request, max - total.limit};
  }
  fit_growth(plan, below_max);
}

/// Keeps each container, and the pod's total, within the namespace's LimitRanges.
inline void limit_range(PodPlan& plan, const Constraints& constraints) {
  for (const model::LimitRange& range : constraints.limit_ranges) fit_range(plan, range);
}

}  // namespace na::sizing::rules
