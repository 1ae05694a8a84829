#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace na::chronos {

enum class Activation : std::uint8_t { kRelu, kGelu, kGeluTanh, kSilu };

/// A checkpoint's config.json. Sizes are positive and small enough to multiply without overflow.
struct Config {
  int width = 0;         ///< d_model
  int hidden_width = 0;  ///< d_ff
  int head_width = 0;    ///< d_kv
  int heads = 0;
  int layers = 0;
  Activation activation = Activation::kRelu;
  double norm_epsilon = 0;
  double rope_theta = 0;

  int max_context = 0;
  int patch_size = 0;
  int patch_stride = 0;
  int max_output_patches = 0;
  double time_scale = 0;
  bool register_token = false;
  bool arcsinh = false;
  std::vector<double> levels;  ///< Of the quantiles, ascending.

  /// Settings that are absent take the official implementation's defaults.
  static Result<Config> parse(std::string_view text);

  /// Each sample of a patch brings its time, its value and whether it was observed.
  int patch_features() const { return 3 * patch_size; }
  int patches_for(int samples) const { return (samples + patch_size - 1) / patch_size; }
  int max_horizon() const { return max_output_patches * patch_size; }
};

}  // namespace na::chronos
