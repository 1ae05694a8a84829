#include "forecast/calibrator.h"

#include <algorithm>
#include <cmath>

namespace na::forecast {
namespace {

constexpr std::int64_t kWarmUpSteps = 100;
constexpr Duration kWarmUpTime = 30min;
/// Aiming just under the promise keeps chance from breaking it half of the time.
constexpr double kAim = 0.95;

// What an excess adds to the margin: more where forecasts are rough, or the margin is already wide.
constexpr double kGain = 0.003;
constexpr double kGainPerError = 0.03;
constexpr double kGainPerMargin = 0.08;
constexpr double kErrorWeight = 0.003;
// The first steps count for more, to forget the initial margin within a few hundred of them.
constexpr double kEarlyBoost = 8;
constexpr double kEarlySteps = 300;

constexpr double kLeastMargin = 0.01;
constexpr double kMostMargin = 20;
/// Margin beyond the 14-day record buys next to nothing.
constexpr double kMostMarginAboveRecord = 1.1;

}  // namespace

void Calibrator::advance(const history::Series& series, double forecast, double exceeded,
                         double risk) {
  const double usage = series.ago(0);
  const double larger = std::max(usage, forecast);
  error_.add(larger > 0 ? std::abs(usage - forecast) / larger : 0, kErrorWeight);
  usual_forecast_.add(forecast, series.step(), 6h);
  slack_.add(std::max(with_margin(series, forecast) - usage, 0.0), series.step(), kDay);
  if (error_.count() <= kWarmUpSteps || error_.count() * series.step() <= kWarmUpTime) return;

  const double age = static_cast<double>(++learned_steps_) / kEarlySteps;
  const double gain =
      (kGain + kGainPerError * error_.value() + kGainPerMargin * std::max(margin_, 0.0)) *
      (1 + kEarlyBoost / (1 + age * age));
  margin_ = std::clamp(margin_ + gain * (exceeded - kAim * risk), least_margin(risk), kMostMargin);
}

/// Stops the margin from running down on a quiet series. Only a risk above 1% may take it below the
/// forecast, and only as far as the forecast is rough.
double Calibrator::least_margin(double risk) const {
  return std::max(kLeastMargin - 0.5 * error_.value() * std::log(std::max(risk / 0.01, 1.0)), -0.5);
}

double Calibrator::with_margin(const history::Series& series, double forecast) const {
  const double level = std::max(forecast, series.sustained());
  // Half of the margin follows the usual level: surprises do not shrink in a lull or grow in a
  // burst.
  const double wanted =
      level + margin_ * (margin_ > 0 ? (level + usual_forecast_.value()) / 2 : level);
  const double ceiling = std::max(level, kMostMarginAboveRecord * history::decode(series.record()));
  return std::max(std::min(wanted, ceiling), series.sustained());
}

}  // namespace na::forecast
