#include "forecast/chronos/config.h"

#include <algorithm>
#include <optional>

#include "base/text.h"
#include "json/view.h"

namespace na::chronos {
namespace {

// Far beyond any published model, yet a config cannot ask for absurd amounts of memory.
constexpr int kLargestWidth = 1 << 16;
constexpr int kLargestCount = 1 << 10;
constexpr int kLongestContext = 1 << 20;

Result<int> read_size(json::View parent, std::string_view key, int largest,
                      std::optional<int> fallback = {}) {
  const json::View value = parent[key];
  if (!value && fallback) return *fallback;
  if (!value) return fail("{} is missing", key);
  const std::int64_t size = value.integer().value_or(0);
  if (size >= 1 && size <= largest) return static_cast<int>(size);
  return fail("{} must be a whole number from 1 to {}, not {}", key, largest,
              printable(value.dump(), 40));
}

Result<double> read_positive(json::View parent, std::string_view key, double fallback) {
  const json::View value = parent[key];
  const double number = value ? value.number().value_or(0) : fallback;
  if (number >= 1e-30 && number <= 1e30) return number;  // It has to survive as a float.
  return fail("{} must be a number from 1e-30 to 1e30, not {}", key, printable(value.dump(), 40));
}

Result<bool> read_flag(json::View parent, std::string_view key) {
  const json::View value = parent[key];
  if (value && !value.boolean()) return fail("{} must be true or false", key);
  return value.boolean().value_or(false);
}

Result<Activation> read_activation(json::View root) {
  const json::View projection = root["feed_forward_proj"];
  if (NA_TRY(read_flag(root, "is_gated_act")) || projection.text().starts_with("gated")) {
    return fail("Chronos-2 has no gated activations");
  }
  const json::View chosen = root["dense_act_fn"] ? root["dense_act_fn"] : projection;
  const std::string_view name = chosen ? chosen.text() : "relu";
  if (name == "relu") return Activation::kRelu;
  if (name == "gelu") return Activation::kGelu;
  if (name == "gelu_new" || name == "gelu_pytorch_tanh") return Activation::kGeluTanh;
  if (name == "silu" || name == "swish") return Activation::kSilu;
  return fail("the activation {} is not supported: use relu, gelu, gelu_new or silu",
              excerpt(name));
}

Result<std::vector<double>> read_levels(json::View list) {
  std::vector<double> levels;
  for (const json::View item : list.items()) levels.push_back(item.number().value_or(0));
  // Forecasts are sorted across levels too, so the order in the file does not matter.
  std::ranges::sort(levels);
  if (levels.empty() || levels.size() > kLargestCount || levels.front() <= 0 ||
      levels.back() >= 1 || std::ranges::adjacent_find(levels) != levels.end()) {
    return fail("quantiles must list 1 to {} different levels between 0 and 1", kLargestCount);
  }
  return levels;
}

Result<> read_network(json::View root, Config& config) {
  config.width = NA_TRY(read_size(root, "d_model", kLargestWidth, 512));
  config.hidden_width = NA_TRY(read_size(root, "d_ff", kLargestWidth, 2048));
  config.head_width = NA_TRY(read_size(root, "d_kv", kLargestCount, 64));
  config.heads = NA_TRY(read_size(root, "num_heads", kLargestCount, 8));
  config.layers = NA_TRY(read_size(root, "num_layers", kLargestCount, 6));
  config.activation = NA_TRY(read_activation(root));
  config.norm_epsilon = NA_TRY(read_positive(root, "layer_norm_epsilon", 1e-6));
  config.rope_theta = NA_TRY(read_positive(root, "rope_theta", 10'000));
  if (config.head_width % 2 != 0) return fail("d_kv must be even: positions rotate pairs");
  return {};
}

Result<> read_forecasting(json::View section, Config& config) {
  config.max_context = NA_TRY(read_size(section, "context_length", kLongestContext));
  config.patch_size = NA_TRY(read_size(section, "input_patch_size", kLargestCount));
  config.patch_stride = NA_TRY(read_size(section, "input_patch_stride", kLargestCount));
  config.max_output_patches = NA_TRY(read_size(section, "max_output_patches", kLargestCount, 1));
  config.time_scale = NA_TRY(read_positive(section, "time_encoding_scale", config.max_context));
  config.register_token = NA_TRY(read_flag(section, "use_reg_token"));
  config.arcsinh = NA_TRY(read_flag(section, "use_arcsinh"));
  config.levels = NA_TRY(read_levels(section["quantiles"]));
  if (NA_TRY(read_size(section, "output_patch_size", kLargestCount)) != config.patch_size) {
    return fail("output_patch_size must equal input_patch_size");
  }
  return {};
}

}  // namespace

Result<Config> Config::parse(std::string_view text) {
  const auto document = NA_TRY(json::Document::parse(text));
  for (const json::View name : document["architectures"].items()) {
    if (name.text() != "Chronos2Model") {
      return fail("the model is a {}, not Chronos-2", excerpt(name.text()));
    }
  }
  const json::View forecasting = document["chronos_config"];
  if (!forecasting.is_object()) return fail("chronos_config is missing: this is not Chronos-2");

  Config config;
  NA_TRY(read_network(document.root(), config));
  NA_TRY(within("chronos_config", read_forecasting(forecasting, config)));
  return config;
}

}  // namespace na::chronos
