#pragma once

#include "sizing/pod_context.h"

namespace na::sizing::rules {

/// A change that the API server refused waits out a back-off. A new shortage, or a much smaller
/// change, does not.
inline void api_refusal(ResourceDraft& draft, const PodContext& context) {
  ResourcePlan& plan = draft.plan;
  const auto known = context.pod_events.refusals.find(plan.container->name);
  if (known == context.pod_events.refusals.end()) return;
  plan.refusal = known->second[plan.resource];
  const Refusal* refusal = plan.refusal.get();
  if (refusal == nullptr || !plan.changes() || context.now >= refusal->retry_at ||
      plan.grows() != refusal->grew || plan.decision.reason == Reason::kWithdrawn)
    return;
  const Proposal wanted = plan.decision.recommended;
  const bool for_kill = wanted.reason == Reason::kOomKill || wanted.reason == Reason::kOomAtMaximum;
  const bool new_kill = for_kill && (refusal->recommended.reason != wanted.reason ||
                                     wanted.request > refusal->recommended.request);
  const bool new_rescue = is_rescue(wanted.reason) && !is_rescue(refusal->recommended.reason);
  const bool much_smaller = refusal->about_size && 2 * plan.distance() < refusal->distance;
  if (new_kill || new_rescue || much_smaller) return;
  refusal->of_limit ? plan.hold(refusal->reason) : plan.hold_request(refusal->reason);
  if (refusal->reason == Reason::kInfeasible) plan.bound_by = "node " + context.pod.node;
}

}  // namespace na::sizing::rules
