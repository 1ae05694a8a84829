#pragma once

#include "json/view.h"
#include "model/pod.h"
#include "model/workload.h"

// Kubernetes's own objects, reduced to what sizing needs.
namespace na::api {

model::Pod decode_pod(json::View object);
model::Workload decode_workload(const model::KindTraits& kind, json::View object);
/// What any object has of that: its name and its owners.
model::Workload decode_custom_owner(json::View object);
/// On a workload or a namespace, "true" keeps every policy away from it.
inline constexpr std::string_view kOptOutAnnotation = "autoscaling.plural.sh/opt-out";
bool is_opted_out(json::View metadata);
model::LabelSet decode_labels(json::View metadata);
model::PolicyMetadata decode_policy_metadata(json::View object);

model::LimitRange decode_limit_range(json::View object);
model::Quota decode_quota(json::View object);
inline constexpr std::string_view kOsLabel = "kubernetes.io/os";
model::Node decode_node(json::View object);
model::Vpa decode_vpa(json::View object);

/// From the replies of /version and /api/v1.
model::ResizeSupport decode_resize_support(json::View version, json::View core_resources);

}  // namespace na::api
