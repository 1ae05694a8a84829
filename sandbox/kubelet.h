#pragma once

#include <functional>
#include <string>

#include "base/time.h"
#include "json/value.h"
#include "model/pod.h"

namespace na::sandbox {

/// Millicores and bytes.
using Usage = model::PerResource<double>;
using Amounts = model::PerResource<model::Amount>;

/// What a simulated kubelet knows when it looks at one pod.
struct Surroundings {
  Amounts capacity;
  Amounts used_by_others;
  /// What a container would use if nothing limited it.
  std::function<Usage(const std::string& container)> demand;
  int minor_version = 34;
  Instant now;
};

/// The status that a kubelet would write next, modelled on a real one (1.34.3): it starts
/// containers, defers or rejects resizes that do not fit, refuses a memory limit below usage, and
/// kills a container that passes its memory limit. `pod_memory_limit` is that of the pod's own
/// cgroup, or 0: no status shows it, so the caller keeps it.
///
/// A pod can ask, by an annotation or by its first container's one argument, to be `unready`, to
/// have `fixed-memory` as with swap, or to fill its memory limit with `file-cache`.
json::Value next_status(const json::Value& pod, const Surroundings& around,
                        model::Amount& pod_memory_limit);

/// The requests that the kubelet has granted a pod with this status.
Amounts allocated(const json::Value& status);

/// What a container with this demand really uses.
Usage capped(Usage demand, const model::Container& container);

}  // namespace na::sandbox
