#pragma once

// What is still done for a resource that is not ours to size.

#include "model/workload.h"
#include "sizing/pod_plan.h"

namespace na::sizing {

/// Its original size, as far as that is above what we have cut it to. Nothing if no cut of ours is
/// left, or someone else has resized it since.
std::optional<model::Size> owed_to(const model::Container& container, model::Resource resource,
                                   const model::Target& target);

/// Makes the item give back what is owed: a pod that we no longer grow must not stay small.
void hand_back(model::Size owed, ResourcePlan& item);

/// Leaves the request to an HPA that scales on it. A memory limit still rises for a rescue, since
/// the HPA does not look at limits.
void yield_to_hpa(const model::Utilisation& hpa, const SizeInput& input, ResourcePlan& item);

}  // namespace na::sizing
