#include "usage_files/stray_rows.h"

#include <algorithm>

#include <fmt/ranges.h>

#include "base/text.h"

namespace na::usage_files {
namespace {

using history::Trace;

/// The first and last of `times` that belong to the series. They are distinct and in order.
std::pair<Instant, Instant> true_range(std::span<const Instant> times, Duration step) {
  constexpr Duration kYear = 365 * kDay;
  const size_t few = std::min<size_t>(15, times.size() / 4);
  const auto core = times.subspan(few, times.size() - 2 * few);
  // Gaps like those in the middle, such as between the runs of a job, are no sign of a wrong time.
  Duration far = std::max(60 * step, std::min(core.back() - core.front(), kDay));
  for (size_t i = 1; i < core.size(); ++i) {
    if (core[i] - core[i - 1] < kYear) far = std::max(far, 10 * (core[i] - core[i - 1]));
  }
  Instant first = times.front();
  Instant last = times.back();
  for (size_t outside = 1; 2 * outside < times.size(); ++outside) {
    const Duration limit = outside <= few ? far : std::max(far, kYear);
    const size_t end = times.size() - outside;
    if (times[outside] - times[outside - 1] > limit) first = times[outside];
    if (times[end] - times[end - 1] > limit) last = times[end - 1];
  }
  return {first, last};
}

}  // namespace

void set_strays_aside(Trace& trace, bool by_line, Warnings& warnings) {
  constexpr size_t kMostNamed = 4;
  std::vector<Instant> times;
  for (const Trace::Row& row : trace.rows) {
    if (times.empty() || row.at != times.back()) times.push_back(row.at);
  }
  const auto [first, last] = true_range(times, trace.step());
  const auto is_stray = [&](const Trace::Row& row) { return row.at < first || row.at > last; };
  std::ranges::copy_if(trace.rows, std::back_inserter(trace.strays), is_stray);
  if (std::erase_if(trace.rows, is_stray) == 0) return;

  std::vector<std::string> named;
  for (const Trace::Row& row : trace.strays | std::views::take(kMostNamed)) {
    named.push_back(by_line ? fmt::format("line {} ({})", row.position, format_rfc3339(row.at))
                            : format_rfc3339(row.at));
  }
  warnings.push_back(fmt::format("{}left out {} far from the rest, which run from {} to {}: {}{}",
                                 trace.name.empty() ? "" : excerpt(trace.name) + ": ",
                                 counted(trace.strays.size(), "row"), format_rfc3339(first),
                                 format_rfc3339(last), fmt::join(named, ", "),
                                 trace.strays.size() > kMostNamed ? ", ..." : ""));
}

}  // namespace na::usage_files
