#pragma once

#include "sizing/limits.h"
#include "sizing/rules.h"

namespace na::sizing::rules {

/// What only a higher `min` held goes back at once: to its need if history allows a cut, and
/// otherwise to its original size. A limit goes only as far as the original, so it needs no start
/// to have been seen.
inline void lowered_minimum(SizeDecision& decision, const SizeInput& in) {
  const Amount from = in.from().request;
  if (from > in.former_min || !in.original || !in.estimate.complete || in.estimate.recently_limited)
    return;
  SizeInput freed = in;
  Proposal wanted = decision.recommended;
  if (in.guaranteed || in.estimate.history < in.policy.scale_down.min_history) {
    wanted.request = std::max(wanted.request, std::min(in.original->request, in.policy.max));
    freed.estimate.start_seen = in.estimate.start_seen || wanted.request >= in.original->request;
  }
  if (wanted.request >= from) return;
  if (in.guaranteed) freed.follow = Size{1, 1};
  SizeDecision unpaced{wanted};
  unpaced.allow({wanted.request, Reason::kMinimumLowered});
  apply_cut_guards(unpaced, freed);
  if (unpaced.next.request >= decision.next.request) return;
  unpaced.recommended = decision.recommended;
  unpaced.trace = std::move(decision.trace);
  decision = std::move(unpaced);
}

}  // namespace na::sizing::rules
