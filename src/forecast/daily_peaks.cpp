#include "forecast/daily_peaks.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace na::forecast {
namespace {

using history::CoarseSlots;
using history::Code;

constexpr std::int64_t kSlots = 14L * CoarseSlots::kPerDay;
constexpr std::int64_t kCoveredSlots = 8L * CoarseSlots::kPerDay;
/// Of what a peak that is older than that has above the later ones.
constexpr double kHalfLifeDays = 2;

/// Slots this close are one peak.
constexpr std::int64_t kSameEvent = 2h / CoarseSlots::kWidth;
constexpr int kPeaksCompared = 9;
/// If this many of the highest are alike, it does not matter how far below them the rest are.
constexpr int kPeaksThatRecur = 3;
constexpr double kDoubtOfFewPeaks = 2;

// What the margin grows by, for each unit of the logarithms below.
constexpr double kMarginPerSpacing = 1;
constexpr double kMarginPerJump = 0.05;
constexpr double kAboveRecentPerJump = 0.3;
constexpr double kWidestMargin = 0.2;

/// The largest rise from one half hour to the next, as a logarithm. `by_age` is newest first.
double largest_jump(std::span<const Code> by_age) {
  int largest = 0;
  for (size_t age = 1; age < by_age.size(); ++age) {
    if (by_age[age] > history::kZeroCode)
      largest = std::max(largest, by_age[age - 1] - by_age[age]);
  }
  return largest / history::kCodesPerLog;
}

/// How far the highest peaks stand above the next one on average, as a logarithm. That is Hill's
/// estimate of how far a new record will stand above the old. It erases the peaks that it uses.
double spacing_of_peaks(std::span<Code> by_age) {
  double sum = 0;
  double spacing = 0;
  double of_recurring = INFINITY;
  for (int higher = 0; higher < kPeaksCompared; ++higher) {
    const auto top = std::ranges::max_element(by_age);
    if (*top <= history::kZeroCode) break;
    if (higher > 0) spacing = (sum / higher - *top) / history::kCodesPerLog;
    if (higher + 1 == kPeaksThatRecur) of_recurring = kDoubtOfFewPeaks * spacing;
    sum += *top;
    std::fill(top - std::min(kSameEvent, top - by_age.begin()),
              top + std::min(kSameEvent + 1, by_age.end() - top), history::kNoCode);
  }
  return std::min(spacing, of_recurring);
}

/// The peak that is still covered, or an older and higher one as far as that has not faded.
double with_older_peaks(double peak, std::span<const Code> by_age) {
  const auto top = std::ranges::max_element(by_age);
  const double days_over =
      static_cast<double>(top - by_age.begin() - kCoveredSlots) / CoarseSlots::kPerDay;
  if (days_over < 0) return peak;
  return peak + std::max(history::decode(*top) - peak, 0.0) * std::exp2(-days_over / kHalfLifeDays);
}

}  // namespace

void DailyPeaks::advance(const history::Series& series, Instant since) {
  const CoarseSlots& slots = series.coarse();
  if (slots.newest() == slot_ && slots.ago(0) <= today_) return;
  slot_ = slots.newest();
  today_ = slots.peak_ago(0, CoarseSlots::kPerDay);
  const std::int64_t count =
      std::clamp<std::int64_t>(slot_ - since.time_since_epoch() / CoarseSlots::kWidth, 1, kSlots);
  std::array<Code, kSlots> codes{};
  const std::span by_age = std::span(codes).first(count);
  for (std::int64_t age = 0; age < count; ++age) by_age[age] = slots.ago(age);

  peak_ = series.upper_value(slots.peak_ago(0, std::min(count, kCoveredSlots)));
  const double covered = with_older_peaks(peak_, by_age);
  const double jump = largest_jump(by_age);
  const double margin =
      kLeastMargin + kMarginPerJump * jump + kMarginPerSpacing * spacing_of_peaks(by_age);
  // The margin also widens as a peak's recurrences age out, but only new usage is a reason to grow.
  const double most =
      need_ > 0 ? std::max(need_, series.upper_value(today_) * (1 + kWidestMargin)) : INFINITY;
  need_ = std::min(covered * (1 + std::min(margin, kWidestMargin)), most);
  above_recent_ =
      std::min(static_cast<float>(1 + kLeastMargin + kAboveRecentPerJump * jump), kMostAboveRecent);
}

}  // namespace na::forecast
