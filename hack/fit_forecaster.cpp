// Fits the built-in forecaster's network to the CPU columns of usage files, and prints
// src/forecast/weights.cpp. The same files always give the same weights.
// Usage: fit-forecaster FILE...

#include <algorithm>
#include <cmath>
#include <random>
#include <span>

#include <fmt/ranges.h>

#include "forecast/forecaster.h"
#include "forecast/network.h"
#include "usage_files/usage_file.h"

namespace na::forecast {
namespace {

constexpr float kMissRate = 0.1F;
constexpr double kLearningRate = 0.005;
constexpr float kWeightDecay = 0.01F;
constexpr int kUpdates = 60'000;
constexpr int kBatch = 128;

struct Example {
  Inputs inputs;
  float rise;   ///< The logarithm of the coming peak over the level.
  float level;  ///< Over the series' mean.
};

struct Examples {
  std::vector<Example> all;
  float weight = 0;
};

Examples examples_of(history::Trace trace) {
  std::erase_if(trace.rows, [](const auto& row) { return history::is_gap(row.usage.cpu); });
  RunningMean mean;
  for (const auto& row : trace.rows) mean.add(row.usage.cpu, 0);
  const Duration step = trace.step();

  history::Series series(model::Resource::kCpu);
  Trend trend;
  Examples examples;
  RunningMean volatility;
  for (size_t i = 0; i + 1h / step + 1 < trace.rows.size(); ++i) {
    const auto& row = trace.rows[i];
    if (row.at <= series.latest_at() || !series.add(row.at, row.usage.cpu, step)) continue;
    trend.advance(series);
    if (series.samples() < kFewestSamples || trend.day_mean() <= 0) continue;
    // A quarter look an hour ahead. The prime keeps them from falling on the same minutes each
    // hour.
    const Duration horizon = i % 101 % 4 == 0 ? 1h : 12min;
    double peak = 0;
    for (const auto& next : std::span(trace.rows).subspan(i + 1, (horizon + step - 1ms) / step)) {
      peak = std::max(peak, next.usage.cpu);
    }
    examples.all.emplace_back(inputs_for(series, trend, horizon),
                              (history::encode(peak) - trend.level()) / history::kCodesPerLog,
                              history::decode(trend.level()) / mean.value());
    volatility.add(trend.volatility() / history::kCodesPerLog, 0);
  }
  // Otherwise the jumpiest series would decide everything.
  examples.weight = static_cast<float>(1 / (0.1 + volatility.value()));
  return examples;
}

/// Pinball loss, with excess priced higher where the forecast is high for the series: chasing a
/// spike reserves far more than covering a lull, for the same risk.
void add_gradient(const Network& network, const Example& example, float weight, Network& gradient) {
  const Network::Layer hidden = network.hidden(example.inputs);
  const float rise = network.output(hidden);
  const float price = std::sqrt(std::min(example.level * std::exp(rise), 30.0F) / 1.3F);
  const float slope = weight * (kMissRate * price - (example.rise > rise ? 1.0F : 0.0F));
  for (size_t unit = 0; unit < Network::kHidden; ++unit) {
    if (hidden[unit] <= 0) continue;
    gradient.rows.back()[unit] += slope * hidden[unit];
    for (size_t input = 0; input < kInputs; ++input) {
      gradient.rows[input][unit] +=
          slope * network.rows.back()[unit] * example.inputs.values[input];
    }
  }
}

struct Adam {
  void update(Network& network, const Network& gradient, float rate) {
    for (size_t row = 0; row <= kInputs; ++row) {
      for (size_t unit = 0; unit < Network::kHidden; ++unit) {
        const float slope = gradient.rows[row][unit];
        const float mean = momentum.rows[row][unit] += 0.1F * (slope - momentum.rows[row][unit]);
        const float square = variance.rows[row][unit] +=
            0.01F * (slope * slope - variance.rows[row][unit]);
        float& weight = network.rows[row][unit];
        weight -= rate * (mean / (std::sqrt(square) + 1e-6F) + kWeightDecay * weight);
      }
    }
  }

  Network momentum;
  Network variance;
};

Network fit(const std::vector<Examples>& series) {
  // Only its raw numbers are used, since distributions differ between standard libraries.
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  Network network;
  for (Network::Layer& row : network.rows) {
    std::ranges::generate(row, [&] { return static_cast<float>(random() % 1001) / 2000 - 0.25F; });
  }
  Adam adam;
  for (int update = 0; update < kUpdates; ++update) {
    Network gradient;
    for (int i = 0; i < kBatch; ++i) {
      const Examples& one = series[random() % series.size()];
      add_gradient(network, one.all[random() % one.all.size()], one.weight, gradient);
    }
    const double warm_up_then_fade = std::min({1.0, update / 200.0, 2 - 2.0 * update / kUpdates});
    adam.update(network, gradient, static_cast<float>(kLearningRate * warm_up_then_fade));
  }
  return network;
}

Result<> print_weights(std::span<char*> files) {
  std::vector<Examples> series;
  for (const char* file : files) {
    series.push_back(examples_of(NA_TRY(usage_files::read_usage_file(file)).front()));
    if (series.back().all.empty()) return fail("{} has too little CPU usage to learn from", file);
  }
  if (series.empty()) return fail("usage: fit-forecaster FILE...");
  fmt::print(
      "// Written by hack/fit_forecaster.cpp.\n\n#include \"forecast/network.h\"\n\n"
      "namespace na::forecast {{\n\nconst Network& fitted_network() {{\n"
      "// NOLINTBEGIN(modernize-use-std-numbers)\nstatic constexpr Network kNetwork{{{{{{\n");
  for (const Network::Layer& row : fit(series).rows)
    fmt::println("{{{:.4f}F}},", fmt::join(row, "F, "));
  fmt::print(
      "}}}}}};\n// NOLINTEND(modernize-use-std-numbers)\nreturn kNetwork;\n}}\n\n}}  // namespace "
      "na::forecast\n");
  return {};
}

}  // namespace
}  // namespace na::forecast

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  const na::Result<> outcome = na::forecast::print_weights(std::span(argv, argc).subspan(1));
  if (!outcome) fmt::println(stderr, "error: {}", outcome.error().message);
  return outcome ? 0 : 1;
}
