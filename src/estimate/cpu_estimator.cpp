#include "estimate/cpu_estimator.h"

#include "base/archive.h"
#include "estimate/early_checkpoint_fields.h"

namespace na::estimate {

void CpuEstimator::replace_forecaster(std::unique_ptr<forecast::Forecaster> forecaster,
                                      const model::Settings& settings) {
  Estimator::replace_forecaster(std::move(forecaster), settings);
  calibrator_ = {};
}

bool CpuEstimator::learned_margin(const model::Settings& settings) const {
  return !settings.headroom_percent && calibrator_.calibrated();
}

std::optional<double> CpuEstimator::observed_risk() const {
  return observed_risk_.count() > 0 ? std::optional(observed_risk_.value()) : std::nullopt;
}

void CpuEstimator::on_step_end(const model::Settings& settings) {
  RunningMean for_calibration;
  RunningMean for_report;
  for (const auto& [pod, replica] : replicas()) {
    if (const auto outcome = replica.outcome()) {
      for_calibration.add(outcome->for_calibration ? 1 : 0, 0);
      for_report.add(outcome->for_report ? 1 : 0, 0);
    }
  }
  if (for_report.count() == 0 || !can_forecast()) return;
  observed_risk_.add(for_report.value(), series().step(), 7 * kDay);
  // Under a fixed headroom, outcomes say nothing about the learned margin.
  if (settings.headroom_percent) return;
  calibrator_.advance(series(), forecast_peak(), for_calibration.value(),
                      settings.risk_percent / 100);
}

Estimator::Need CpuEstimator::typical_need(const model::Settings& settings) const {
  const double peak = forecast_peak();
  return {learned_margin(settings) ? calibrator_.with_margin(series(), peak)
                                   : peak * headroom(settings),
          peak, model::Reason::kForecast};
}

void CpuEstimator::complete(UsageEstimate& estimate, const ReplicaStats& replica,
                            const model::Settings& settings) const {
  if (const double typical = typical_need(settings).amount; estimate.learned_margin && typical > 0)
    estimate.slack = calibrator_.slack() * estimate.need / typical;
  // Until a day has been seen nothing is known of cycles, so whatever is recent may be what lasts.
  const double recent = series().retained() < kDay ? replica.load().recent_peak() : 0;
  const double peak = std::max(lasting_peak(), recent);
  estimate.lasting = estimate.lasting_of_busiest = {peak * headroom(settings), peak};
  estimate.start_seen = replica.load().samples() >= forecast::kFewestSamples;
}

void CpuEstimator::archive_own(Archive& archive) { archive(calibrator_, observed_risk_); }

void CpuEstimator::take_own(const EarlyCheckpointFields& fields) {
  calibrator_ = fields.calibrator;
  observed_risk_ = fields.observed_risk;
}

}  // namespace na::estimate
