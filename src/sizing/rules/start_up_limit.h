#pragma once

#include "sizing/limits.h"

namespace na::sizing::rules {

/// A container that restarts under a lowered CPU limit may never pass its probes.
inline void start_up_limit(SizeDecision& decision, const SizeInput& in) {
  if (in.resource != Resource::kCpu || !in.starting || !in.original || is_held_back(in.resize))
    return;
  const Amount limit =
      in.guaranteed ? std::min(in.original->limit, in.policy.max) : in.original->limit;
  if (decision.next.limit > 0 && decision.next.limit < limit)
    decision.raise_limit(limit, in.guaranteed, Reason::kNotReady);
}

}  // namespace na::sizing::rules
