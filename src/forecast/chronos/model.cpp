#include "forecast/chronos/model.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

#include <malloc.h>

#include "forecast/chronos/engine.h"

namespace na::chronos {
namespace {

namespace fs = std::filesystem;

Result<std::unique_ptr<Engine>> load_engine(const fs::path& path, const Options& options) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (error) return fail("cannot read {}: {}", path.string(), error.message());
  if (fs::is_directory(status)) return load_checkpoint(path, options);
  if (fs::is_regular_file(status) && path.extension() == ".onnx") {
    return within(path.string(), load_export(path, options));
  }
  return fail("{} is neither a folder with config.json and model.safetensors nor an .onnx file",
              path.string());
}

std::string name_of(const fs::path& given) {
  std::error_code ignored;
  fs::path path = fs::absolute(given, ignored).lexically_normal();
  if (!path.has_filename()) path = path.parent_path();
  // A hub cache keeps a model in models--OWNER--NAME/snapshots/COMMIT.
  constexpr std::string_view kCached = "models--";
  std::string repository = path.parent_path().parent_path().filename();
  const size_t separator = repository.find("--", kCached.size());
  if (!repository.starts_with(kCached) || separator == std::string::npos) return path.filename();
  return repository.replace(separator, 2, "/").substr(kCached.size());
}

/// Back in the series' unit, and sorted: nothing keeps the network's quantiles from crossing.
Result<Quantiles> restore(Quantiles quantiles, const Context& context) {
  std::vector<double> column(quantiles.size());
  for (size_t step = 0; step < quantiles.front().size(); ++step) {
    for (size_t level = 0; level < column.size(); ++level) {
      column[level] = quantiles[level][step] * context.deviation + context.mean;
      if (!std::isfinite(column[level])) return fail("the model's forecast is not finite");
    }
    std::ranges::sort(column);
    for (size_t level = 0; level < column.size(); ++level) quantiles[level][step] = column[level];
  }
  return quantiles;
}

/// A series that is ready for the network, and the place for its forecast.
struct Job {
  Context context;
  Result<Quantiles>* result;
};

Result<> run_batch(const Engine& engine, std::span<const Job> jobs, int horizon) {
  std::vector<const Context*> batch;
  for (const Job& job : jobs) batch.push_back(&job.context);
  auto forecasts = NA_TRY(engine.run(batch, horizon));
  for (size_t row = 0; row < jobs.size(); ++row) {
    *jobs[row].result = restore(std::move(forecasts[row]), jobs[row].context);
  }
  return {};
}

}  // namespace

Model::Model(std::unique_ptr<Engine> engine, std::string name, int context_length)
    : engine_(std::move(engine)),
      name_(std::move(name)),
      levels_(engine_->limits().levels),
      max_context_(engine_->limits().context),
      max_horizon_(engine_->limits().horizon),
      context_length_(std::min(context_length, max_context_)) {}
Model::Model(Model&&) noexcept = default;
Model& Model::operator=(Model&&) noexcept = default;
Model::~Model() = default;

Result<Model> Model::load(const fs::path& path, const Options& options) {
  if (options.threads < 1) return fail("a model needs at least 1 thread");
  if (options.context_length < 1) return fail("the context length must be at least 1");
  auto engine = load_engine(path, options);
  malloc_trim(0);  // Loading frees many megabytes that the allocator would otherwise keep.
  return Model(NA_TRY(std::move(engine)), name_of(path), options.context_length);
}

Result<std::vector<Result<Quantiles>>> Model::predict(std::span<const Series> series, int horizon,
                                                      const std::stop_token& stop) const {
  if (horizon < 1 || horizon > max_horizon_) {
    return fail("{} forecasts 1 to {} steps, not {}", name_, max_horizon_, horizon);
  }
  std::vector<Result<Quantiles>> results(series.size());
  // Only series with equally many tokens share a batch, so none is padded to fit another.
  std::map<size_t, std::vector<Job>> by_tokens;
  for (size_t index = 0; index < series.size(); ++index) {
    if (auto context = Context::of(series[index], context_length_)) {
      const size_t tokens = engine_->tokens(*context, horizon);
      by_tokens[tokens].push_back({*std::move(context), &results[index]});
    } else {
      results[index] = std::unexpected(std::move(context).error());
    }
  }
  for (const auto& [tokens, jobs] : by_tokens) {
    const size_t rows = std::max<size_t>(1, engine_->limits().batch_tokens / tokens);
    for (const auto batch : jobs | std::views::chunk(rows)) {
      if (stop.stop_requested()) return fail("the forecast was stopped");
      NA_TRY(run_batch(*engine_, batch, horizon));
    }
  }
  return results;
}

}  // namespace na::chronos
