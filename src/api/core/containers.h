#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "json/view.h"
#include "model/workload.h"

// The parts that several of Kubernetes's objects share.
namespace na::api {

inline constexpr std::string_view kRestartAnnotation = "kubectl.kubernetes.io/restartedAt";

/// Nothing if it is absent or not a quantity.
std::optional<model::Amount> decode_amount(model::Resource resource, json::View quantity);
model::PerResource<model::Amount> decode_amounts(json::View amounts);
model::Sizes decode_sizes(json::View resources);
/// From a pod's spec, with what they inherit from its pod-level resources.
std::vector<model::Container> decode_containers(json::View spec);
/// A pod's `spec.resources`, with the requests that the API server gives it by default.
model::Sizes decode_pod_level(json::View spec);

/// The owner reference of an object's controller, or an empty view.
json::View controller_of(json::View metadata);
/// "Kind/name" of a reference of any kind; empty if there is none.
std::string kind_and_name(json::View reference);

std::optional<Instant> decode_time(json::View time);

/// An empty view if the status has none of this type.
json::View condition_of(json::View status, std::string_view type);

/// An owner or a target of any kind. Nothing if there is no reference.
std::optional<model::WorkloadName> decode_reference(json::View reference);
/// The same, but nothing for a kind that is not known.
std::optional<model::WorkloadName> decode_workload_name(json::View reference);

}  // namespace na::api
