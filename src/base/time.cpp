#include "base/time.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <ctime>
#include <mutex>

#include <pthread.h>

#include "base/text.h"

namespace na {
namespace {

struct Unit {
  std::string_view name;
  double milliseconds;
};

constexpr std::array<Unit, 9> kUnits{{{"ns", 1e-6},
                                      {"us", 1e-3},
                                      {"µs", 1e-3},
                                      {"ms", 1},
                                      {"s", 1e3},
                                      {"m", 60e3},
                                      {"h", 3600e3},
                                      {"d", 86400e3},
                                      {"w", 604800e3}}};
constexpr std::string_view kNumberCharacters = "0123456789.";
constexpr Duration kLongestDuration = 100 * 365 * kDay;

std::string_view take(std::string_view& text, size_t count) {
  const std::string_view taken = text.substr(0, count);
  text.remove_prefix(taken.size());
  return taken;
}

/// Reads "Z", "+01:00" or "-0330".
std::optional<Duration> parse_zone(std::string_view zone) {
  if (zone == "Z" || zone == "z") return 0s;
  std::tm offset{};
  const std::string text(zone);
  const char* end = strptime(text.c_str(), "%z", &offset);
  if (end == nullptr || *end != '\0') return std::nullopt;
  return std::chrono::seconds(offset.tm_gmtoff);
}

Duration read_clock(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return Duration(time.tv_sec * 1000 + time.tv_nsec / 1'000'000);
}

std::string format_to_the_second(Instant at) {
  const std::time_t time = std::chrono::floor<std::chrono::seconds>(at).time_since_epoch().count();
  std::tm utc{};
  gmtime_r(&time, &utc);
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}", utc.tm_year + 1900, utc.tm_mon + 1,
                     utc.tm_mday, utc.tm_hour, utc.tm_min, utc.tm_sec);
}

}  // namespace

Instant wall_clock() { return Instant(read_clock(CLOCK_REALTIME)); }

Duration uptime() { return read_clock(CLOCK_BOOTTIME); }

/// Before glibc 2.30, std::condition_variable times out by the wall clock, so a clock that was set
/// back an hour would stop every loop for that hour.
bool sleep_for(Duration duration, const std::stop_token& stop) {
  if (duration <= 0s) return !stop.stop_requested();
  pthread_condattr_t attributes;
  pthread_condattr_init(&attributes);
  pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
  pthread_cond_t woken;
  pthread_cond_init(&woken, &attributes);
  const Duration until =
      read_clock(CLOCK_MONOTONIC) + duration + 1ms;  // The clock was rounded down.
  const timespec deadline{until / 1s, (until % 1s) / 1ns};
  {
    std::mutex mutex;
    const std::stop_callback wake(stop, [&] {
      const std::scoped_lock lock(mutex);
      pthread_cond_signal(&woken);
    });
    const std::scoped_lock lock(mutex);
    while (!stop.stop_requested() &&
           pthread_cond_timedwait(&woken, mutex.native_handle(), &deadline) == 0) {
    }
  }
  pthread_cond_destroy(&woken);
  return !stop.stop_requested();
}

Instant from_unix_seconds(double seconds) { return Instant(Duration(std::llround(seconds * 1e3))); }

Result<Duration> parse_duration(std::string_view text) {
  if (text == "0") return 0s;
  double total = 0;
  std::string_view rest = text;
  do {
    const auto number = parse_double(take(rest, rest.find_first_not_of(kNumberCharacters)));
    const std::string_view name = take(rest, rest.find_first_of(kNumberCharacters));
    const auto* unit = std::ranges::find(kUnits, name, &Unit::name);
    if (!number || unit == kUnits.end()) {
      return fail("{} is not a duration such as 30s, 5m or 14d", excerpt(text));
    }
    total += *number * unit->milliseconds;
  } while (!rest.empty());
  if (total / 1e3 > seconds(kLongestDuration)) return fail("{} is too long", excerpt(text));
  return Duration(std::llround(total));
}

std::string in_words(Duration length) {
  if (length >= 2 * kDay) return fmt::format("{:.3g} days", seconds(length) / seconds(kDay));
  return format_duration(std::chrono::round<std::chrono::minutes>(length));
}

std::string format_duration(Duration duration) {
  constexpr std::array<std::pair<Duration, std::string_view>, 4> kParts{
      {{1h, "h"}, {1min, "m"}, {1s, "s"}, {1ms, "ms"}}};
  std::string text;
  for (const auto& [size, name] : kParts) {
    if (duration >= size) text += fmt::format("{}{}", duration / size, name);
    duration %= size;
  }
  return text.empty() ? "0s" : text;
}

/// std::chrono::parse takes twice as long, and this runs for every pod at every tick.
Result<Instant> parse_rfc3339(std::string_view text) {
  const auto invalid = [&] {
    return fail("{} is not a time such as 2026-01-02T15:04:05Z", excerpt(text));
  };
  const std::string terminated(text);
  std::tm fields{};
  const char* end = strptime(terminated.c_str(), "%Y-%m-%dT%H:%M:%S", &fields);
  if (end == nullptr) return invalid();
  std::string_view rest = text.substr(end - terminated.c_str());
  const auto fraction = rest.starts_with('.')
                            ? parse_double(take(rest, rest.find_first_not_of(kNumberCharacters)))
                            : 0.0;
  const auto zone = parse_zone(rest);
  const auto date = std::chrono::year(fields.tm_year + 1900) / (fields.tm_mon + 1) / fields.tm_mday;
  if (!fraction || !zone || !date.ok()) return invalid();
  return std::chrono::sys_days(date) + fields.tm_hour * 1h + fields.tm_min * 1min +
         fields.tm_sec * 1s + Duration(std::llround(*fraction * 1e3)) - *zone;
}

std::string format_rfc3339(Instant at) { return format_to_the_second(at) + "Z"; }

std::string format_rfc3339_micro(Instant at) {
  return fmt::format("{}.{:03}000Z", format_to_the_second(at),
                     (at.time_since_epoch() % 1s).count());
}

}  // namespace na
