#pragma once

#include "sizing/limits.h"

namespace na::sizing::rules {

/// Starts from what the estimator says it needs, margin included.
inline void usage_estimate(SizeDecision& decision, const SizeInput& in) {
  decision.recommend({round_up(in.resource, in.estimate.need), in.estimate.rule});
}

}  // namespace na::sizing::rules
