#include "cli/forecast.h"

#include "base/text.h"
#include "cli/flags.h"
#include "report/forecasts.h"
#include "usage_files/usage_file.h"

namespace na::cli {
namespace {

Result<> forecast_from_history(const history::Trace& trace, const ForecastOptions& options,
                               report::SeriesForecast& out) {
  history::Series series(out.resource);
  const auto forecaster = forecast::without_model(
      options.choice.value_or(model::ForecastModel::kBuiltin), out.resource);
  for (const history::Trace::Row& row : trace.rows) {
    const double usage = history::usage_or_gap(out.resource, row.usage[out.resource]);
    if (history::is_gap(usage) || row.at <= series.latest_at()) continue;
    if (series.add(row.at, usage, out.step))
      forecaster->advance(series, options.horizon * out.step);
  }
  if (series.samples() < forecast::kFewestSamples) {
    return fail("{} samples, and a forecast needs {}", series.samples(), forecast::kFewestSamples);
  }
  out.model = forecaster->name();
  out.paths = forecaster->paths(series, options.horizon);
  return {};
}

/// In cores or bytes, with a gap for each missing row.
chronos::Series raw_samples(const history::Trace& trace, model::Resource resource, Duration step,
                            int most) {
  chronos::Series samples;
  for (const history::Trace::Row* before = nullptr; const history::Trace::Row& row : trace.rows) {
    const std::int64_t steps = before == nullptr ? 1 : (row.at - before->at + step / 2) / step;
    const double usage = row.usage[resource] / amounts_per_unit(resource);
    // The row before may have been the other resource's.
    if (steps == 0 && history::is_gap(samples.back())) samples.back() = usage;
    if (steps == 0) continue;
    samples.insert(samples.end(), std::min<std::int64_t>(steps - 1, most), history::kGap);
    samples.push_back(usage);
    if (std::ssize(samples) > 2L * most) samples.erase(samples.begin(), samples.end() - most);
    before = &row;
  }
  return samples;
}

Result<> forecast_with_model(const history::Trace& trace, const chronos::Model& model, int horizon,
                             report::SeriesForecast& out) {
  const chronos::Series samples =
      raw_samples(trace, out.resource, out.step, model.context_length());
  auto results = NA_TRY(model.predict({&samples, 1}, horizon));
  chronos::Quantiles quantiles = NA_TRY(std::move(results.front()));
  out.model = model.name();
  for (size_t i = 0; i < quantiles.size(); ++i) {
    for (double& value : quantiles[i]) value *= amounts_per_unit(out.resource);
    out.paths.emplace_back(model.levels().at(i), std::move(quantiles[i]));
  }
  return {};
}

}  // namespace

Result<> run_forecast(const ForecastOptions& options) {
  usage_files::Warnings warnings;
  const auto traces =
      NA_TRY(usage_files::read_usage_file(options.file, options.reading, &warnings));
  for (const std::string& warning : warnings)
    print_problem("warning", options.file + ": " + warning);
  const auto model =
      NA_TRY(load_model(options.model, options.choice.value_or(model::ForecastModel::kAuto)));
  std::vector<report::SeriesForecast> forecasts;
  std::vector<Error> failures;
  for (const auto& [trace, resource] : std::views::cartesian_product(traces, model::kResources)) {
    if (!trace.has[resource]) continue;
    report::SeriesForecast made{.name = trace.name.empty()
                                            ? std::filesystem::path(options.file).stem().string()
                                            : trace.name,
                                .resource = resource,
                                .from = trace.rows.back().at,
                                .step = trace.step(resource)};
    const Result<> result =
        within(printable(fmt::format("{}: {}", trace.name.empty() ? options.file : trace.name,
                                     name_of(resource))),
               model ? forecast_with_model(trace, *model, options.horizon, made)
                     : forecast_from_history(trace, options, made));
    if (result) {
      forecasts.push_back(std::move(made));
    } else {
      failures.push_back(result.error());
    }
  }
  for (const Error& failure : failures | std::views::drop(forecasts.empty() ? 1 : 0))
    print_problem("warning", failure.message);
  if (forecasts.empty()) return std::unexpected(failures.front());
  fmt::print("{}", report::render_forecasts(forecasts, options.format));
  return {};
}

}  // namespace na::cli
