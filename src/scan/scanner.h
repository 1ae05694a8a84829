#pragma once

#include <atomic>
#include <mutex>

#include "api/crd/status.h"
#include "backtest/workload_backtest.h"
#include "report/fleet.h"
#include "scan/prometheus.h"
#include "sources/prometheus/kills.h"
#include "sources/prometheus/reader.h"

namespace na::scan {

struct ScanResult {
  std::vector<backtest::Review> reviews;
  std::vector<api::ContainerStatus> containers;  ///< As the operator would report them.
  /// At each step from `first_at`, if it was asked for: the CPU of the mean pod, and the memory of
  /// the largest.
  std::vector<model::PerResource<float>> pod_usage;
  Instant first_at;
  std::optional<backtest::HpaReview> hpa;
  /// If it was asked for, and one CPU metric for the whole pod is all that its HPA scales on: that
  /// HPA, with the total load from `first_at`.
  std::optional<backtest::FleetWorkload> under_hpa;
  report::ManagedShare managed;
};

/// Backtests workloads on their history in a Prometheus. Safe to share between threads.
class Scanner {
 public:
  struct Options {
    backtest::WorkloadBacktest::Options backtest;  ///< Its step and end are filled in.
    Duration history = 14 * kDay;
    std::optional<Duration> step;  ///< Unset: it suits the history that there is.
  };

  /// Fails if the server cannot be reached, or has no container's usage.
  static Result<std::unique_ptr<Scanner>> start(Prometheus prometheus, Options options);

  /// An Error is the reason to skip it: of kind kNoData if it simply has nothing to show.
  Result<ScanResult> scan_workload(const model::Target& target, bool with_pod_usage = false);
  Duration step() const { return options_.backtest.step; }

  /// Adds what was read, and what limits the figures so far.
  void describe(report::Fleet& fleet) const;

 private:
  Scanner(Prometheus prometheus, Options options, sources::PrometheusReader::Options reading)
      : prometheus_(std::move(prometheus)),
        options_(std::move(options)),
        reading_(std::move(reading)) {}

  void add_hpa_backtest(const model::Target& target, std::vector<model::PerResource<float>> load,
                        ScanResult& result) const;
  Result<> read_with_retries(sources::PrometheusReader& reader, const model::Target& target,
                             const sources::PrometheusReader::Sink& sink);

  Prometheus prometheus_;
  Options options_;
  sources::PrometheusReader::Options reading_;
  sources::OomKillReader kills_{prometheus_.api, prometheus_.dialect, options_.backtest.until,
                                options_.history};
  std::atomic<int> failed_reads_in_a_row_ = 0;

  mutable std::mutex mutex_;
  Instant first_at_ = Instant::max();
  Instant last_at_ = Instant::min();
  Duration longest_window_{};
  size_t guessed_ = 0;
  // As "namespace/pod".
  std::set<std::string> unmatched_pods_;
  std::set<std::string> unexplained_pods_;
  std::string kills_failure_;
};

}  // namespace na::scan
