#include "forecast/daily_peaks.h"

#include <algorithm>
#include <cmath>

namespace na::forecast {
namespace {

using history::CoarseSlots;
using history::Code;

constexpr std::int64_t kDays = 14;
constexpr std::int64_t kCoveredDays = 8;
constexpr double kHalfLifeDays = 7;
constexpr double kMarginPerSpread = 2;
/// Slots this close are one peak, wherever the edge of a day falls.
constexpr std::int64_t kSameEvent = CoarseSlots::kPerDay / 4;
/// The most that `with_margin` can make of a peak.
constexpr double kWidestMargin = 2 + DailyPeaks::kLeastMargin;

/// The median half-hour peak of one day, or 0 if it is all gap.
double typical_on(const CoarseSlots& slots, std::int64_t day) {
  std::array<Code, CoarseSlots::kPerDay> seen{};
  auto* end = seen.begin();
  for (std::int64_t i = 0; i < CoarseSlots::kPerDay; ++i) {
    if (const Code code = slots.ago(day * CoarseSlots::kPerDay + i); code != history::kNoCode)
      *end++ = code;
  }
  auto* middle = seen.begin() + (end - seen.begin()) / 2;
  std::nth_element(seen.begin(), middle, end);
  return history::decode(*middle);
}

/// A peak that stood far above its day will vary more next time, by at most as much again.
double with_margin(double peak, double typical) {
  const double spread = kMarginPerSpread * std::log(std::max(peak / typical, 1.0));
  return peak * (1 + DailyPeaks::kLeastMargin + spread / (1 + spread));
}

/// The highest half hour of a stretch of time, and what it calls for by now.
struct Peak {
  double need = 0;
  std::int64_t age = -CoarseSlots::kPerDay;  ///< In slots.
};

double need_from(const CoarseSlots& slots) {
  std::array<double, kDays + 2> typical{};  // With an empty day at each end.
  for (std::int64_t day = 0; day < kDays; ++day) typical.at(day + 1) = typical_on(slots, day);
  const double today = typical[1];

  const auto highest_apart_from = [&](const Peak& other) {
    Peak highest;
    for (std::int64_t day = 0; day < kDays; ++day) {
      std::pair<Code, std::int64_t> top{history::kNoCode, 0};
      for (std::int64_t age = day * CoarseSlots::kPerDay; age < (day + 1) * CoarseSlots::kPerDay;
           ++age) {
        if (std::abs(age - other.age) > kSameEvent) top = std::max(top, {slots.ago(age), age});
      }
      const double peak = history::decode(top.first);
      if (peak == 0) continue;
      // The neighbouring days count too, or a level shift would pass for a spike.
      const double need =
          with_margin(peak, std::max({typical.at(day), typical.at(day + 1), typical.at(day + 2)}));
      const double faded =
          today + (need - today) * std::exp2(static_cast<double>(-day) / kHalfLifeDays);
      if (faded > highest.need) highest = {faded, top.second};
    }
    return highest;
  };
  const Peak highest = highest_apart_from({});
  const Peak second = highest_apart_from(highest);
  // A freak peak weighs half as much as one that came twice.
  return second.need > 0 ? std::sqrt(highest.need * second.need) : highest.need;
}

}  // namespace

void DailyPeaks::advance(const history::Series& series) {
  const CoarseSlots& slots = series.coarse();
  if (slots.newest() == slot_ && slots.ago(0) <= today_) return;
  slot_ = slots.newest();
  today_ = slots.peak_ago(0, CoarseSlots::kPerDay);
  peak_ = series.upper_value(slots.peak_ago(0, kCoveredDays * CoarseSlots::kPerDay));
  // Days are counted back from now, so their medians shift as time passes. Only new usage may
  // raise the need.
  const double most = std::max(need_, history::decode(slots.peak_ago(0, 2)) * kWidestMargin);
  need_ = std::max(std::min(need_from(slots), most), peak_ * (1 + kLeastMargin));
}

}  // namespace na::forecast
