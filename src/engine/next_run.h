#pragma once

#include "engine/snapshot.h"
#include "sizing/pod_plan.h"

namespace na::engine {

/// Sizes the next run of a workload whose pods run to completion. Mostly no pod is running to
/// propose a size, so the rules are put to one that is as its template says. Empty for any other
/// workload.
sizing::Plan plan_next_run(const Snapshot& snapshot, Instant now);

}  // namespace na::engine
