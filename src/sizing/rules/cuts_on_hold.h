#pragma once

#include "sizing/size_input.h"

namespace na::sizing::rules {

/// While something rules out cuts to the whole workload, only `max` lowers a request.
inline void cuts_on_hold(SizeDecision& decision, const SizeInput& in) {
  const Amount floor = std::min(in.from().request, in.policy.max);
  if (in.estimate.no_cuts && decision.paced.request < floor)
    decision.allow({floor, *in.estimate.no_cuts});
}

}  // namespace na::sizing::rules
