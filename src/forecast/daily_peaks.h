#pragma once

#include "history/series.h"

namespace na::forecast {

/// What memory needs, judged from its peaks over days. Running short of memory is a kill and not a
/// slowdown, so no short forecast is trusted to lower this.
class DailyPeaks {
 public:
  /// The least margin above a peak or a forecast.
  static constexpr double kLeastMargin = 0.04;
  /// The most that a request is kept above recent usage.
  static constexpr float kMostAboveRecent = 1.15F;
  /// The margins are chosen to keep the share of days with any usage above the request below this.
  static constexpr double kAimedDaysShort = 0.05;

  /// Call after each step. Half hours that began before `since` are left out.
  void advance(const history::Series& series, Instant since = {});

  /// The peak of the last eight days, so that a weekly job is not forgotten between its runs.
  double peak() const { return peak_; }
  /// With a margin that is small where the highest peaks are alike, however far they stand above
  /// the rest: a flat series, or a peak that keeps recurring.
  double need() const { return need_; }
  /// The factor that recent usage calls for. A climb often comes before a record, and the more so
  /// in a series that has jumped before.
  double above_recent() const { return above_recent_; }

  void archive(Archive& archive);

 private:
  std::int64_t slot_ = 0;
  history::Code today_ = history::kNoCode;
  float above_recent_ = kMostAboveRecent;
  double peak_ = 0;
  double need_ = 0;
};

}  // namespace na::forecast
