#pragma once

#include <optional>
#include <string>

#include "cluster/owners.h"
#include "controllers/context.h"
#include "controllers/webhook/creation_attempts.h"
#include "http/server.h"

namespace na::controllers {

/// Answers admission requests. It reads only the watched caches, and the sizes come from the
/// autoscalers' statuses, so no replica waits. It never refuses a pod.
class AdmissionHandler {
 public:
  AdmissionHandler(const Options& options, const cluster::Cluster& cluster, Telemetry& telemetry)
      : options_(options), cluster_(cluster), telemetry_(telemetry) {}

  /// Safe to call from several threads.
  http::Response answer(const http::Incoming& request) const;

 private:
  struct Sizes {
    model::StoredState stored;
    std::shared_ptr<const model::Settings> settings;  ///< Null if the spec is invalid.
  };

  std::string patch_for(const std::string& ns, json::View object, bool dry_run) const;
  bool sized_pods_appear(const std::string& ns, std::span<const cluster::Owner> owners,
                         const model::Pod& sized) const;
  std::optional<Sizes> sizes_for(const std::string& ns, std::span<const cluster::Owner> owners,
                                 const model::LabelSet& labels) const;
  std::optional<model::NodeRoom> node_of(const model::Pod& pod, bool surges) const;

  const Options& options_;
  const cluster::Cluster& cluster_;
  Telemetry& telemetry_;
  mutable CreationAttempts attempts_;
};

}  // namespace na::controllers
