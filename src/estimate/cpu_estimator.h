#pragma once

#include "base/statistics.h"
#include "estimate/estimator.h"
#include "forecast/calibrator.h"

namespace na::estimate {

/// Running short of CPU is a slowdown, so the request follows a short forecast, with a margin that
/// is calibrated until usage exceeds it for the chosen share of steps.
class CpuEstimator final : public Estimator {
 public:
  explicit CpuEstimator(std::unique_ptr<forecast::Forecaster> forecaster)
      : Estimator(model::Resource::kCpu, std::move(forecaster)) {}

  void replace_forecaster(std::unique_ptr<forecast::Forecaster> forecaster,
                          const model::Settings& settings) override;
  /// Of the last three minutes.
  double observed_peak() const override { return series().recent_peak(); }
  bool learned_margin(const model::Settings& settings) const override;
  std::optional<double> observed_risk() const override;

 protected:
  void on_sample(const Sample& sample, ReplicaStats& replica, bool /*alone*/,
                 Instant /*at*/) override {
    if (sample.had_to_wait) replica.note_shortage();
  }
  void on_step_end(const model::Settings& settings) override;
  Need typical_need(const model::Settings& settings) const override;
  /// A spike is not chased: it is over by the time that the request has grown.
  double learned_cover(double /*recent_peak*/) const override { return 0; }
  void complete(UsageEstimate& estimate, const ReplicaStats& replica,
                const model::Settings& settings) const override;
  void archive_own(Archive& archive) override;
  void take_own(const EarlyCheckpointFields& fields) override;

 private:
  void summarise_week();
  Levels levels_of(const ReplicaStats& replica) const;

  forecast::Calibrator calibrator_;
  RunningMean observed_risk_;
  // Of the typical replica. They follow from the series, and are not saved.
  float usual_peak_ = 0;
  float weeks_peak_ = 0;
  std::uint32_t summarised_slot_ = 0;
};

}  // namespace na::estimate
