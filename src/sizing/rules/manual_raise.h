#pragma once

#include "sizing/limits.h"

namespace na::sizing::rules {

/// Whoever raised a size may know what is coming, so it stands for `keepManualRaise`.
inline void manual_raise(SizeDecision& decision, const SizeInput& in) {
  if (!in.manual_raise) return;
  const Amount floor = std::min({in.from().request, in.manual_raise->size.request, in.policy.max});
  if (decision.paced.request < floor)
    decision.allow({floor, Reason::kManualRaise, in.manual_raise->until - in.now});
}

}  // namespace na::sizing::rules
