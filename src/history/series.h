#pragma once

#include <array>
#include <cstdint>

#include "base/time.h"
#include "history/recent_peak.h"
#include "history/slots.h"
#include "model/resource.h"

namespace na {
class Archive;
}  // namespace na

namespace na::history {

/// The usage of one resource over 14 days, in under 2 KB. Samples are gathered into steps: their
/// mean for CPU, their maximum for memory. The last few steps are exact, and older ones survive as
/// the maxima of 5-minute slots for two days and of 30-minute slots for the rest.
class Series {
 public:
  static constexpr int kExactSteps = 32;

  /// A signal that is no usage is averaged as CPU is.
  explicit Series(model::Resource resource) : resource_(resource) {}

  /// Returns whether this sample completed a step of length `step`. The first sample always does,
  /// and so does each from a source that is no finer than `step`. Times must increase.
  bool add(Instant at, double usage, Duration step);

  /// Takes the time up to `until` to have had the half-hour peaks of a week before.
  void repeat_last_week(Instant until);

  /// How many replicas the latest sample stands for.
  int replicas() const { return replicas_; }
  void set_replicas(int count) { replicas_ = count; }

  std::int64_t samples() const { return samples_; }
  Instant latest_at() const { return latest_at_; }
  double recent_peak() const { return recent_peak_.value(); }
  /// The time that samples cover, without the gaps.
  Duration covered() const { return covered_; }
  /// As much of that as is still in the history. If the last eight days hold less than a day, only
  /// that counts: older peaks have too little weight to justify a cut.
  Duration retained() const;

  std::int64_t steps() const { return steps_; }
  /// When the last step ended.
  Instant now() const { return step_ended_at_; }
  /// The length that steps really have: the source's spacing, where that is the coarser.
  Duration step() const { return step_; }
  /// Age 0 is the last step. Before its first step, the series is taken to have had that value.
  double ago(int age) const;
  /// What usage has stayed at or above for three steps: a level, not a spike.
  double sustained() const { return std::min({ago(0), ago(1), ago(2)}); }

  const FineSlots& fine() const { return fine_; }
  const CoarseSlots& coarse() const { return coarse_; }
  /// The peak of all 14 days.
  Code record() const { return record_; }
  /// No less than the usage that made `code`, and exact when that is the recent peak.
  double upper_value(Code code) const;

  void archive(Archive& archive);

 private:
  void end_step(Instant at, Duration step);
  void count_slots();

  model::Resource resource_;
  int replicas_ = 1;
  std::int64_t samples_ = 0;
  Instant latest_at_ = Instant::min();
  RecentPeak recent_peak_;
  Duration covered_{};

  double open_total_ = 0;
  int open_samples_ = 0;
  std::int64_t steps_ = 0;
  Instant step_ended_at_;
  Duration step_{};
  std::array<Duration, 3> step_lengths_{};
  std::array<float, kExactSteps> exact_{};

  FineSlots fine_;
  CoarseSlots coarse_;
  Code record_ = kNoCode;
  // Coarse slots that have a value, apart from the newest.
  std::int16_t filled_slots_ = 0;
  std::int16_t filled_slots_of_eight_days_ = 0;
};

}  // namespace na::history
