#pragma once

#include "sizing/limits.h"

namespace na::sizing::rules {

/// A resource that is not set to be resized has a recommendation and nothing more.
inline void recommend_only(SizeDecision& decision, const SizeInput& in) {
  if (in.policy.resized) return;
  decision.stay_at(in.spec,
                   in.policy.left_to_database ? Reason::kDatabaseMemory : Reason::kRecommendOnly);
  decision.paced = {};
}

}  // namespace na::sizing::rules
