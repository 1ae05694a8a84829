#pragma once

#include <memory>
#include <optional>
#include <stop_token>

#include "api/crd/autoscaler.h"
#include "base/backoff.h"
#include "controllers/condition_state.h"
#include "controllers/context.h"
#include "engine/sizer.h"
#include "sources/metrics_server.h"
#include "sources/prometheus/reader.h"

namespace na::controllers {

/// One tick's list from the metrics API, or why there is none.
using SharedMetrics = std::shared_ptr<const Result<sources::PodMetrics>>;

/// Brings one autoscaler's usage, from either source, to its Sizer. It serves one `source_key`.
class Collector {
 public:
  struct Outcome {
    ConditionState condition;
    engine::SourceHealth health;
  };

  /// History up to `known_until` is not read again.
  Collector(Context& context, const api::Autoscaler& autoscaler,
            std::optional<Instant> known_until);

  /// `metrics` is needed if the source is metrics-server. While Prometheus fails, they stand in for
  /// it if they are given, and then pods can grow but not shrink.
  Outcome collect(const model::Target& target, const SharedMetrics& metrics, engine::Sizer& sizer,
                  Instant now, const std::stop_token& stop);

  /// Whether `collect` could use metrics-server's list next time.
  bool lacks_prometheus() const { return prometheus_ && prometheus_->failing; }

  /// Whether the Sizer has only metrics-server's samples, which will give way to Prometheus's
  /// history. A checkpoint of them would keep that from ever being read.
  bool provisional() const { return prometheus_ && prometheus_->provisional; }

  std::optional<Instant> fetched_at() const { return fetched_at_; }
  /// The latest usage of all pods together; gaps where there was none.
  model::PerResource<double> total_usage() const { return total_usage_; }

 private:
  struct Prometheus {
    std::shared_ptr<const api::PrometheusSpec> spec;
    std::string secret_namespace;
    sources::PrometheusReader reader;
    Backoff backoff;
    std::optional<sources::Endpoint> endpoint;
    // Uptimes.
    Duration resolved_at{};
    Duration retry_at{};
    Result<> last_read;
    Duration progressed_at{};  ///< The uptime of the latest frame.
    Instant replaced_until;    ///< metrics-server's samples reach this far.
    bool has_history = false;  ///< All of it has been read, or came in a checkpoint.
    bool failing = false;
    bool provisional = false;
    sources::PrometheusReader::Options options;
  };

  void take(const history::Frame& frame, const model::Target* present, engine::Sizer& sizer);
  Result<> poll_prometheus(const model::Target& target, engine::Sizer& sizer, Instant now,
                           const std::stop_token& stop);
  Result<> read_prometheus(const model::Target& target, engine::Sizer& sizer, Instant now,
                           const std::stop_token& stop);
  bool fall_back(const model::Target& target, const sources::PodMetrics& metrics,
                 engine::Sizer& sizer, Instant now);
  ConditionState judge(const model::Target& target, Instant fresh_since) const;

  Context& context_;
  std::unique_ptr<Prometheus> prometheus_;
  std::optional<Instant> fetched_at_;
  std::optional<Instant> sampled_at_;
  bool lagging_ = false;  ///< Prometheus had nothing for a step that has passed.
  model::PerResource<double> total_usage_{history::kGap, history::kGap};
};

}  // namespace na::controllers
