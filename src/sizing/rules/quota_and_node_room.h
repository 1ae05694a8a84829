#pragma once

#include "sizing/constraints.h"

namespace na::sizing::rules {

/// Keeps growth within the pod's share of each quota, and the room on its node.
inline void quota_and_node_room(PodPlan& plan, const Constraints& constraints) {
  for (const GrowthLimit& growth_limit : constraints.growth_limits) fit_growth(plan, growth_limit);
}

}  // namespace na::sizing::rules
