#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>

#include "history/frame.h"
#include "model/workload.h"
#include "sources/prometheus/api.h"
#include "sources/prometheus/frame_builder.h"
#include "sources/prometheus/owners.h"
#include "sources/prometheus/promql.h"
#include "sources/prometheus/scrapes.h"
#include "sources/prometheus/splitter.h"

namespace na::sources {

/// The container name under which a query of one's own is read. Its values go, unscaled, in CPU's
/// place.
inline constexpr std::string_view kOwnQuery = "query";

/// Reads one workload's usage from Prometheus: the whole lookback once, then only what is new.
class PrometheusReader {
 public:
  struct Options {
    Duration lookback = 14 * kDay;
    Duration step = 1min;
    Duration window = 2min;         ///< Widened to three scrape intervals.
    bool window_is_chosen = false;  ///< Then it is widened only if it cannot hold two scrapes.
    /// Nothing newer than this is read. It adds to the wait for late samples, which is measured.
    /// That cannot be done for a query of one's own, where it defaults to two minutes.
    std::optional<Duration> delay;
    model::PerResource<bool> resources{true, true};
    Dialect dialect;
    std::string own_query;
    bool own_query_is_instant = false;
    size_t most_pods = 200;                ///< In one query.
    std::int64_t most_points = INT64_MAX;  ///< Of one resource, in memory at once.
  };
  using Sink = std::function<void(const history::Frame&)>;

  explicit PrometheusReader(Options options) : options_(std::move(options)) {}

  /// Skips the history that is known already, but for its last step.
  void resume_at(Instant known_until);

  /// Whether there may be a step to read.
  bool due(Instant now) const;

  /// Passes each new frame to `sink`, in order. After a failure it resumes where it stopped.
  /// So it does after the chunk in which `time_slice` has run out, to let others have a turn.
  Result<> read(const PrometheusApi& api, const model::Target& target, Instant now,
                const Sink& sink, Duration time_slice = Duration::max());
  /// Whether the last `read` stopped short of the present.
  bool behind() const { return behind_; }

  /// A sample older than this is stale. It allows for how late the last `read` found samples to be.
  Duration max_age() const;
  /// The time over which CPU is averaged.
  Duration window() const;
  /// Whether past pods had to be recognised by name, for want of kube-state-metrics.
  bool guessed_owners() const;

 private:
  using Frames = std::vector<history::Frame>;

  Duration delay() const;
  std::set<std::string> current_pods(const model::Target& target) const;
  Range next_chunk(const model::Target& target, Instant end) const;
  Result<Frames> read_chunk(const PrometheusApi& api, const model::Target& target, Range chunk,
                            Instant now);
  Result<Frames> read_usage(const PrometheusApi& api, const model::Target& target,
                            const std::vector<std::string>& pod_patterns, Range chunk);
  /// Unreclaimable memory and pressure.
  Result<> add_details(const PrometheusApi& api, const std::string& ns,
                       const std::vector<std::string>& pod_patterns, Range chunk,
                       FrameBuilder& builder);
  Result<Frames> read_own_query(const PrometheusApi& api, Range chunk);
  Duration time_to_next_step(Instant complete_until) const;

  Options options_;
  ScrapeTracker scrapes_{options_.resources.cpu ? model::Resource::kCpu : model::Resource::kMemory,
                         options_.step, options_.most_pods};
  OwnerReader owners_;
  QuerySplitter usage_queries_{options_.most_pods, options_.most_points};
  /// Its query names each pod four times.
  QuerySplitter pressure_queries_{std::max<size_t>(options_.most_pods / 4, 1),
                                  options_.most_points};
  /// Those of the last frame. One that is deleted still has samples that are yet to be read.
  std::set<std::string> last_pods_;
  std::optional<Instant> read_until_;
  Instant read_at_;
  Instant due_at_;
  bool caught_up_ = false;
  bool behind_ = false;
  bool owners_missing_ = false;
  std::optional<Instant> guessed_until_;  ///< The last chunk that has a pod known by name alone.
};

}  // namespace na::sources
