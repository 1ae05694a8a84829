#pragma once

#include "sizing/limits.h"

namespace na::sizing::rules {

/// A resource that is not set to be resized has a recommendation and nothing more.
inline void recommend_only(SizeDecision& decision, const SizeInput& in) {
  if (in.policy.resized) return;
  Reason reason = in.policy.left_to_vpa ? Reason::kVpaStartupBoost : Reason::kRecommendOnly;
  if (in.policy.left_to_database) reason = Reason::kDatabaseMemory;
  decision.stay_at(in.spec, reason);
  decision.paced = {};
}

}  // namespace na::sizing::rules
