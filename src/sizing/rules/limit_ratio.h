#pragma once

#include "sizing/constraints.h"

namespace na::sizing::rules {

/// A limit that rose without its request may have outrun a LimitRange's maxLimitRequestRatio.
inline void limit_ratio(PodPlan& plan, const Constraints& constraints) {
  for (const model::LimitRange& range : constraints.limit_ranges) {
    for (ResourcePlan& item : plan.items) {
      const Amount ratio = range.container[item.resource].ratio_milli;
      Size& next = item.decision.next;
      if (ratio == 0 || next.limit <= item.before().limit) continue;
      const Amount most = round_down(item.resource, model::scale_down(next.request, ratio, 1000));
      next.limit = std::min(next.limit, std::max({most, item.before().limit, next.request}));
    }
  }
}

}  // namespace na::sizing::rules
