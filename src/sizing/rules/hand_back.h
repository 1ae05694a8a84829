#pragma once

#include "sizing/pod_context.h"
#include "sizing/replacement.h"

namespace na::sizing::rules {

/// Its original size, as far as that is above what we have cut it to. Nothing if no cut of ours is
/// left, or someone else has resized it since.
inline std::optional<Size> owed_to(const model::Container& container, model::Resource resource,
                                   const model::Target& target) {
  const std::optional<Size> original = target.original_of(container, resource);
  if (!original || container.sized_by_others(resource)) return std::nullopt;
  const Size has = container.spec[resource];
  Size owed{std::max(has.request, original->request), has.limit};
  if (has.limit > 0) owed.limit = std::max({has.limit, original->limit, owed.request});
  return owed == has ? std::nullopt : std::optional(owed);
}

/// A resource that is no longer ours to size gets back what we cut, since nothing would grow it.
inline void hand_back(ResourceDraft& draft, const PodContext& context) {
  ResourcePlan& plan = draft.plan;
  SizeDecision& decision = plan.decision;
  // Behind a resize that is held back, it would only be withdrawn again.
  if (context.held_back || decision.reason == Reason::kWithdrawn) return;
  if (is_resized(*plan.container, context.first_container, plan.resource, context.settings) &&
      context.hpa_on(plan) == nullptr)
    return;
  std::optional<Size> owed = owed_to(*plan.container, plan.resource, context.target);
  if (!owed) return;
  if (context.guaranteed) owed->limit = owed->request;
  decision.next = {owed->request, std::max(owed->limit, decision.next.limit)};
  decision.reason = Reason::kHandedBack;
  if (owed->limit != owed->request) decision.needed_limit = decision.next.limit;
  if (decision.recommended.request == 0)
    decision.recommended = {owed->request, Reason::kHandedBack};
  resize_or_replace(plan, context.obstacle_to(plan), context.settings.strategy,
                    Replacement::Need::kForSize);
  draft.in_plan = true;
}

}  // namespace na::sizing::rules
