#pragma once

#include "sizing/pod_context.h"

namespace na::sizing::rules {

/// A change that the kubelet would not make is not asked for again for a while.
inline void kubelet_refusal(ResourceDraft& draft, const PodContext& context) {
  ResourcePlan& plan = draft.plan;
  const std::optional<KubeletRefusal>& refusal = context.pod_events.kubelet_refusals[plan.resource];
  const Size next = plan.decision.next;
  const Size before = plan.before();
  if (!refusal || context.now >= refusal->until || before != plan.container->granted(plan.resource))
    return;
  if (refusal->reason == Reason::kKubeletError && !context.guaranteed) {
    if (next.limit >= before.limit) return;
    plan.decision.next.limit = before.limit;
    plan.decision.reason = refusal->reason;
  } else if ((refusal->of_growth && next.request > before.request) ||
             (refusal->of_cuts && next.request < before.request)) {
    plan.hold_request(refusal->reason);
    plan.bound_by = "node " + context.pod.node;
  }
}

}  // namespace na::sizing::rules
