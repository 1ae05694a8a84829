#pragma once

#include "sizing/limits.h"

namespace na::sizing::rules {

/// After an OOM kill it gets at least what that called for, as far as `max` allows.
inline void oom_kill(SizeDecision& decision, const SizeInput& in) {
  const Amount floor = in.estimate.oom_floor;
  if (floor > in.policy.max) {
    decision.recommend({in.policy.max, Reason::kOomAtMaximum});
  } else if (floor > 0 && floor >= decision.recommended.request) {
    decision.recommend({floor, Reason::kOomKill});
  }
}

}  // namespace na::sizing::rules
