#include "report/chart_json.h"

#include <algorithm>
#include <cmath>

namespace na::report {
namespace {

using backtest::Chart;
using backtest::Recommender;
using json::Value;

/// Two characters a point, in 4,095 levels of the line's own top, and ".." for a gap. JSON numbers
/// would make the page three times the size.
Value packed_line(const Chart& chart, double per_unit,
                  const std::function<float(const Chart::Point&)>& value_of) {
  constexpr std::string_view kDigits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  float top = 0;
  for (const Chart::Point& point : chart.points()) top = std::fmax(top, value_of(point));
  std::string text;
  for (const Chart::Point& point : chart.points()) {
    const float value = value_of(point);
    if (std::isnan(point.usage) || std::isnan(value)) {
      text += "..";
      continue;
    }
    const long level = top > 0 ? std::lround(std::max(value, 0.0F) / top * 4095) : 0;
    text += {kDigits[level / 64], kDigits[level % 64]};
  }
  return {{"top", top / per_unit}, {"levels", text}};
}

}  // namespace

Value chart_json(const Chart& chart, double per_unit) {
  Value lines;
  const auto add = [&](std::string_view name, const auto& value_of) {
    Value line = packed_line(chart, per_unit, value_of);
    if (line["top"] > 0 || name == "usage") lines[name] = std::move(line);
  };
  add("usage", &Chart::Point::usage);
  add("low", [](const Chart::Point& point) { return point.band.low; });
  add("high", [](const Chart::Point& point) { return point.band.high; });
  add("limit", &Chart::Point::limit);
  for (const Recommender rule : backtest::kRecommenders)
    add(name_of(rule), [&](const Chart::Point& point) { return point.requests[rule]; });
  return {
      {"from", unix_seconds(chart.from())}, {"width", seconds(chart.width())}, {"lines", lines}};
}

}  // namespace na::report
