#pragma once

#include "model/pod_level.h"
#include "sizing/constraints.h"

namespace na::sizing::rules {

/// Holds containers to their pod's own request and limit, where those cannot follow them.
inline void pod_level_resources(PodPlan& plan, const Constraints& /*constraints*/) {
  const model::Pod& pod = *plan.pod;
  if (!pod.has_pod_level()) return;
  const std::string name = "the pod's spec.resources";
  for (ResourcePlan& item : plan.items) {
    if (!item.changes()) continue;
    Size& next = item.decision.next;
    const Size allowed = within_pod_level(pod, *item.container, item.resource, next);
    // A shared limit that stays higher costs nothing, and is nothing to report.
    next.limit = std::max(next.limit, allowed.limit);
    restrict_to(item, allowed, Reason::kPodLevelResources, name);
  }
  // The last containers give way first, as the main one is listed before its sidecars.
  for (auto item = plan.items.rbegin(); item != plan.items.rend(); ++item) {
    const Size next = item->decision.next;
    const Amount over =
        total_of(plan.result(), item->resource).request - request_ceiling(pod, item->resource);
    if (over <= 0 || next.request <= item->before().request) continue;
    const Amount request =
        std::max(item->before().request, round_down(item->resource, next.request - over));
    restrict_to(*item, {request, next.limit}, Reason::kPodLevelResources, name);
  }
}

}  // namespace na::sizing::rules
