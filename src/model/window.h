#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "base/time.h"
#include "model/resource.h"

namespace na::model {

/// A cron expression, as a CronJob has. Each field is a bit for each value that it matches.
struct Schedule {
  std::uint64_t minutes = 0;
  std::uint64_t hours = 0;
  std::uint64_t days = 0;
  std::uint64_t months = 0;
  std::uint64_t weekdays = 0;
  bool either_day = false;  ///< Both day fields are restricted, and a match of one is enough.
  std::string time_zone;

  /// `time_zone` must exist.
  static Result<Schedule> parse(std::string_view text, std::string time_zone);
  /// Its last time in [from, to].
  std::optional<Instant> latest(Instant from, Instant to) const;
  bool fires_every_week() const;
};

/// What a window asks for, for one resource.
struct WindowSize {
  std::optional<double> extra_percent;  ///< Over the usual peak and its margin.
  Amount min = 0;
};

/// A busy time that is known in advance. Nothing is cut in it.
struct Window {
  /// A rush may outlast its window, so usage is ignored for this much longer.
  static constexpr Duration kIgnoredAfterwards = 30min;
  /// Cuts wait for longer still, until the forecast has seen ordinary usage again.
  static constexpr Duration kHeldAfterwards = 1h;

  std::string name;
  std::optional<Schedule> schedule;
  Instant start;  ///< Without a schedule.
  Duration length{};
  Duration lead{};  ///< It takes effect this long before it opens.
  PerResource<WindowSize> sizes;
  bool ignores_usage = false;
};

/// All the windows that are in effect at one time, together.
struct WindowEffect {
  std::string name;  ///< Of the one that closes last.
  Instant closes_at;
  PerResource<WindowSize> sizes;
  bool ignores_usage = false;
};

/// To the minute. Nothing if it does not open within four years.
std::optional<Instant> next_opening(const Window& window, Instant now);

std::optional<WindowEffect> effect_of(std::span<const Window> windows, Instant now);

}  // namespace na::model
