#pragma once

#include "sizing/limits.h"

namespace na::sizing::rules {

/// Holds the recommendation to `min` and `max`.
inline void min_and_max(SizeDecision& decision, const SizeInput& in) {
  Proposal wanted = decision.recommended;
  if (wanted.reason == Reason::kOomAtMaximum) return;
  const Amount min = std::max<Amount>(in.policy.min, 1);
  // Whichever rule asks for the most, it is a rescue until the shortage has been answered.
  if (wanted.request > in.policy.max) {
    wanted = {in.policy.max, Reason::kMaximum};
  } else if (wanted.request < min) {
    wanted = {min, wanted.reason == Reason::kNearLimit ? wanted.reason : Reason::kMinimum};
  }
  if (in.estimate.oom_floor > std::max(in.in_force.request, in.in_force.limit))
    wanted.reason = Reason::kOomKill;
  decision.recommend(wanted);
}

}  // namespace na::sizing::rules
