#include "report/forecasts.h"

#include <cmath>

#include "base/text.h"
#include "report/fleet_json.h"

namespace na::report {
namespace {

using Forecasts = std::span<const SeriesForecast>;

Instant time_of(const SeriesForecast& forecast, size_t index) {
  return forecast.from + static_cast<std::int64_t>(index + 1) * forecast.step;
}

std::string forecasts_json(Forecasts forecasts) {
  json::Value series = json::Value::array();
  for (const SeriesForecast& forecast : forecasts) {
    json::Value quantiles;
    for (const auto& [level, values] : forecast.paths) {
      json::Value& path = quantiles[fmt::format("{}", level)];
      for (const double value : values) path.push_back(value / amounts_per_unit(forecast.resource));
    }
    series.push_back({{"name", forecast.name},
                      {"resource", name_of(forecast.resource)},
                      {"model", forecast.model},
                      {"start", unix_seconds(time_of(forecast, 0))},
                      {"stepSeconds", seconds(forecast.step)},
                      {"quantiles", quantiles}});
  }
  return json_text({{"series", series}}) + '\n';
}

std::string forecasts_csv(Forecasts forecasts) {
  Rows rows{{"series", "resource", "timestamp", "quantile", "value"}};
  for (const SeriesForecast& forecast : forecasts) {
    for (const auto& [level, values] : forecast.paths) {
      for (size_t i = 0; i < values.size(); ++i) {
        rows.push_back({forecast.name, std::string(name_of(forecast.resource)),
                        fmt::format("{}", unix_seconds(time_of(forecast, i))),
                        fmt::format("{}", level),
                        fmt::format("{}", values[i] / amounts_per_unit(forecast.resource))});
      }
    }
  }
  return as_csv(rows);
}

std::string forecast_table(const SeriesForecast& forecast) {
  const bool is_cpu = forecast.resource == model::Resource::kCpu;
  Rows rows{{"TIME"}};
  for (size_t i = 0; i < forecast.paths.front().values.size(); ++i)
    rows.push_back({format_rfc3339(time_of(forecast, i))});
  for (const auto& [level, values] : forecast.paths) {
    // A neural model has a score of levels, which would not fit across a terminal.
    if (const auto percent = std::lround(level * 100);
        percent != 10 && percent != 50 && percent < 90)
      continue;
    rows.front().push_back(fmt::format("P{:g}", level * 100));
    for (size_t i = 0; i < values.size(); ++i) {
      rows[i + 1].push_back(format(forecast.resource, round_up(forecast.resource, values[i])));
    }
  }
  return fmt::format("{} {}, by the {} model\n{}", printable(forecast.name),
                     is_cpu ? "CPU" : "memory", forecast.model, aligned(rows));
}

}  // namespace

std::string render_forecasts(Forecasts forecasts, Format format) {
  if (format == Format::kJson) return forecasts_json(forecasts);
  if (format == Format::kCsv) return forecasts_csv(forecasts);
  std::string text;
  for (const SeriesForecast& forecast : forecasts)
    text += (text.empty() ? "" : "\n") + forecast_table(forecast);
  return text;
}

}  // namespace na::report
