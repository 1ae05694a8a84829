#pragma once

#include "sizing/limits.h"

namespace na::sizing::rules {

/// What was never granted can be taken back without pacing, in either direction.
inline Size taken_back(Size to, const SizeInput& in) {
  // A limit that the user set or raised meanwhile is not ours to take back.
  const bool limit_is_ours = in.follow || in.spec.limit == in.spec.request;
  const bool lowers = to.limit < in.spec.limit;
  if (in.spec.limit == 0 || to.limit == 0 || (lowers && (!in.may_lower_limit || !limit_is_ours)))
    to.limit = in.spec.limit;
  return in.guaranteed ? Size{to.limit, to.limit} : to;
}

/// The kubelet applies a pod's resize whole or not at all, so while it holds one back, asking for
/// more is no use. That is withdrawn if less would do or its time is up, and a rescue goes in the
/// same patch. While it is merely at work on one, only cuts wait.
inline void pending_resize(SizeDecision& decision, const SizeInput& in) {
  const auto wait = [&] { decision.stay_at(in.spec, Reason::kResizePending); };
  if (!is_held_back(in.resize)) {
    if (in.resize == model::ResizeState::kInProgress && decision.next.request < in.spec.request)
      wait();
    return;
  }
  const Proposal wanted = decision.recommended;
  if (in.spec == in.in_force) {
    const bool rescues = needs_rescue(in, wanted) && decision.next.limit > in.spec.limit;
    if (!in.withdraw || !rescues) wait();
    return;
  }
  const bool wants_less = in.spec.request > in.in_force.request && !in.manual_raise &&
                          in.estimate.complete && wanted.request < in.spec.request &&
                          in.pacer().worth_changing(in.spec.request, wanted.request);
  if (!wants_less) decision.reason = Reason::kWithdrawn;
  decision.next = taken_back(wants_less ? decision.next : in.in_force, in);
  if (decision.next.limit > 0)
    decision.next.limit = std::max(decision.next.limit, decision.needed_limit);
  if ((!wants_less && !in.withdraw) || decision.next == in.spec) wait();
}

}  // namespace na::sizing::rules
