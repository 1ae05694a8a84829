// What a checkpoint holds of each forecaster. A change here is a new format: see
// engine/checkpoint.h.

#include "base/archive.h"
#include "forecast/calibrator.h"
#include "forecast/daily_peaks.h"
#include "forecast/histogram.h"
#include "forecast/lasting_peak.h"
#include "forecast/neural.h"

namespace na::forecast {

void Trend::archive(Archive& archive) {
  archive(day_mean_, level_, slow_level_, volatility_, idle_code_, last_);
}

void Builtin::archive_own(Archive& archive) { archive(trend_, slot_, ramp_); }

void Builtin::archive(Archive& archive) {
  archive_own(archive);
  std::string scores;
  archive(scores);
}

void Neural::archive(Archive& archive) {
  builtin_.archive_own(archive);
  archive.optional_part(
      [&](Archive& scores) { scores(builtin_peak_, builtin_loss_, neural_loss_, roughness_); });
}

void DecayingHistogram::archive(Archive& archive) {
  archive(weights_, total_, reference_, window_end_, window_peak_);
  archive.require(window_peak_.value_or(0) >= 0);
}

void Calibrator::archive(Archive& archive) {
  archive(margin_, error_, usual_forecast_, slack_, learned_steps_);
}

void DailyPeaks::archive(Archive& archive) {
  archive(slot_, today_, peak_, need_);
  if (archive.has_version(4)) archive(above_recent_);
}

void LastingPeak::archive(Archive& archive) {
  archive(step_low_, step_high_, recent_lows_, by_day_, day_, slot_, usual_);
}

}  // namespace na::forecast
