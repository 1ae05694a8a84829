#pragma once

#include "sizing/situation.h"

namespace na::sizing {

/// Takes the requests of pods that we made larger at birth, and that have found no node within the
/// resize timeout, back down to what they came with. By then a node autoscaler has had its chance.
Plan plan_unschedulable(const model::Target& target, const model::Settings& settings,
                        const Journal& journal, Instant now);

}  // namespace na::sizing
