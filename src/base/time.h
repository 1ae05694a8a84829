#pragma once

#include <chrono>
#include <stop_token>
#include <string>
#include <string_view>

#include "base/result.h"

namespace na {

using namespace std::chrono_literals;

using Duration = std::chrono::milliseconds;
using Instant = std::chrono::sys_time<Duration>;

inline constexpr Duration kDay = 24h;

/// Wall-clock time, for comparing with other machines' timestamps. Logic takes `now` as an
/// argument.
Instant wall_clock();

/// Time since boot. It never jumps and keeps counting while the process or machine is suspended.
Duration uptime();

/// Returns false if `stop` was requested before the time was up.
bool sleep_for(Duration duration, const std::stop_token& stop);

constexpr double seconds(Duration duration) { return static_cast<double>(duration.count()) / 1e3; }
constexpr double unix_seconds(Instant at) { return seconds(at.time_since_epoch()); }
Instant from_unix_seconds(double seconds);

/// The latest multiple of `step` since the epoch that is not after `at`.
constexpr Instant align_down(Instant at, Duration step) {
  return at - at.time_since_epoch() % step;
}

/// Go's syntax ("1h30m", "1.5s") plus Prometheus's days and weeks. Never negative.
Result<Duration> parse_duration(std::string_view text);

/// The shortest form that both Go and Prometheus read, such as "1h30m".
std::string format_duration(Duration duration);
/// Rounded for a sentence: "3h20m", or "2.5 days".
std::string in_words(Duration length);

Result<Instant> parse_rfc3339(std::string_view text);
std::string format_rfc3339(Instant at);
/// With six decimals, as Kubernetes's MicroTime requires.
std::string format_rfc3339_micro(Instant at);

}  // namespace na
