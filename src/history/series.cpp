#include "history/series.h"

#include <algorithm>

#include "base/archive.h"
#include "base/statistics.h"

namespace na::history {

bool Series::add(Instant at, double usage, Duration step) {
  const Duration spacing = samples_++ == 0 ? Duration() : at - latest_at_;
  covered_ += std::min(spacing, std::max<Duration>(2 * step_, 5min));
  latest_at_ = at;
  recent_peak_.add(at, usage);

  ++open_samples_;
  open_total_ =
      resource_ == model::Resource::kCpu ? open_total_ + usage : std::max(open_total_, usage);
  // A step ends with the sample nearest to its end, so jitter does not make it a sample longer.
  if (steps_ > 0 && at - step_ended_at_ + spacing / 2 < step) return false;
  end_step(at, step);
  return true;
}

void Series::end_step(Instant at, Duration step) {
  const double value =
      resource_ == model::Resource::kCpu ? open_total_ / open_samples_ : open_total_;
  open_total_ = 0;
  open_samples_ = 0;

  // The median of three, so that one gap does not pass for a coarse source.
  if (steps_ > 0) step_lengths_.at(steps_ % 3) = at - step_ended_at_;
  step_ = std::max(step, median_of(step_lengths_[0], step_lengths_[1], step_lengths_[2]));
  step_ended_at_ = at;
  exact_.at(steps_++ % kExactSteps) = static_cast<float>(value);

  const std::int64_t slot = coarse_.newest();
  const Code code = encode(value);
  fine_.add(at, code);
  coarse_.add(at, code);
  record_ =
      slot == coarse_.newest() ? std::max(record_, code) : coarse_.peak_ago(0, CoarseSlots::kSize);
  if (slot != coarse_.newest()) count_slots();
}

void Series::repeat_last_week(Instant until) {
  if (steps_ == 0 || until <= latest_at_) return;
  for (Instant at = step_ended_at_; at <= until; at += CoarseSlots::kWidth)
    coarse_.add(at, coarse_.peak(at - 7 * kDay, at - 7 * kDay));
  coarse_.add(until, kNoCode);
  fine_.add(until, kNoCode);
  step_ended_at_ = latest_at_ = until;
  record_ = coarse_.peak_ago(0, CoarseSlots::kSize);
  count_slots();
}

void Series::count_slots() {
  filled_slots_ = filled_slots_of_eight_days_ = 0;
  for (int age = 1; age < CoarseSlots::kSize; ++age) {
    if (coarse_.ago(age) == kNoCode) continue;
    ++filled_slots_;
    if (age < 8 * CoarseSlots::kPerDay) ++filled_slots_of_eight_days_;
  }
}

Duration Series::retained() const {
  const auto time_in = [&](int slots) {
    const Duration open = step_ended_at_.time_since_epoch() % CoarseSlots::kWidth;
    return slots * std::max(CoarseSlots::kWidth, step_) + open + (latest_at_ - step_ended_at_);
  };
  if (steps_ == 0) return 0s;
  const Duration recent = time_in(filled_slots_of_eight_days_);
  return std::min(covered_, recent < kDay ? recent : time_in(filled_slots_));
}

double Series::ago(int age) const {
  return exact_.at(std::max<std::int64_t>(steps_ - 1 - age, 0) % kExactSteps);
}

double Series::upper_value(Code code) const {
  return code == encode(recent_peak()) ? recent_peak() : decode(code + 0.5);
}

void Series::archive(Archive& archive) {
  archive(replicas_, samples_, latest_at_, recent_peak_, covered_, open_total_, open_samples_,
          steps_, step_ended_at_, step_, step_lengths_, exact_, fine_, coarse_, record_);
  const auto newest = [&](const auto& slots) {
    return step_ended_at_.time_since_epoch() / slots.kWidth == slots.newest();
  };
  archive.require(step_ > 0s && step_ended_at_ <= latest_at_ && newest(fine_) && newest(coarse_));
  if (archive.is_reading() && archive.sound()) count_slots();
}

}  // namespace na::history
