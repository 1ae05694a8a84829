#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "json/view.h"
#include "model/pod.h"

// Pods, groups and nodes as schedulers see them.
namespace na::api {

/// Both the label by which a pod joins a GatedPodGroup, and the name of our scheduling gate.
inline constexpr std::string_view kPodGroupKey = "autoscaling.plural.sh/pod-group";
inline constexpr std::string_view kShapeLabel = "autoscaling.plural.sh/gpu-placeholder";
/// What a guard has in place of kShapeLabel. Both kinds of pod have kPoolLabel.
inline constexpr std::string_view kGuardLabel = "autoscaling.plural.sh/gpu-guard";
inline constexpr std::string_view kPoolLabel = "autoscaling.plural.sh/gpu-pool";
inline constexpr std::string_view kCardLabel = "nvidia.com/gpu.memory";
inline constexpr std::string_view kGpuResource = "nvidia.com/gpu";

/// Null for a pod that shares no GPU, is in no group and is no placeholder or guard.
std::shared_ptr<const model::Scheduling> decode_scheduling(json::View pod);

/// From KAI's annotations; nothing if it has none.
Result<std::optional<model::GpuRequest>> decode_gpu_request(json::View pod);

/// The `nvidia.com/gpu` of a pod's containers.
std::int64_t whole_gpus_of(json::View pod);

struct GpuNode : model::NodeTraits {
  std::int64_t usable_gpus = 0;  ///< None while it is cordoned or not ready.
};

GpuNode decode_gpu_node(json::View object);

}  // namespace na::api
