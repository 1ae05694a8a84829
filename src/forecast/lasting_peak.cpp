#include "forecast/lasting_peak.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace na::forecast {
namespace {

/// The half-hour peak that is exceeded in a share `risk` of the half hours.
history::Code usual_peak(const history::CoarseSlots& slots, std::int64_t days, double risk) {
  std::vector<history::Code> peaks;
  for (std::int64_t age = 1; age <= days * history::CoarseSlots::kPerDay; ++age) {
    if (slots.ago(age) != history::kNoCode) peaks.push_back(slots.ago(age));
  }
  if (peaks.empty()) return history::kNoCode;
  const auto rank =
      peaks.begin() + std::llround(std::floor(risk * static_cast<double>(peaks.size())));
  std::ranges::nth_element(peaks, rank, std::greater());
  return *rank;
}

}  // namespace

void LastingPeak::add(double busiest) {
  step_low_ = std::min(step_low_, static_cast<float>(busiest));
  step_high_ = std::max(step_high_, static_cast<float>(busiest));
}

void LastingPeak::advance(const history::Series& series, double risk) {
  const std::int64_t day = series.now().time_since_epoch() / kDay;
  for (auto passed = std::max(day_, day - std::ssize(by_day_)) + 1; passed <= day; ++passed) {
    by_day_.at(passed % by_day_.size()) = 0;
  }
  day_ = day;

  const bool is_cpu = resource_ == model::Resource::kCpu;
  recent_lows_.at(series.steps() % recent_lows_.size()) = step_low_;
  float& today = by_day_.at(day % by_day_.size());
  today = std::max(today, is_cpu ? std::ranges::min(recent_lows_) : step_high_);
  step_low_ = kUnset;
  step_high_ = 0;

  if (!is_cpu || slot_ == series.coarse().newest()) return;
  slot_ = series.coarse().newest();
  usual_ = usual_peak(series.coarse(), kDays, risk);
}

void LastingPeak::repeat_last_week(Instant until) {
  const auto of = [&](std::int64_t day) -> float& { return by_day_.at(day % by_day_.size()); };
  if (day_ < 7) return;
  of(day_) = std::max(of(day_), of(day_ - 7));
  for (; day_ < until.time_since_epoch() / kDay; ++day_) of(day_ + 1) = of(day_ + 1 - 7);
}

std::vector<double> LastingPeak::by_day() const {
  std::vector<double> peaks;
  for (size_t later = 1; later <= by_day_.size(); ++later) {
    if (const float peak = by_day_.at((day_ + later) % by_day_.size()); peak > 0)
      peaks.push_back(peak);
  }
  return peaks;
}

double LastingPeak::value() const {
  const double held = std::ranges::max(by_day_);
  // A code is a rounded figure, so the exact one is better where they agree.
  return usual_ > history::encode(held) ? history::decode(usual_) : held;
}

}  // namespace na::forecast
