#pragma once

#include <map>

#include "api/crd/policy.h"
#include "base/backoff.h"
#include "controllers/context.h"

namespace na::controllers {

/// Keeps one NeuralAutoscaler for each workload that a NeuralAutoscalerPolicy covers. They are
/// owned by their policy, so Kubernetes deletes them with it.
class PolicyController {
 public:
  explicit PolicyController(Context& context);

  /// Call it from one thread, with the cluster synced.
  void tick(const std::stop_token& stop);

 private:
  class PolicyPass;

  /// What is remembered of one policy.
  struct Memory {
    std::int64_t generation = 0;
    std::string refusal;
    Backoff backoff{5s, 5min};
    std::map<std::string, Instant> retry_at;  ///< By method and namespace.
    std::optional<api::PolicyStatus> written;
    Instant written_at;
    std::set<size_t> fingerprints;  ///< Of each template that it has been seen with.
  };

  std::map<std::string, std::string> teams_of_namespaces() const;
  void publish(const api::Policy& policy, api::PolicyStatus status,
               const std::string& source_failure, const std::set<std::string>& shadowed_by,
               Instant now, const std::stop_token& stop);

  Context& context_;
  kube::Informer<api::Policy> policies_;
  kube::Informer<model::PolicyMetadata> namespaces_;
  std::map<std::string, Memory> memories_;  ///< By UID.
};

}  // namespace na::controllers
