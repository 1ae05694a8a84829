#pragma once

// What a refusal, by the API server or by a kubelet, holds back: that change, and no other.

#include <memory>
#include <optional>
#include <string>

#include "model/workload.h"
#include "sizing/pod_plan.h"

namespace na::sizing {

/// A change to one resource of a pod that its kubelet would not make, for a cause other than room.
struct KubeletRefusal {
  Reason reason{};
  bool of_growth = false;
  bool of_cuts = false;
  bool guessed = false;  ///< Two resources changed, and the kubelet named neither.
  int count = 0;         ///< In a row.
  Instant until;
  model::Size granted;  ///< What the pod's containers had then, together.
};

using KubeletRefusals = model::PerResource<std::optional<KubeletRefusal>>;

/// Whether the kubelet has refused to lower this container's memory limit.
bool cannot_lower_limit(const model::Pod& pod, const model::Container& container);

/// Learns from a resize that the kubelet is holding back. `host` may be null.
void note_kubelet_refusal(const model::Pod& pod, const model::NodeRoom* host,
                          Duration resize_timeout, Instant now, KubeletRefusals& kubelet_refusals);

/// A kubelet tries a Deferred or failed resize again by itself. If that has worked, nothing is held
/// back any more.
void forget_refusals_overcome(const model::Pod& pod, KubeletRefusals& kubelet_refusals);

/// For the change that `item` asks for now. The wait grows with each refusal in a row.
Refusal refusal_of(const ResourcePlan& item, std::string message, bool about_size, Instant now);

/// The same for a change that the API server finds infeasible on the pod's node. Nodes do not grow,
/// so the wait is as long as after a kubelet's verdict.
Refusal infeasible_on_node(const ResourcePlan& item, std::string message, Instant now);

}  // namespace na::sizing
