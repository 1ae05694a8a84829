#pragma once

#include "model/workload.h"
#include "sizing/pod_plan.h"

namespace na::sizing {

/// Takes the requests of pods that we made larger at creation, and that have found no node within
/// the resize timeout, back down to what they came with. By then a node autoscaler has had its
/// chance. Each such pod has a plan, even if nothing in it can change.
Plan plan_unschedulable(const model::Target& target, const model::Settings& settings, Instant now);

}  // namespace na::sizing
