#pragma once

#include "sources/prometheus/api.h"
#include "sources/prometheus/promql.h"

// Selecting and reading the series of kube-state-metrics, however a scrape has relabelled them.
// Without honor_labels, `pod` names kube-state-metrics' own pod, and `exported_pod` the one that
// the series is about.
namespace na::sources {

inline constexpr std::string_view kPodOwner = "kube_pod_owner";
inline constexpr std::string_view kReplicaSetOwner = "kube_replicaset_owner";
inline constexpr std::string_view kJobOwner = "kube_job_owner";
inline constexpr std::string_view kPodLabels = "kube_pod_labels";

std::string restarts_metric(model::Role role);
std::string termination_reason_metric(model::Role role);

/// Every series of the metric in the dialect's cluster.
std::string state_metric(std::string_view metric, const Dialect& dialect);

/// The highest value in the `window` of each series about the namespace. `matchers` may be empty.
std::string state_query(std::string_view metric, const std::string& ns, std::string_view matchers,
                        Duration window, const Dialect& dialect);

/// The label that names the pod which a stream of `state_query` is about. Empty if there is none.
std::string pod_label_of(const Stream& stream, const Dialect& dialect);

/// What a stream of `state_query` is about. Either part may be empty.
PodContainer subject_of(const Stream& stream, const Dialect& dialect);

}  // namespace na::sources
