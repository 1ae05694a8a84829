#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "estimate/replica_map.h"
#include "estimate/usage_estimate.h"
#include "forecast/calibrator.h"
#include "forecast/daily_peaks.h"
#include "forecast/forecaster.h"
#include "forecast/lasting_peak.h"
#include "forecast/start_up.h"
#include "history/series.h"
#include "model/settings.h"

namespace na::estimate {

struct Sample {
  std::string_view pod;
  double usage = 0;
  std::optional<model::Size> in_force;
  std::optional<Instant> started_at;  ///< Of the container, where that is known.
};

/// A pod that exists now.
struct LivePod {
  std::uint64_t pod = 0;  ///< The `stable_hash` of its name.
  std::optional<Instant> resized_at;
};

/// Learns one resource of one container across a workload's replicas.
class Estimator {
 public:
  Estimator(model::Resource resource, std::unique_ptr<forecast::Forecaster> forecaster);

  /// History is kept, but what was learned of the old forecaster's errors is not.
  void replace_forecaster(std::unique_ptr<forecast::Forecaster> forecaster,
                          const model::Settings& settings);

  /// One sample for each replica that has one; reorders them. A time already seen is ignored.
  void observe(Instant at, std::span<Sample> samples, const model::Settings& settings);

  /// `pods` are in order of hash. The replicas of others are forgotten, unless their names
  /// `return`.
  void sync_live_pods(std::span<const LivePod> pods, bool names_return, Instant took_over_at);

  void shift_clock(Duration jump);

  /// Takes up a model's answer that has come since the last step.
  void revise(const model::Settings& settings);

  /// Nothing if there are too few samples, or this pod has none since `fresh_since`.
  std::optional<UsageEstimate> estimate(std::string_view pod, const model::Settings& settings,
                                        Instant fresh_since) const;

  /// The peak of the last day, as far as it is known for this pod; 0 if it is not.
  double days_peak(std::string_view pod) const;

  /// Null for a pod without samples.
  ReplicaStats* replica(std::string_view pod);
  const ReplicaStats* replica(std::string_view pod) const;

  const history::Series& series() const { return series_; }
  const forecast::Forecaster& forecaster() const { return *forecaster_; }
  /// The typical replica's forecast peak, once there are enough samples.
  std::optional<double> forecast() const;
  /// The typical replica's peak: of the last three minutes for CPU, and of eight days for memory.
  double observed_peak() const;

  /// Whether the margin comes from the series and not from a fixed headroom.
  bool learned_margin(const model::Settings& settings) const;
  /// The share of CPU steps that were short over about the last week.
  std::optional<double> observed_risk() const;

  /// Keeps the `most_replicas` busiest, and of the rest only a bound on their load.
  void archive(Archive& archive, size_t most_replicas, Instant saved_at);

 private:
  /// An amount with a margin, the peak that it is meant to cover, and where that came from.
  struct Need {
    double amount;
    double peak;
    model::Reason rule;
  };

  void end_step(const model::Settings& settings);
  void judge_step(const model::Settings& settings);
  Need typical_need(const model::Settings& settings) const;
  double cover(double recent_peak, const model::Settings& settings) const;
  Need need_of(const ReplicaStats& replica, const Need& typical,
               const model::Settings& settings) const;

  Need with_start_up(Need need, const model::Settings& settings) const;
  Lasting lasting(double level, const ReplicaStats& replica, const model::Settings& settings) const;
  void note_start(const Sample& sample, bool is_new, Instant at);
  double siblings_need(const Need& typical, const model::Settings& settings) const;
  float load_of_forgotten() const;
  double own_peak(const ReplicaStats& replica) const;
  void find_inherited_peak();
  void forget_replicas(const std::function<bool(const ReplicaMap::Entry&)>& gone);

  model::Resource resource_;
  history::Series series_;
  std::unique_ptr<forecast::Forecaster> forecaster_;
  double forecast_ = 0;
  forecast::Calibrator calibrator_;  ///< For CPU.
  forecast::DailyPeaks peaks_;       ///< For memory.
  forecast::StartUp start_up_;       ///< For memory.
  forecast::LastingPeak lasting_;
  RunningMean observed_risk_;
  ReplicaMap replicas_;
  Instant saved_at_;  ///< When the checkpoint that it comes from was made.
  Duration covered_when_saved_{};
  float forgotten_load_ = 1;  ///< Of the busiest replica that that left out, over the typical.
  float inherited_peak_ = 0;  ///< See UsageEstimate::inherited_peak.
  history::HeldPeak of_gone_pods_;  ///< As of the series' latest sample.
};

}  // namespace na::estimate
