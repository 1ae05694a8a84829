#include "estimate/cpu_estimator.h"

#include <algorithm>

#include "base/archive.h"
#include "estimate/early_checkpoint_fields.h"
#include "estimate/week_of_peaks.h"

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

void CpuEstimator::summarise_week() {
  constexpr double kUsualShare = 0.7;
  weeks_peak_ = std::max(weeks_peak_, static_cast<float>(series().ago(0)));
  const auto slot = static_cast<std::uint32_t>(series().coarse().newest());
  if (std::exchange(summarised_slot_, slot) == slot) return;
  WeekOfPeaks week;
  week.add(series(), series().now());
  auto* const usual = week.by_age.begin() + std::lround(kUsualShare * (WeekOfPeaks::kSlots - 1));
  std::ranges::nth_element(week.by_age, usual);
  usual_peak_ = *usual;
  weeks_peak_ = week.highest;
}

/// A replica's load of the moment says little about its peaks: at night a leader is as idle as its
/// standbys. So it counts for less than the typical one only once it has been through their peaks.
Levels CpuEstimator::levels_of(const ReplicaStats& replica) const {
  const history::ReplicaLoad& load = replica.load();
  const auto forecast =
      static_cast<float>(load.scale(std::max(forecast_peak(), series().sustained())));
  const double own = load.held_peak().value();
  if (weeks_peak_ == 0) return {forecast, 0, static_cast<float>(own)};
  const bool seen_peaks = load.observed() + 1h >= std::min(series().retained(), 7 * kDay);
  const double ratio =
      std::max({load.scale(weeks_peak_) / weeks_peak_,
                own / std::max<double>(history::decode(series().record()), weeks_peak_),
                seen_peaks ? std::min(own / weeks_peak_, 1.0) : 1.0});
  return {forecast, static_cast<float>(usual_peak_ * ratio),
          static_cast<float>(weeks_peak_ * ratio)};
}

void CpuEstimator::on_step_end(const model::Settings& settings) {
  summarise_week();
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
  estimate.levels = levels_of(replica);
}

void CpuEstimator::archive_own(Archive& archive) {
  archive(calibrator_, observed_risk_);
  if (archive.is_reading() && archive.sound()) summarise_week();
}

void CpuEstimator::take_own(const EarlyCheckpointFields& fields) {
  calibrator_ = fields.calibrator;
  observed_risk_ = fields.observed_risk;
  summarise_week();
}

}  // namespace na::estimate
