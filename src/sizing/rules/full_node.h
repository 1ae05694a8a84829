#pragma once

#include "sizing/pod_context.h"

namespace na::sizing::rules {

/// A pod's replacement has the size that the pod has, or a node autoscaler that counts on that
/// would consolidate for ever. But a full node does not pass its shortage on: the new pod asks for
/// all that it needs, and so calls for a node if none has the room.
inline void full_node(ResourcePlan& plan, const PodContext& context) {
  if (!plan.share || !plan.replacement) return;
  Proposal& size = plan.replacement->paced;
  if (size.reason == Reason::kNodeFull) {
    size.request = plan.replacement->recommended;
    if (plan.decision.reason == Reason::kNodeFull)
      plan.bound_by = "node " + context.host->node.name;
  }
  size.request = std::max(size.request, plan.share->new_pod_request);
}

}  // namespace na::sizing::rules
