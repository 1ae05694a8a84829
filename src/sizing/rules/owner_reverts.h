#pragma once

#include "sizing/pod_context.h"

namespace na::sizing::rules {

/// An owner that undoes resizes is not fought, not even for a rescue, which it would undo too.
inline void owner_reverts(ResourceDraft& draft, const PodContext& context) {
  const std::optional<model::OwnerRevert>& revert = context.events.owner_revert();
  if (!revert || !draft.ours) return;
  draft.plan.hold(Reason::kOwnerReverts);
  draft.plan.bound_by = revert->message;
  draft.ours = false;
}

}  // namespace na::sizing::rules
