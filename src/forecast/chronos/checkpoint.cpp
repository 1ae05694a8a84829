#include <cmath>

#include "base/system.h"
#include "forecast/chronos/engine.h"
#include "forecast/chronos/network.h"
#include "forecast/chronos/session.h"
#include "forecast/chronos/tokens.h"

namespace na::chronos {
namespace {

constexpr size_t kLargestConfig = 1U << 20U;

class Checkpoint final : public Engine {
 public:
  Checkpoint(Config config, Session session)
      : config_(std::move(config)), session_(std::move(session)) {}

  Limits limits() const override {
    return {config_.levels, config_.max_context, config_.max_horizon()};
  }

  size_t tokens(const Context& context, int horizon) const override {
    return count_tokens(config_, context, config_.patches_for(horizon));
  }

  Result<std::vector<Quantiles>> run(Batch batch, int horizon) const override {
    const auto output = NA_TRY(session_.run(inputs(batch, horizon), kQuantilesOutput));
    const size_t each = output.values.size() / batch.size();
    std::vector<Quantiles> forecasts(batch.size());
    for (size_t row = 0; row < batch.size(); ++row) {
      forecasts[row] = unpatch(std::span(output.values).subspan(row * each, each), horizon);
    }
    return forecasts;
  }

 private:
  std::vector<Input> inputs(Batch batch, int horizon) const {
    const int future = config_.patches_for(horizon);
    Tokens tokens;
    for (const Context* context : batch) tokens.add(config_, *context, future);
    const auto by_token = [rows = std::ssize(batch)](std::vector<float>& values, int features) {
      return Tensor<float>{{rows, std::ssize(values) / rows / features, features},
                           std::move(values)};
    };
    return {{kPatchesInput, by_token(tokens.patches, config_.patch_features())},
            {kPositionsInput, by_token(tokens.positions, 1)},
            {kFutureStartInput, Tensor<std::int64_t>{{1}, {-future}}}};
  }

  /// From [patch][level][step within the patch].
  Quantiles unpatch(std::span<const float> output, int horizon) const {
    const size_t size = config_.patch_size;
    Quantiles quantiles(config_.levels.size(), std::vector<double>(horizon));
    for (size_t level = 0; level < quantiles.size(); ++level) {
      for (size_t step = 0; step < quantiles[level].size(); ++step) {
        const double value = output[(step / size * quantiles.size() + level) * size + step % size];
        quantiles[level][step] = config_.arcsinh ? std::sinh(value) : value;
      }
    }
    return quantiles;
  }

  Config config_;
  Session session_;
};

Result<Session> open_session(const std::filesystem::path& path, const Config& config,
                             const Options& options) {
  auto weights = NA_TRY(Safetensors::open(path));
  const std::string network = NA_TRY(build_network(config, weights, options.precision));
  // The resolved folder: the runtime refuses links that lead out of it, as a hub cache's do.
  return Session::from_bytes(network, weights.path().parent_path(), options.threads);
}

}  // namespace

Result<std::unique_ptr<Engine>> load_checkpoint(const std::filesystem::path& folder,
                                                const Options& options) {
  const auto config_path = folder / "config.json";
  const auto weights_path = folder / "model.safetensors";
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(config_path, ignored)) {
    return fail("{} is not a checkpoint: it has no config.json", folder.string());
  }
  const std::string text = NA_TRY(read_file(config_path, kLargestConfig));
  auto config = NA_TRY(within(config_path.string(), Config::parse(text)));
  auto session = NA_TRY(within(weights_path.string(), open_session(weights_path, config, options)));
  return std::make_unique<Checkpoint>(std::move(config), std::move(session));
}

}  // namespace na::chronos
