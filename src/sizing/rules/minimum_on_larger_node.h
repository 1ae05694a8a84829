#pragma once

#include "sizing/pod_context.h"

namespace na::sizing::rules {

/// A `min` that only a larger node could hold is left to the pod's replacement.
inline void minimum_on_larger_node(ResourceDraft& draft, const PodContext& context) {
  if (!draft.ours || draft.min_set_aside != Reason::kNodeTooSmall) return;
  ResourcePlan& plan = draft.plan;
  if (!plan.changes()) plan.decision.reason = Reason::kNodeTooSmall;
  plan.bound_by = "node " + context.pod.node;
  const Amount min =
      policy_for(*plan.container, context.first_container, plan.resource, context.settings).min;
  if (plan.replacement->paced.request < min) plan.replacement->paced = {min, Reason::kNodeTooSmall};
}

}  // namespace na::sizing::rules
