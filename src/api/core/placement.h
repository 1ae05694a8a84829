#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.h"
#include "json/view.h"
#include "model/scheduling.h"

// A placement is the part of a pod's spec that says where it may run, as canonical JSON: equal
// constraints give equal text, and they mean the same in any namespace.
namespace na::api {

std::string placement_of(json::View pod);

/// The placement that also meets a node selector with `nodeSelectorTerms`, such as a volume's.
std::string narrowed(std::string_view placement, json::View selector);
/// The placement that also keeps off nodes with one of these values of a label.
std::string avoiding(std::string_view placement, std::string_view key,
                     const std::vector<std::string>& values);

/// Whether its selector and node affinity match the node, and it tolerates the node's taints.
bool admits(json::View placement, const model::NodeTraits& node);

/// Whether a LabelSelector matches these labels. An absent one matches none.
bool selects(json::View selector, json::View labels);

/// Whether pods with this placement need a node each.
bool keeps_apart(json::View placement);

/// A LabelSelector as the API server's `labelSelector` parameter.
std::string selector_text(json::View selector);

struct Placeholder {
  std::string name;
  std::string shape;
  std::string pool;
  std::string_view placement;
  std::int64_t gpus = 0;
  model::PerResource<model::Amount> requests;
  std::string stands_for;
  std::string_view image;
  Duration lifetime{};  ///< Once bound.
};

inline constexpr std::string_view kPlaceholderClass = "neural-autoscaler-placeholder";

/// A Pod, as JSON.
std::string placeholder_pod(const Placeholder& placeholder);

/// On all that holds room for a move. Its value is the object's own name.
inline constexpr std::string_view kMoveLabel = "autoscaling.plural.sh/move";

struct RoomForMove {
  std::string name;
  std::string placement;
  model::PerResource<model::Amount> requests;
  std::string stands_for;
  std::string_view image;
  Duration lifetime{};
};

/// A Pod, as JSON, which any pod of ordinary priority may preempt.
std::string placeholder_pod(const RoomForMove& room);
/// A PodTemplate, and the CapacityBuffer that keeps room for one pod of it.
std::string buffer_template(const RoomForMove& room);
std::string capacity_buffer(const RoomForMove& room);

struct Guard {
  std::string name;
  std::string shape;
  std::string pool;
  std::string node;
  std::string_view image;
  Duration lifetime{};
};

/// A Pod, as JSON, that takes no room on its node and keeps placeholders from binding there.
std::string guard_pod(const Guard& guard);

/// The PriorityClass that both name. The chart has the same.
std::string placeholder_class();

}  // namespace na::api
