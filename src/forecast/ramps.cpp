#include "forecast/ramps.h"

#include <functional>

namespace na::forecast {
namespace {

using history::CoarseSlots;
using history::Code;

constexpr double kRampRatio = 2;
/// Clocks change by an hour, and we know no time zone.
constexpr std::int64_t kClockSlack = 1h / CoarseSlots::kWidth;

/// Where usage settled, if it at least doubled across the slot at `age` and stayed up for three
/// more.
Code ramp_at(const CoarseSlots& slots, std::int64_t age) {
  const auto held = [&](int from) {
    return std::min(slots.ago(age - from), slots.ago(age - from - 1));
  };
  const double before = slots.peak_ago(age + 1, 3);
  if (std::min(held(1), held(2)) <= before + history::codes_in(kRampRatio)) return history::kNoCode;
  return std::max({held(1), held(2), held(3)});
}

std::int64_t slots_ahead(Duration horizon) {
  return kClockSlack + (std::min(horizon, kDay) - 1ms) / CoarseSlots::kWidth;
}

}  // namespace

Code due_ramp(const CoarseSlots& slots, Duration horizon) {
  const std::int64_t ahead = slots_ahead(horizon);
  const auto ramp_on = [&](std::int64_t days_ago) {
    Code level = history::kNoCode;
    for (std::int64_t offset = -kClockSlack; offset <= ahead; ++offset) {
      level = std::max(level, ramp_at(slots, days_ago * CoarseSlots::kPerDay - offset));
    }
    return level;
  };
  std::array<Code, 7> ramps{};
  std::array<Code, 7> peaks{};
  for (std::int64_t day = 0; day < 7; ++day) {
    ramps.at(day) = ramp_on(day + 1);
    peaks.at(day) = slots.peak_ago(day * CoarseSlots::kPerDay, CoarseSlots::kPerDay);
  }
  const Code yesterday = ramps.front();
  const Code last_week = ramps.back();
  const Code two_weeks_ago = ramp_on(14);
  std::ranges::sort(ramps, std::greater());
  std::ranges::sort(peaks, std::greater());

  // Once is chance, so each needs a second witness.
  const Code on_two_days = std::min(std::max(yesterday, two_weeks_ago), ramps[1]);
  const Code to_a_usual_level = std::min(last_week, peaks[2]);
  const Code in_both_weeks = std::min(last_week, two_weeks_ago);
  return std::max({on_two_days, to_a_usual_level, in_both_weeks});
}

Instant ramp_time(const CoarseSlots& slots, Duration horizon) {
  for (const std::int64_t days_ago : {1, 2, 3, 4, 5, 6, 7, 14}) {
    for (std::int64_t offset = -kClockSlack; offset <= slots_ahead(horizon); ++offset) {
      if (ramp_at(slots, days_ago * CoarseSlots::kPerDay - offset) != history::kNoCode)
        return Instant((slots.newest() + offset) * CoarseSlots::kWidth);
    }
  }
  return Instant(slots.newest() * CoarseSlots::kWidth);
}

}  // namespace na::forecast
