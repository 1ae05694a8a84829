#pragma once

#include "sizing/size_input.h"

namespace na::sizing::rules {

/// A cut that did harm is taken back at once, limit and all, as far as `max` allows.
inline void revert_cut(SizeDecision& decision, const SizeInput& in) {
  const Size had = in.cuts.take_back;
  if (had.request == 0) return;
  const Amount request = std::max(decision.next.request, std::min(had.request, in.policy.max));
  const Amount limit = in.spec.limit == 0 ? 0 : std::max({decision.next.limit, had.limit, request});
  decision.recommend({request, Reason::kCutReverted});
  decision.raise_limit(in.guaranteed ? request : limit, in.guaranteed, Reason::kCutReverted);
}

}  // namespace na::sizing::rules
