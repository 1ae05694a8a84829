#pragma once

#include "estimate/days_short.h"
#include "estimate/estimator.h"
#include "estimate/file_cache.h"
#include "estimate/releases.h"
#include "forecast/daily_peaks.h"
#include "forecast/start_up.h"

namespace na::estimate {

/// Running short of memory is a kill, so the request covers the peaks of eight days: the typical
/// replica's, each replica's own, those of starts, and those of pods that have gone.
class MemoryEstimator final : public Estimator {
 public:
  explicit MemoryEstimator(std::unique_ptr<forecast::Forecaster> forecaster)
      : Estimator(model::Resource::kMemory, std::move(forecaster)) {}

  void see_container(const ContainerState& state) override;

  /// Of eight days.
  double observed_peak() const override;
  bool learned_margin(const model::Settings& settings) const override;
  MemorySummary memory_summary() const override;
  Instant counts_from() const override;

 protected:
  void on_new_time(Instant at) override;
  void on_sample(const Sample& sample, ReplicaStats& replica, bool alone, Instant at) override;
  void on_time_passing(Instant to) override;
  void on_replica_gone(const ReplicaStats& replica) override;
  void on_step_end(const model::Settings& settings) override;
  void on_replicas_changed() override;
  Need typical_need(const model::Settings& settings) const override;
  double learned_cover(double recent_peak) const override;
  Need own_need(const ReplicaStats& replica, const model::Settings& settings) const override;
  void complete(UsageEstimate& estimate, const ReplicaStats& replica,
                const model::Settings& settings) const override;
  void archive_own(Archive& archive) override;
  void take_own(const EarlyCheckpointFields& fields) override;

 private:
  double least_margin(const model::Settings& settings) const;
  double own_peak(const ReplicaStats& replica) const;
  Lasting lasting(double level, const ReplicaStats& replica, const model::Settings& settings) const;
  Levels levels_of(const ReplicaStats& replica, double weeks_peak, bool is_new) const;
  void set_earlier_releases_aside(UsageEstimate& estimate, const ReplicaStats& replica,
                                  const model::Settings& settings) const;

  forecast::DailyPeaks peaks_;
  forecast::StartUp start_up_;
  float inherited_peak_ = 0;        ///< See UsageEstimate::inherited_peak.
  history::HeldPeak of_gone_pods_;  ///< As of the series' latest sample.
  bool counts_days_ = false;
  DaysShort days_short_;
  float leak_per_day_ = 0;
  Releases releases_;
  std::unique_ptr<FileCache> file_cache_;  ///< Null if no sample has had a split.
};

}  // namespace na::estimate
