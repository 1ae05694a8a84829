#pragma once

#include "sizing/limits.h"

namespace na::sizing::rules {

/// How far to go toward the recommendation now: see Pacer.
inline void pacing(SizeDecision& decision, const SizeInput& in) {
  decision.allow(in.pacer().pace(decision.recommended, in.from().request, in.now));
}

}  // namespace na::sizing::rules
