#pragma once

#include <string>
#include <vector>

#include "model/pod.h"

namespace na::api {

/// A strategic merge patch that gives `pod` the sizes in `wanted`, a copy of its containers, and
/// the pod-level size that goes with them. The server refuses it if the pod has changed or been
/// replaced since it was read.
std::string resize_patch(const model::Pod& pod, const std::vector<model::Container>& wanted);

/// On a pod that we resize though it is not as its template says: by container, the `requests` and
/// `limits` that it had before, as JSON.
inline constexpr std::string_view kBeforeResizeAnnotation =
    "autoscaling.plural.sh/resources-before-resize";

/// A merge patch that records the `original` and the `boosted_from` of each container that has one.
/// The server refuses it if the pod has changed since it was read.
std::string originals_patch(const model::Pod& pod);

/// A merge patch that does what `kubectl rollout restart` does, or with an empty `stamp` takes that
/// back. The server refuses it if the workload is no longer at `version`.
std::string restart_patch(const std::string& version, const std::string& stamp);

/// A strategic merge patch that removes our scheduling gate, and no other.
std::string ungate_patch(const std::string& uid);

/// A JSON patch that replaces the whole status, unless the object has been replaced.
std::string status_patch(const std::string& uid, const std::string& encoded_status);

}  // namespace na::api
