#pragma once

#include <memory>
#include <mutex>

#include "api/crd/autoscaler.h"
#include "base/backoff.h"
#include "controllers/condition_state.h"
#include "controllers/context.h"
#include "engine/engine.h"
#include "sources/metrics_server.h"
#include "sources/prometheus/reader.h"

namespace na::controllers {

/// One tick's list from the metrics API, or why there is none.
using SharedMetrics = std::shared_ptr<const Result<sources::PodMetrics>>;

/// Brings one autoscaler's usage, from either source, to its Engine, and guards that between
/// threads. It serves one `source_key`.
///
/// Its lock is never held across a call to a server, so deciding never waits for a source.
class Collector {
 public:
  /// How the source stands.
  struct Outcome {
    ConditionState condition;
    estimate::SourceHealth health;
    /// It has had no fair chance to answer yet, so there is nothing to report.
    bool too_early = false;
    std::optional<Instant> fetched_at;
    model::PerResource<double>
        total_usage;  ///< The latest, of all pods; gaps where there was none.
    std::vector<model::JvmMetrics> jvms;
  };

  /// History that `engine` has is not read again.
  Collector(Context& context, const api::Autoscaler& autoscaler, engine::Engine engine);

  /// `use` must be quick, and keep no reference.
  auto with_engine(const auto& use) {
    const std::scoped_lock lock(mutex_);
    return use(engine_);
  }

  /// While Prometheus fails these stand in for it, and then pods can grow but not shrink.
  void take(const Result<sources::PodMetrics>& metrics, const model::Target& target, Instant now);

  /// Whether `read_prometheus` should be called. The wait for an answer is counted from here.
  bool wants_read(Instant now);
  /// Reads for a few seconds, or for as long as the server keeps it waiting. Never call it from two
  /// threads at once. `check` may be null.
  void read_prometheus(const model::Target& target, const api::HealthCheckSpec* check,
                       const std::stop_token& stop);

  /// In place of that, while there is no target.
  void skip_read();
  /// Whether a read has more to do right away.
  bool is_behind();

  Outcome outcome(const model::Target& target, Instant now);

  /// As of the latest read; missing if that is stale, or was of another check.
  model::HealthCheck health_check(const api::HealthCheckSpec& check, Instant now);
  /// Whether it has a use for metrics-server's list.
  bool wants_metrics();

  /// Whether the Engine's samples are worth a checkpoint. A part of Prometheus's history is not,
  /// nor are samples that stand in for it: the next leader would take them for the whole. Call it
  /// within `with_engine`.
  bool has_history_to_save() const;

 private:
  /// Only the thread that reads may touch these while `reading`.
  struct Connection {
    sources::PrometheusReader reader;
    std::optional<sources::Endpoint> endpoint;
    Duration resolved_at{};  ///< An uptime.
    Duration jvms_due_at{};  ///< Likewise.
  };
  struct Checked {
    api::HealthCheckSpec spec;
    model::HealthCheck result;
    Instant at;
  };

  struct Prometheus {
    std::shared_ptr<const api::PrometheusSpec> spec;
    std::string tenant;  ///< The autoscaler's namespace, which has its Secrets too.
    sources::PrometheusReader::Options options;
    Connection connection{sources::PrometheusReader(options)};
    Backoff backoff;
    Duration max_age = connection.reader.max_age();
    std::vector<model::JvmMetrics> jvms;
    std::optional<Checked> checked;

    // Uptimes.
    Duration retry_at{};
    std::optional<Duration> waiting_since;  ///< For a read to start, or to bring its next frame.
    Duration progressed_at{};               ///< Of the latest frame.
    Instant replaced_until;                 ///< metrics-server's samples reach this far.
    bool reading = false;
    bool has_history = false;  ///< All of it has been read, or came in a checkpoint.
    bool lagging = false;      ///< It had nothing for a step that has passed.
    bool guessed_owners = false;
    bool failing = false;
    bool fell_back = false;    ///< The latest samples are metrics-server's.
    bool provisional = false;  ///< All of them are.
    bool starts_over = false;  ///< A history that was cut short has been dropped.
  };

  Result<bool> read_frames(const model::Target& target, const api::HealthCheckSpec* check,
                           Instant now, const std::stop_token& stop);
  void read_jvms(const sources::PrometheusApi& api, const model::Target& target, Instant now);
  // With the lock held.
  void observe(const history::Frame& frame, const model::Target* present);
  bool fall_back(const model::Target& target, const sources::PodMetrics& metrics, Instant now);
  bool prometheus_is_slow() const;
  ConditionState source_condition(const model::Target& target, Instant fresh_since) const;

  Context& context_;
  std::mutex mutex_;
  engine::Engine engine_;
  std::unique_ptr<Prometheus> prometheus_;
  std::unique_ptr<std::string> failure_;  ///< Of the latest read.
  /// The uptime since which it has been short of the present, without a failure to show for it.
  std::optional<Duration> behind_since_ = uptime();
  std::optional<Instant> fetched_at_;
  Instant sampled_at_;
  model::PerResource<double> total_usage_{history::kGap, history::kGap};
};

}  // namespace na::controllers
