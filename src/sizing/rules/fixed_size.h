#pragma once

#include "sizing/pod_context.h"

namespace na::sizing::rules {

/// Some pods can neither be resized nor be given another size by the webhook.
inline void fixed_size(ResourceDraft& draft, const PodContext& context) {
  if (!draft.ours) return;
  const std::optional<Reason> obstacle = context.obstacle_to(draft.plan);
  if (obstacle != Reason::kStaticPod && obstacle != Reason::kZeroLimit) return;
  draft.plan.hold(*obstacle);
  draft.ours = false;
}

}  // namespace na::sizing::rules
