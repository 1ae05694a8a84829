#pragma once

#include "model/pod.h"
#include "sizing/pod_plan.h"

namespace na::new_pods {

/// GOMAXPROCS or GOMEMLIMIT for a container that is created with `size`, in proportion to
/// `original`, which must be the template's or they would compound. 0 leaves it alone.
model::Amount go_value_for(const model::Container& original, model::Resource resource,
                           model::Size size, const sizing::Replacement& replacement);

/// The same, for a pod that gets `given` where `value` was meant for `meant`.
model::Amount go_value_for_less(const model::Container& original, model::Resource resource,
                                model::Amount value, model::Size meant, model::Size given);

}  // namespace na::new_pods
