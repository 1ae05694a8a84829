#pragma once

#include "sizing/limits.h"

namespace na::sizing::rules {

/// A request that leaves its margin to the node does not take the limit up with it. But passing a
/// limit is a kill whatever room the node has, so the limit covers the container's own peak.
inline void limit_covers_peak(SizeDecision& decision, const SizeInput& in) {
  const Amount limit = decision.next.limit;
  if (limit == 0 || static_cast<double>(limit) >= in.own_need) return;
  const Amount wanted =
      std::min(std::max(round_up(in.resource, in.own_need), lowest_limit(in)), in.policy.max);
  if (wanted > limit) decision.raise_limit(wanted, false, Reason::kOomMargin);
}

}  // namespace na::sizing::rules
