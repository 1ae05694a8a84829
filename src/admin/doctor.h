#pragma once

#include "scan/prometheus.h"

namespace na::admin {

struct Check {
  enum class Outcome : std::uint8_t { kOk, kSkipped, kWarning, kFailed };

  std::string name;
  Outcome outcome = Outcome::kOk;
  std::string finding;
  std::string fix;  ///< For every warning and failure.
};

using Checks = std::vector<Check>;

/// Resize support, the CRDs, the operator, its rights and yours, the metrics API and the webhook.
/// It stores nothing in the cluster.
Checks check_cluster(kube::Client& kube, model::ResizeSupport support, const std::string& ns);

/// Which node autoscaler is here and what suits it, growth that full nodes stop, and moves.
Checks check_nodes(kube::Client& kube, const std::string& ns);

/// Reach, retention, duplicate series and missing metrics.
Checks check_prometheus(kube::Client& kube, const scan::PrometheusFlags& flags);

}  // namespace na::admin
