#pragma once

#include "sizing/rules.h"

namespace na::sizing::rules {

/// With `canary`, only one pod goes far below what another has passed with. Its `paced` stays where
/// it was, since new pods follow that.
inline void canary(SizeDecision& decision, const SizeInput& in) {
  if (in.large_cuts == LargeCuts::kMake) return;
  const Amount from = in.from().request;
  const bool is_on_trial = in.cuts.canary_from > 0;
  const Amount safe = std::min({from, is_on_trial ? from : in.cuts.proven, in.policy.max});
  if (is_on_trial ? decision.next.request < safe : is_large_cut(safe, decision.next.request)) {
    decision.is_canary = in.large_cuts == LargeCuts::kTry;
    if (decision.is_canary) {
      decision.paced.request = safe;
      return;
    }
    SizeDecision held{decision.recommended, in.from()};
    held.allow({in.pacer().worth_changing(from, safe) || from > in.policy.max ? safe : from,
                Reason::kCanary});
    apply_cut_guards(held, in);
    held.trace = std::move(decision.trace);
    decision = std::move(held);
  }
  decision.paced.request =
      std::max(decision.paced.request, std::min(in.cuts.canary_from, in.policy.max));
}

}  // namespace na::sizing::rules
