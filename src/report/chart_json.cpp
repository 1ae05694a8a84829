#include "report/chart_json.h"

#include <algorithm>
#include <cmath>

namespace na::report {
namespace {

using backtest::Chart;
using backtest::Recommender;
using json::Value;

// The ratio of one level to the next. A line that moves at every point gets coarser levels, so that
// most of its moves fit in one letter.
constexpr double kRequestRatio = 1.001;
constexpr double kUsageRatio = 1.005;
constexpr double kForecastRatio = 1.02;

constexpr long kGapLevel = -1;
constexpr long kZeroLevel = -2;

/// A value is top / ratio^level.
long level_of(float value, float top, double ratio) {
  if (!std::isfinite(value)) return kGapLevel;
  if (value <= 0) return kZeroLevel;
  return std::lround(std::log(static_cast<double>(top) / value) / std::log(ratio));
}

/// Changes of 0, -1, 1, -2... are numbered from 0. The letter is that number modulo 52, and the
/// digits before it are the quotient.
std::string packed_change(long change) {
  constexpr std::string_view kLetters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
  const auto number = static_cast<size_t>(change < 0 ? -2 * change - 1 : 2 * change);
  const size_t quotient = number / kLetters.size();
  return (quotient > 0 ? std::to_string(quotient) : "") + kLetters[number % kLetters.size()];
}

/// Each point is its change of level, "." for a gap or "-" for zero, and "12*" repeats the last
/// point 12 times. JSON numbers would make the page about ten times the size.
std::string packed_levels(const std::vector<long>& levels) {
  std::string text;
  long last = 0;
  for (const auto run : levels | std::views::chunk_by(std::equal_to())) {
    const long level = run.front();
    if (level < 0)
      text += level == kGapLevel ? '.' : '-';
    else
      text += packed_change(level - std::exchange(last, level));
    if (run.size() > 2) text += std::to_string(run.size() - 1);
    if (run.size() > 1) text += '*';
  }
  return text;
}

Value packed_line(const Chart& chart, double per_unit, double ratio,
                  const std::function<float(const Chart::Point&)>& value_of) {
  std::vector<float> values;
  float top = 0;
  for (const Chart::Point& point : chart.points()) {
    const float value = values.emplace_back(std::isnan(point.usage) ? NAN : value_of(point));
    if (std::isfinite(value)) top = std::max(top, value);
  }
  std::vector<long> levels;
  levels.reserve(values.size());
  for (const float value : values) levels.push_back(level_of(value, top, ratio));
  return {{"top", top / per_unit}, {"ratio", ratio}, {"levels", packed_levels(levels)}};
}

}  // namespace

size_t chart_points_for(size_t containers) {
  return std::clamp<size_t>(1000 * kChartPoints / std::max<size_t>(containers, 1), 340, 4096);
}

Value chart_json(const Chart& chart, double per_unit) {
  Value lines;
  const auto add = [&](std::string_view name, double ratio, const auto& value_of) {
    Value line = packed_line(chart, per_unit, ratio, value_of);
    if (line["top"] > 0 || name == "usage") lines[name] = std::move(line);
  };
  add("usage", kUsageRatio, &Chart::Point::usage);
  add("low", kForecastRatio, [](const Chart::Point& point) { return point.band.low; });
  add("high", kForecastRatio, [](const Chart::Point& point) { return point.band.high; });
  add("limit", kRequestRatio, &Chart::Point::limit);
  for (const Recommender rule : backtest::kRecommenders) {
    add(name_of(rule), kRequestRatio,
        [&](const Chart::Point& point) { return point.requests[rule]; });
  }
  return {
      {"from", unix_seconds(chart.from())}, {"width", seconds(chart.width())}, {"lines", lines}};
}

}  // namespace na::report
