#pragma once

#include "sizing/pod_context.h"

namespace na::sizing::rules {

/// Names what has gone wrong in place, and with InPlaceOrRollout calls for a new pod.
inline void resize_trouble(ResourcePlan& plan, const PodContext& context) {
  using Need = Replacement::Need;
  if (!plan.replacement || context.settings.strategy == model::Strategy::kRollout) return;
  const OomKills* kills = context.kills_of(*plan.container, plan.resource);
  const Size granted = plan.container->granted(plan.resource);
  const bool pending = plan.before() != granted;
  Reason& reason = plan.decision.reason;
  if (!plan.changes() && kills != nullptr && kills->ineffective(context.now)) {
    reason = Reason::kIneffective;
  } else if (!plan.changes() && pending && context.overdue(context.pod_events.pending_since)) {
    reason = Reason::kResizeStuck;
  }

  Replacement& replacement = *plan.replacement;
  if (!rolls_out(context.settings.strategy) || replacement.need != Need::kNone) return;
  const bool hopeless = reason == Reason::kNodeTooSmall || reason == Reason::kInfeasible ||
                        (reason == Reason::kPodLevelResources && plan.shortfall() > 0) ||
                        (context.pod.resize == model::ResizeState::kInfeasible && pending);
  const bool wants_more = plan.changes() || replacement.paced.request > granted.request || pending;
  if (reason == Reason::kIneffective) {
    replacement.need = Need::kAlways;
  } else if (hopeless || (wants_more && context.overdue(context.pod_events.short_since))) {
    replacement.need = Need::kForSize;
    // Or a ramp would cause a rollout at each of its steps.
    replacement.paced.request = std::max(replacement.paced.request, replacement.lasting);
  }
  replacement.cause = reason;
}

}  // namespace na::sizing::rules
