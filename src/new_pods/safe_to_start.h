#pragma once

#include "model/pod.h"
#include "model/settings.h"

namespace na::new_pods {

/// `size`, raised until a container that came as `written` can start with it as it would have
/// without us, and keeps all that its spec promises it. Both the leader and the webhook apply this,
/// since the webhook sees the pod itself and the sizes in a status may have been edited.
/// `written.runtime.go` counts as promised, so clear it if it will be rewritten.
model::Size safe_to_start(model::Size size, const model::Container& written,
                          model::Resource resource, bool guaranteed,
                          const model::ResourcePolicy& policy, model::LimitPolicy limits);

/// Under the static CPU policy, only a Guaranteed container of whole cores has cores to itself.
bool has_whole_cores(const model::Container& written, bool guaranteed);

/// After a bound has cut `size` short: the whole cores within it, but no fewer than `written` has.
model::Size whole_cores_within(model::Size size, const model::Container& written);

}  // namespace na::new_pods
