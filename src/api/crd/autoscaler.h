#pragma once

#include <cstdint>
#include <string>

#include "api/crd/spec.h"
#include "api/crd/status.h"
#include "base/packed.h"
#include "base/result.h"
#include "json/view.h"
#include "model/settings.h"

namespace na::api {

inline constexpr std::string_view kGroup = "autoscaling.plural.sh";
inline constexpr std::string_view kApiVersion = "autoscaling.plural.sh/v1alpha1";
inline constexpr std::string_view kAutoscalerKind = "NeuralAutoscaler";
/// On an autoscaler, a time. Usage from before it is forgotten.
inline constexpr std::string_view kResetHistoryAnnotation = "autoscaling.plural.sh/reset-history";

/// A spec that has passed every check.
struct ValidSpec {
  std::string ns;                                    ///< The target's.
  std::optional<model::WorkloadName> target;         ///< Only a query of one's own has none.
  std::shared_ptr<const PrometheusSpec> prometheus;  ///< Null for metrics-server.
  std::shared_ptr<const model::Settings> settings;
  bool resizes = false;  ///< It has a `resize` section, and usage per pod to act on.
  bool dry_run = false;
  Instant reset_history_at;
  std::shared_ptr<const HealthCheckSpec> health_check;  ///< Null if it has none.

  /// "spec.metrics.prometheus" or "spec.metrics.metricsServer", for messages.
  std::string_view source_path() const;
  bool changes_pods() const { return resizes && !dry_run; }
  bool has_own_query() const { return prometheus && !prometheus->query.empty(); }
};

struct Autoscaler {
  std::string ns;
  std::string name;
  std::string uid;
  std::int64_t generation = 0;
  Result<ValidSpec> spec;  ///< An error names the field.
  Packed<Status> status;
  /// Changes when the spec starts to read different samples, so that history must start again.
  std::uint64_t source_key = 0;
  std::string version;
  std::string created;     ///< In RFC 3339, which sorts by time.
  std::string workload;    ///< The key of what it points at, even if the spec is invalid.
  std::string policy_uid;  ///< Empty if it was written by hand.
  bool copied = false;     ///< By hand from a policy's, which it still names as its owner.
  bool at_work = false;    ///< Its status shows that it has been sizing pods.
  bool has_samples = false;
  bool rolling = false;    ///< Its status has a rollout under way.
  bool moving = false;     ///< Its status shows a move under way.
  size_t fingerprint = 0;  ///< Of the spec, if a policy made it.

  /// Of two that would change the same pod, the lesser has it. Creation times are whole seconds.
  /// Within one, whoever is at work already stays so.
  auto precedence() const {
    return std::tuple(!policy_uid.empty(), std::string_view(created), !at_work);
  }
  /// Whether it has a selector, and that takes a pod with these labels in this namespace.
  bool selects(std::string_view in, const model::LabelSet& labels) const;
};

/// Never fails: a bad object must still be able to receive a status.
Autoscaler decode_autoscaler(json::View object);

/// Fills in the defaults, and checks what the schema cannot.
Result<model::Settings> settings_of(const Spec& spec);

}  // namespace na::api
