#pragma once

#include <array>

#include "history/series.h"

namespace na::estimate {

/// The peak of each half hour of the last week, newest first.
struct WeekOfPeaks {
  static constexpr int kPerDay = history::CoarseSlots::kPerDay;
  static constexpr int kSlots = 7 * kPerDay;
  static constexpr Duration kWidth = history::CoarseSlots::kWidth;

  std::array<float, kSlots> by_age{};
  /// The sum of the highest peaks of the series that were added; 0 if there were none.
  float highest = 0;
  Duration retained{};  ///< Of the longest of them.

  /// Adds a series to the sum. A half hour without samples is taken to be like the same one of the
  /// nearest day that has some, or else like the highest. So is one before `from`.
  void add(const history::Series& series, Instant now, Instant from = {});
};

}  // namespace na::estimate
