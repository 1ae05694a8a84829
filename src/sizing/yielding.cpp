#include "sizing/yielding.h"

#include <algorithm>

namespace na::sizing {

using model::Size;

std::optional<Size> owed_to(const model::Container& container, model::Resource resource,
                            const model::Target& target) {
  const std::optional<Size> original = target.original_of(container, resource);
  if (!original || container.sized_by_others(resource)) return std::nullopt;
  const Size has = container.spec[resource];
  Size owed{std::max(has.request, original->request), has.limit};
  if (has.limit > 0) owed.limit = std::max({has.limit, original->limit, owed.request});
  return owed == has ? std::nullopt : std::optional(owed);
}

void hand_back(Size owed, ResourcePlan& item) {
  SizeDecision& decision = item.decision;
  decision.next = {owed.request, std::max(owed.limit, decision.next.limit)};
  decision.reason = Reason::kHandedBack;
  if (owed.limit != owed.request) decision.needed_limit = decision.next.limit;
  if (decision.recommended.request == 0) decision.recommended = {owed.request, Reason::kHandedBack};
}

void yield_to_hpa(const model::Utilisation& hpa, const SizeInput& input, ResourcePlan& item) {
  item.bound_by = "HorizontalPodAutoscaler " + hpa.scaler;
  if (item.decision.reason == Reason::kWithdrawn) return;
  if (item.resource == model::Resource::kCpu) item.decision.needed_limit = 0;
  item.hold_request(Reason::kHorizontalAutoscaler);

  const Size has = input.spec;
  if (item.changes()) {
    item.decision.reason = item.decision.recommended.reason;
  } else if (input.estimate.oom_floor > std::max(has.request, has.limit) &&
             (input.guaranteed || has.limit == 0)) {
    item.decision.reason = Reason::kOomUnderHpa;
  }
}

}  // namespace na::sizing
