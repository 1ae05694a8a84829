#pragma once

#include <algorithm>
#include <array>

#include "history/slots.h"

namespace na::history {

/// A peak that is kept for at least nine days and at most fourteen, in six bytes.
class HeldPeak {
 public:
  /// Its owner keeps the time.
  void advance(Instant from, Instant to) {
    const auto periods = std::clamp<std::int64_t>(
        to.time_since_epoch() / kPeriod - from.time_since_epoch() / kPeriod, 0,
        std::ssize(by_age_));
    std::ranges::rotate(by_age_, by_age_.end() - periods);
    std::fill_n(by_age_.begin(), periods, kNoCode);
  }

  void add(double usage) { by_age_.front() = std::max(by_age_.front(), encode(usage)); }

  /// Both must have been advanced to the same time.
  void merge(const HeldPeak& other) {
    std::ranges::transform(by_age_, other.by_age_, by_age_.begin(), std::ranges::max);
  }

  /// Rounded up; 0 if nothing was added.
  double value() const { return decode(std::ranges::max(by_age_) + 0.5); }

  void archive(auto& archive) { archive(by_age_); }

 private:
  static constexpr Duration kPeriod = 108h;

  std::array<Code, 3> by_age_{};
};

}  // namespace na::history
