#include "setups.h"

#include <cmath>
#include <random>

#include "base/system.h"
#include "forecast/chronos/config.h"
#include "forecast/chronos/model.h"
#include "forecast/chronos/session.h"

namespace na::bench {
namespace {

using namespace chronos;

constexpr int kContext = 512;
constexpr int kOriginalHorizon = 64;
constexpr int kSeriesPerRun = 18;

Series usage(int seed) {
  std::mt19937 random(seed);
  std::normal_distribution noise(0.0, 0.1);
  Series series;
  for (int step = 0; step < kContext; ++step) {
    series.push_back(2 + std::sin(step / (5.0 + seed)) + noise(random));
  }
  return series;
}

Result<Config> read_config(const std::filesystem::path& checkpoint) {
  return Config::parse(NA_TRY(read_file(checkpoint / "config.json")));
}

/// `stock` counts the work that our graph leaves out.
double count_flops(const Config& config, int horizon, bool stock) {
  const double width = config.width;
  const double hidden = config.hidden_width;
  const double inner = config.heads * config.head_width;
  const double future = config.patches_for(horizon);
  const double patches = config.patches_for(kContext) + future;
  const double tokens = patches + 1;
  const auto embedding = [&](double in, double out) { return (in + out) * hidden + in * out; };

  const double keys_and_values = 2 * width * inner;
  const double group = stock ? 4 * width * inner : width * width;
  const double rest = 2 * (width + tokens) * inner + group + 2 * width * hidden;
  const double outputs = static_cast<double>(config.levels.size()) * config.patch_size;
  return 2 * (patches * embedding(config.patch_features(), width) +
              config.layers * tokens * keys_and_values +
              ((config.layers - 1) * tokens + (stock ? tokens : future)) * rest +
              future * embedding(width, outputs));
}

std::vector<Input> original_inputs() {
  Tensor<float> context{{1, kContext}, {}};
  for (const double value : usage(0)) context.values.push_back(static_cast<float>(value));
  return {{"context", context},
          {"group_ids", Tensor<std::int64_t>{{1}, {0}}},
          {"attention_mask", Tensor<float>{{1, kContext}, std::vector(kContext, 1.0F)}},
          {"future_covariates",
           Tensor<float>{{1, kOriginalHorizon}, std::vector(kOriginalHorizon, 0.0F)}},
          {"num_output_patches", Tensor<std::int64_t>{{}, {4}}}};
}

}  // namespace

Result<Setup> original(const std::filesystem::path& checkpoint, const std::filesystem::path& file) {
  constexpr int kSeries = 6;
  const auto load = [file]() -> Result<Setup::Run> {
    const auto session = std::make_shared<Session>(NA_TRY(Session::from_file(file, 1)));
    return [session, inputs = original_inputs()]() -> Result<> {
      for (int series = 0; series < kSeries; ++series) {
        NA_TRY(session->run(inputs, "quantile_preds"));
      }
      return {};
    };
  };
  const double flops = count_flops(NA_TRY(read_config(checkpoint)), kOriginalHorizon, true);
  return Setup{"original (base)", kOriginalHorizon, kSeries, flops, load};
}

Result<Setup> ours(std::string_view name, const std::filesystem::path& checkpoint,
                   Precision precision, int horizon) {
  const auto load = [=]() -> Result<Setup::Run> {
    const auto model =
        std::make_shared<Model>(NA_TRY(Model::load(checkpoint, {1, precision, kContext})));
    std::vector<Series> all(kSeriesPerRun);
    for (int seed = 0; Series& series : all) series = usage(seed++);
    return [=]() -> Result<> {
      for (const auto& forecast : NA_TRY(model->predict(all, horizon))) NA_TRY(forecast);
      return {};
    };
  };
  const bool floats = precision == Precision::kFp32;
  const double flops = floats ? count_flops(NA_TRY(read_config(checkpoint)), horizon, false) : 0;
  return Setup{fmt::format("{} {}", name, floats ? "fp32" : "int8"), horizon, kSeriesPerRun, flops,
               load};
}

}  // namespace na::bench
