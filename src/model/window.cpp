#include "model/window.h"

#include <algorithm>
#include <bit>
#include <ranges>

#include "base/text.h"

namespace na::model {
namespace {

namespace chrono = std::chrono;

struct CronField {
  std::string_view name;
  int first = 0;
  int last = 0;
  std::string_view words;  ///< Three letters for each value from `first`.

  Result<int> value_of(std::string_view text) const {
    const size_t word = text.size() == 3 ? words.find(lower_case(text)) : std::string_view::npos;
    if (word != std::string_view::npos && word % 3 == 0) return first + static_cast<int>(word / 3);
    const std::int64_t number = parse_integer(text).value_or(-1);
    if (number >= first && number <= last) return static_cast<int>(number);
    return fail("{} is not a {} from {} to {}", excerpt(text), name, first, last);
  }

  /// "*", "5", "1-5", any of them with "/2", or several with commas.
  Result<std::uint64_t> parse(std::string_view text) const {
    std::uint64_t bits = 0;
    for (const std::string_view item : split(text, ',')) {
      const std::vector<std::string_view> stepped = split(item, '/');
      const std::vector<std::string_view> ends = split(stepped.front(), '-');
      const bool all = stepped.front() == "*";
      const std::int64_t step = stepped.size() == 2 ? parse_integer(stepped.back()).value_or(0) : 1;
      const int from = all ? first : NA_TRY(value_of(ends.front()));
      const bool open = all || (ends.size() == 1 && stepped.size() == 2);
      const int to = open ? last : NA_TRY(value_of(ends.back()));
      if (stepped.size() > 2 || ends.size() > 2 || step < 1 || step > last || from > to)
        return fail("{} is not a range of the {}", excerpt(item), name);
      for (std::int64_t value = from; value <= to; value += step) bits |= std::uint64_t{1} << value;
    }
    return bits;
  }
};

bool has_bit(std::uint64_t bits, unsigned place) { return (bits >> place & 1U) != 0; }

bool fires_on(const Schedule& schedule, chrono::local_days day) {
  const chrono::year_month_day date(day);
  const bool by_date = has_bit(schedule.days, static_cast<unsigned>(date.day()));
  const bool by_weekday = has_bit(schedule.weekdays, chrono::weekday(day).c_encoding());
  return has_bit(schedule.months, static_cast<unsigned>(date.month())) &&
         (schedule.either_day ? by_date || by_weekday : by_date && by_weekday);
}

/// The last time that it opened in [from, to].
std::optional<Instant> opening_of(const Window& window, Instant from, Instant to) {
  if (window.schedule) return window.schedule->latest(from, to);
  return window.start >= from && window.start <= to ? std::optional(window.start) : std::nullopt;
}

}  // namespace

Result<Schedule> Schedule::parse(std::string_view text, std::string time_zone) {
  std::vector<std::string_view> fields = split(text, ' ');
  std::erase(fields, "");
  if (fields.size() != 5)
    return fail("{} is not five cron fields, such as \"0 8 * * MON-FRI\"", excerpt(text));
  Schedule schedule{
      NA_TRY(CronField{"minute", 0, 59}.parse(fields[0])),
      NA_TRY(CronField{"hour", 0, 23}.parse(fields[1])),
      NA_TRY(CronField{"day of the month", 1, 31}.parse(fields[2])),
      NA_TRY(CronField{"month", 1, 12, "janfebmaraprmayjunjulaugsepoctnovdec"}.parse(fields[3])),
      NA_TRY(CronField{"day of the week", 0, 7, "sunmontuewedthufrisat"}.parse(fields[4])),
      fields[2] != "*" && fields[4] != "*",
      std::move(time_zone)};
  schedule.weekdays |= schedule.weekdays >> 7U;  // Sunday is 0 or 7.
  // Any leap year has every date.
  const chrono::local_days new_year(chrono::year(2024) / 1 / 1);
  for (int day = 0; day < 366; ++day) {
    if (fires_on(schedule, new_year + chrono::days(day))) return schedule;
  }
  return fail("{} names a date that does not exist", excerpt(text));
}

std::optional<Instant> Schedule::latest(Instant from, Instant to) const {
  const chrono::time_zone* zone = chrono::locate_zone(time_zone);
  // An hour more, since clocks go back.
  const auto last = zone->to_local(to) + 1h;
  const auto first_day = chrono::floor<chrono::days>(zone->to_local(from));
  for (auto day = chrono::floor<chrono::days>(last); day >= first_day; --day) {
    for (int minute = fires_on(*this, day) ? 24 * 60 - 1 : -1; minute >= 0; --minute) {
      const auto local = day + chrono::minutes(minute);
      if (!has_bit(hours, minute / 60) || !has_bit(minutes, minute % 60) || local > last) continue;
      // A time that the clocks skip is the moment at which they do.
      const Instant at = zone->to_sys(local, chrono::choose::earliest);
      if (at <= to) return at >= from ? std::optional(at) : std::nullopt;
    }
  }
  return std::nullopt;
}

bool Schedule::fires_every_week() const {
  return std::popcount(months) == 12 && (either_day || std::popcount(days) == 31);
}

std::optional<Instant> next_opening(const Window& window, Instant now) {
  const auto minutes = std::views::iota(1, 4 * 366 * 24 * 60);
  const auto first = std::ranges::partition_point(
      minutes, [&](int minute) { return !opening_of(window, now, now + minute * 1min); });
  return first == minutes.end() ? std::nullopt : opening_of(window, now, now + *first * 1min);
}

std::optional<WindowEffect> effect_of(std::span<const Window> windows, Instant now) {
  std::optional<WindowEffect> all;
  for (const Window& window : windows) {
    const Instant still_open = now - window.length + 1ms;
    const auto opening =
        opening_of(window, still_open - Window::kHeldAfterwards, now + window.lead);
    if (!opening) continue;
    WindowEffect& effect = all ? *all : all.emplace();
    if (*opening + window.length > effect.closes_at) {
      effect.closes_at = *opening + window.length;
      effect.name = window.name;
    }
    if (window.ignores_usage && opening_of(window, still_open - Window::kIgnoredAfterwards, now))
      effect.ignores_usage = true;
    if (*opening < still_open) continue;
    for (const Resource resource : kResources) {
      WindowSize& size = effect.sizes[resource];
      size = {std::max(size.extra_percent, window.sizes[resource].extra_percent),
              std::max(size.min, window.sizes[resource].min)};
    }
  }
  return all;
}

}  // namespace na::model
