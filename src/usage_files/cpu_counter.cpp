#include "usage_files/cpu_counter.h"

#include <algorithm>
#include <ranges>

namespace na::usage_files {
namespace {

/// A query that is finer than the scrapes repeats each value, for at most this long.
constexpr Duration kLongestRepeat = 2min;

size_t count_steps(std::span<const sources::Stream::Point> points, auto order) {
  return std::ranges::count_if(points | std::views::pairwise, [&](const auto& step) {
    return order(std::get<0>(step).value, std::get<1>(step).value);
  });
}

}  // namespace

bool keeps_falling(std::span<const sources::Stream::Point> totals) {
  const size_t falls = count_steps(totals, std::greater());
  return falls >= 8 && 5 * falls >= totals.size();
}

bool only_rises(std::span<const sources::Stream::Point> points) {
  const size_t rises = count_steps(points, std::less());
  return rises >= 30 && 5 * rises >= points.size() &&
         200 * count_steps(points, std::greater()) <= rises;
}

Result<std::vector<sources::Stream::Point>> rates_of(
    std::span<const sources::Stream::Point> totals) {
  if (keeps_falling(totals)) {
    return fail(
        "cpu is read as a counter, but keeps going down; if it is a rate, give --cpu-unit cores");
  }
  std::vector<sources::Stream::Point> rates;
  size_t repeated_from = 0;
  for (size_t i = 1; i < totals.size(); ++i) {
    const auto& [at, total] = totals[i];
    rates.emplace_back(at, 0);
    if (total == totals[i - 1].value) continue;
    const size_t from = at - totals[repeated_from].at <= kLongestRepeat ? repeated_from : i - 1;
    const double rate = (total - totals[from].value) / seconds(at - totals[from].at);
    for (size_t j = from; j < i; ++j) rates[j].value = rate;
    repeated_from = i;
  }
  return rates;
}

}  // namespace na::usage_files
