#pragma once

#include <optional>
#include <vector>

#include "history/slots.h"
#include "model/settings.h"

namespace na::estimate {

/// The one request that would have served a whole history, before any rule or bound.
struct FixedNeed {
  float need = 0;
  float peak = 0;
  /// How often the need of the earlier days alone was exceeded on the later ones: a share of
  /// samples for CPU, and of days for memory.
  float risk = 0;
  std::int16_t days = 0;

  /// The later half.
  int tested_days() const { return days / 2; }
};

/// A memory request that cannot follow a climb stays this far above the peak.
inline constexpr double kLastingMargin = 1.15;

/// Samples of one resource of one container, from any of its pods, in days that end at `until`.
class UsageByDay {
 public:
  UsageByDay(model::Resource resource, Instant until) : resource_(resource), until_(until) {}

  void add(Instant at, history::Code usage);

  /// Nothing with under two days, as there is then no day to test it on.
  std::optional<FixedNeed> fixed_need(const model::Settings& settings) const;
  /// As FixedNeed::risk, for any request. Call it only if there is a `fixed_need`.
  double risk_of(double request) const;

 private:
  struct Day {
    std::vector<history::Code> samples;  ///< For memory, only the highest.
    Instant first_at = Instant::max();
  };
  using Days = std::vector<const Day*>;

  /// Oldest first, without the empty ones.
  Days days() const;
  /// The oldest counts only if it is whole.
  size_t whole_days(const Days& days) const;
  double need_of(const Days& days, const model::Settings& settings) const;

  model::Resource resource_;
  Instant until_;
  std::vector<Day> by_age_;
};

}  // namespace na::estimate
