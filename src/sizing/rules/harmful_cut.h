#pragma once

#include "sizing/size_input.h"

namespace na::sizing::rules {

/// No pod is cut below what one had before a cut that did it harm. That floor fades.
inline void harmful_cut(SizeDecision& decision, const SizeInput& in) {
  const Amount from = in.from().request;
  const Amount floor = std::min({from, in.cuts.floor, in.policy.max});
  if (decision.paced.request >= floor) return;
  const bool worth_it = in.pacer().worth_changing(from, floor) || from > in.policy.max;
  decision.allow({worth_it ? floor : from, Reason::kHarmfulCut});
}

}  // namespace na::sizing::rules
