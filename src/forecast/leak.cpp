#include "forecast/leak.h"

#include <algorithm>

namespace na::forecast {
namespace {

constexpr int kParts = 6;
constexpr Duration kShortestClimb = 1h;
constexpr double kLeastClimb = 1.1;
/// Each part must rise by this much of the mean. A cache that fills up does not.
constexpr double kLeastShareOfRise = 0.4;

/// The rise in a day between these times, if it is steady.
double steady_rise(const history::Series& series, Instant from, Instant to, double least_climb) {
  const bool is_recent = series.now() - from < 2 * kDay;
  const Duration part = (to - from) / kParts;
  std::array<double, kParts> peaks{};
  for (int i = 0; i < kParts; ++i) {
    const Instant start = from + i * part;
    peaks.at(i) = history::decode(is_recent ? series.fine().peak(start, start + part)
                                            : series.coarse().peak(start, start + part));
  }
  if (peaks.front() == 0 || peaks.back() <= peaks.front() * least_climb) return 0;
  const double mean = (peaks.back() - peaks.front()) / (kParts - 1);
  const auto stalls = [&](double a, double b) { return b - a < kLeastShareOfRise * mean; };
  return std::ranges::adjacent_find(peaks, stalls) == peaks.end()
             ? mean * seconds(kDay) / seconds(part)
             : 0;
}

}  // namespace

double leak_per_day(const history::Series& series, Instant started_at) {
  constexpr Duration kSlot = history::FineSlots::kWidth;
  const Instant now = series.now();
  // The slot of the start has the end of the run before.
  const Instant from = std::max(started_at + kSlot, now - series.retained());
  if (now - from < kShortestClimb) return 0;
  const double rise = steady_rise(series, from, now, kLeastClimb);
  if (rise == 0 || now - from >= kDay) return rise;

  // The run before may have been a little shorter than this one is by now.
  const Instant end = started_at - kSlot;
  const bool fell = series.fine().peak(end, end) > series.fine().peak(from, from);
  return fell && steady_rise(series, end - (now - from) * 3 / 4, end, 1) > rise / 2 ? rise : 0;
}

}  // namespace na::forecast
