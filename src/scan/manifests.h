#pragma once

#include "api/crd/spec.h"
#include "scan/prometheus.h"

namespace na::scan {

struct ManifestChoices {
  bool coexist = false;  ///< For those whose CPU utilisation an HPA scales on.
  /// `spec` lists memory only so that it can list CPU, which must not get a database's resized.
  bool spare_database_memory = false;
};

/// A NeuralAutoscaler for each target, which differs from `spec` only in its workload. If `spec`
/// has no source, they read the scanned Prometheus if the operator could, and otherwise
/// metrics-server.
std::string manifests_for(std::span<const model::Target* const> targets, api::Spec spec,
                          const Prometheus& prometheus, ManifestChoices choices = {});

}  // namespace na::scan
