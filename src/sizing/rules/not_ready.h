#pragma once

#include "sizing/limits.h"

namespace na::sizing::rules {

/// A start takes more than what follows it, so a pod that is not Ready is not cut.
inline void not_ready(SizeDecision& decision, const SizeInput& in) {
  if (in.starting && decision.paced.request < in.from().request)
    decision.allow({in.from().request, Reason::kNotReady});
}

}  // namespace na::sizing::rules
