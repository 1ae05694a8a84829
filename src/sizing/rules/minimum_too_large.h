#pragma once

#include "sizing/limits.h"
#include "sizing/pod_context.h"

namespace na::sizing::rules {

/// A `min` that fits no node is most likely a slip of the unit, so only a rescue goes ahead.
inline void minimum_too_large(ResourceDraft& draft, const PodContext& /*context*/) {
  if (!draft.ours || draft.min_set_aside != Reason::kMinimumTooLarge ||
      draft.input->spec != draft.input->in_force ||
      needs_rescue(*draft.input, draft.plan.decision.recommended))
    return;
  draft.plan.hold(Reason::kMinimumTooLarge);
  draft.ours = false;
}

}  // namespace na::sizing::rules
