#pragma once

#include <functional>

#include "history/frame.h"
#include "model/workload.h"

// What a kubelet does with one pod. tests/kubelet shows the same of the real one.

namespace na::simulator {

/// Ways in which real kubelets fail to resize.
enum class KubeletFault : std::uint8_t {
  kNone,
  kDefers,       ///< Every resize.
  kInfeasible,   ///< Every resize.
  kSwap,         ///< Any change of a memory request is Infeasible.
  kFileCache,    ///< A lower memory limit is an Error.
  kHangs,        ///< Every resize stays InProgress.
  kErrors,       ///< Every resize.
  kKeepsCgroup,  ///< It reports the new size, and goes on enforcing the first.
};

/// Applies the pod's resize whole, or says why not. `node` is as of now, with this pod counted;
/// null stands for a node with room for anything.
void answer_resize(model::Pod& pod, const model::NodeRoom* node, KubeletFault fault);

/// What a container would use if nothing held it back.
using Demand = std::function<model::PerResource<double>(const model::Container&)>;

/// Runs the pod for one sample, which goes into `frame`. CPU is capped at its limit. A container
/// above its memory limit is killed, and starts again at the next sample. `cgroups` are the limits
/// that are enforced, if not those in force. Returns the number of kills.
int run_containers(model::Pod& pod, const Demand& demand,
                   const std::vector<model::Container>* cgroups, history::Frame& frame);

}  // namespace na::simulator
