#pragma once

#include "sizing/limits.h"

namespace na::sizing::rules {

/// With `nodeRoom: Keep` for CPU, or `headroom: Node` for memory, a request changes when its node's
/// plan says so, and not by its own pacing. A cut that is never undone would strand the pod once
/// its node has been filled.
inline void node_share(SizeDecision& decision, const SizeInput& in) {
  if (!in.share) return;
  const Amount from = in.from().request;
  const Proposal wanted = decision.recommended;
  const Amount own = decision.paced.request;
  if (own > from && in.share->grows_alone) return;
  if (own < from && in.starting && in.share->request == 0)
    return;  // NotReady will say why it stays.

  const Amount request = in.share->request > 0 ? in.share->request : from;
  const bool worth_more = in.pacer().worth_changing(request, wanted.request);
  if (request < wanted.request && worth_more && in.share->node_is_short) {
    decision.allow({request, Reason::kNodeFull});
  } else if (request > wanted.request && worth_more &&
             (request != own || decision.reason == Reason::kSmallSaving)) {
    decision.allow({request, Reason::kRoomKept});
  } else if (request != own) {
    decision.allow({request, request == from ? Reason::kSmallChange : wanted.reason});
  }
}

}  // namespace na::sizing::rules
