#pragma once

#include "sizing/limits.h"

namespace na::sizing::rules {

/// A limit holds usage down and so hides demand. Usage near it asks for a step above the limit.
inline void near_limit(SizeDecision& decision, const SizeInput& in) {
  constexpr double kGrowth = 1.2;
  if (!estimate::is_near_limit(in.estimate.usage, in.in_force.limit)) return;
  const Amount above = round_up(in.resource, static_cast<double>(in.in_force.limit) * kGrowth);
  decision.recommend({std::max(decision.recommended.request, above), Reason::kNearLimit});
}

}  // namespace na::sizing::rules
