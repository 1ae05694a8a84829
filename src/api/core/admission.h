#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "json/view.h"
#include "model/workload.h"

// The wire formats of a mutating webhook.
namespace na::api {

/// On a pod that the webhook has changed: by container, the `requests`, `limits` and Go `env` that
/// it came with, as JSON.
inline constexpr std::string_view kOriginalAnnotation = "autoscaling.plural.sh/original-resources";

/// The workload that controls a pod.
std::optional<model::WorkloadName> owner_of(json::View pod);
/// The Deployment or Argo Rollout that a pod's ReplicaSet is named after, or the CronJob that its
/// Job is, if there may be one.
std::optional<model::WorkloadName> second_owner_by_name(json::View pod);

/// The containers that a pod's annotation lists.
std::vector<std::string> already_sized(json::View pod);

/// A JSON patch that gives a pod the sizes and Go variables of `wanted`, a copy of its containers,
/// with the pod-level size that goes with them, and records what it had. Empty if nothing differs,
/// or if the record would take the pod's annotations past their size limit.
std::string new_pod_patch(json::View pod, const std::vector<model::Container>& wanted);

/// `patch`, which may be empty, with our gate added if the pod joins a GatedPodGroup and is
/// kube-scheduler's to place.
std::string with_gate(json::View pod, const std::string& patch);

/// An AdmissionReview that allows the request, with `patch` if that is not empty.
std::string admission_response(std::string_view uid, std::string_view patch);

}  // namespace na::api
