#pragma once

#include "sizing/pod_context.h"
#include "sizing/replacement.h"

namespace na::sizing::rules {

/// Its `max` is its original request, and a limit that we lowered before the HPA came goes back.
inline void finish_coexisting(SizeDecision& decision, const SizeInput& in) {
  for (Reason* reason : {&decision.recommended.reason, &decision.reason}) {
    if (*reason == Reason::kMaximum) *reason = Reason::kHpaScalePoint;
  }
  if (decision.next.limit > 0 && in.resize == model::ResizeState::kNone)
    decision.next.limit = std::max(decision.next.limit, in.original->limit);
}

/// Leaves the request to an HPA that scales on it. A memory limit still rises for a rescue, since
/// the HPA does not look at limits.
inline void horizontal_autoscaler(ResourceDraft& draft, const PodContext& context) {
  ResourcePlan& plan = draft.plan;
  if (plan.coexists) finish_coexisting(plan.decision, *draft.input);
  const model::Hpa* hpa = context.hpa_on(plan);
  if (!draft.ours || hpa == nullptr) return;
  draft.ours = false;
  plan.bound_by = "HorizontalPodAutoscaler " + hpa->name;
  if (!draft.why_yields.empty()) plan.bound_by += fmt::format(" ({})", draft.why_yields);
  if (plan.decision.reason != Reason::kWithdrawn) {
    // A Guaranteed pod's request rises with its limit, at the pod level too.
    const bool guaranteed = qos_of(context.pod) == model::Qos::kGuaranteed;
    if (plan.resource == Resource::kCpu || guaranteed) plan.decision.needed_limit = 0;
    plan.hold_request(Reason::kHorizontalAutoscaler);
    const Size has = plan.before();
    if (plan.changes()) {
      plan.decision.reason = plan.decision.recommended.reason;
    } else if (draft.input->estimate.oom_floor > std::max(has.request, has.limit) &&
               (guaranteed || has.limit == 0)) {
      plan.decision.reason = Reason::kOomUnderHpa;
    }
  }
  resize_or_replace(plan, context.obstacle_to(plan), context.settings.strategy,
                    Replacement::Need::kAlways);
}

}  // namespace na::sizing::rules
