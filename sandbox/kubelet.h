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
  /// What its first container has used since it last started.
  double cpu_seconds = 0;
};

/// The status that a kubelet would write next, modelled on a real one (1.34.3): it starts
/// containers, defers or rejects resizes that do not fit, refuses a memory limit below usage, and
/// kills a container that passes its memory limit. `pod_memory_limit` is that of the pod's own
/// cgroup, or 0: no status shows it, so the caller keeps it.
///
/// A pod can ask, by an annotation or by its first container's one argument, to be `unready`, to
/// have `fixed-memory` as with swap, or to fill its memory limit with `file-cache`. These
/// annotations are about its first container:
///
///     start-cpu, start-work  It uses this much CPU, and is not Ready, until it has had so many
///     CPU-seconds. probe-needs-cpu        It is not Ready while its request is below this. crashes
///     It crashes until it has been restarted so often. runs-for               The pod then
///     succeeds.
json::Value next_status(const json::Value& pod, const Surroundings& around,
                        model::Amount& pod_memory_limit);

/// The CPU that the first container wants for its start; nothing once that is done.
std::optional<double> start_up_demand(const json::Value& pod, double cpu_seconds);

/// The requests that the kubelet has granted a pod with this status.
Amounts allocated(const json::Value& status);

/// What a container with this demand really uses.
Usage capped(Usage demand, const model::Container& container);

}  // namespace na::sandbox
