#pragma once

#include "estimate/estimator.h"
#include "forecast/daily_peaks.h"
#include "forecast/start_up.h"

namespace na::estimate {

/// Running short of memory is a kill, so the request covers the peaks of eight days: the typical
/// replica's, each replica's own, those of starts, and those of pods that have gone.
class MemoryEstimator final : public Estimator {
 public:
  explicit MemoryEstimator(std::unique_ptr<forecast::Forecaster> forecaster)
      : Estimator(model::Resource::kMemory, std::move(forecaster)) {}

  /// Of eight days.
  double observed_peak() const override { return std::max(series().recent_peak(), peaks_.peak()); }
  bool learned_margin(const model::Settings& settings) const override;

 protected:
  void on_sample(const Sample& sample, ReplicaStats& replica, bool alone, Instant at) override;
  void on_time_passing(Instant to) override;
  void on_replica_gone(const ReplicaStats& replica) override;
  void on_step_end(const model::Settings& /*settings*/) override { peaks_.advance(series()); }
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

  forecast::DailyPeaks peaks_;
  forecast::StartUp start_up_;
  float inherited_peak_ = 0;        ///< See UsageEstimate::inherited_peak.
  history::HeldPeak of_gone_pods_;  ///< As of the series' latest sample.
};

}  // namespace na::estimate
