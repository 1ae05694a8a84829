#include "forecast/chronos/tokens.h"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace na::chronos {
namespace {

/// A context, padded on the left to whole patches and cut up.
class Patches {
 public:
  Patches(const Config& config, const Context& context)
      : config_(config),
        context_(context),
        length_(config.patches_for(static_cast<int>(context.scores.size())) * config.patch_size) {}

  int count() const { return (length_ - config_.patch_size) / config_.patch_stride + 1; }

  /// Patches from `count()` on are the future's, where nothing is known.
  double score(int patch, int step) const {
    return patch < count() ? context_.padded(patch * config_.patch_stride + step, length_) : NAN;
  }

  bool observed(int patch) const {
    return std::ranges::any_of(std::views::iota(0, config_.patch_size),
                               [&](int step) { return !std::isnan(score(patch, step)); });
  }

  /// Appends the patch's times, then its values, then its flags.
  void write(int patch, std::vector<float>& out) const {
    const int size = config_.patch_size;
    out.resize(out.size() + config_.patch_features());
    const auto features = std::span(out).last(config_.patch_features());
    for (int step = 0; step < size; ++step) {
      features[step] = static_cast<float>(((patch - count()) * size + step) / config_.time_scale);
      const double value = score(patch, step);
      if (std::isnan(value)) continue;
      features[size + step] = static_cast<float>(config_.arcsinh ? std::asinh(value) : value);
      features[2 * size + step] = 1;
    }
  }

 private:
  const Config& config_;
  const Context& context_;
  int length_;
};

}  // namespace

void Tokens::add(const Config& config, const Context& context, int future_patches) {
  const Patches cut(config, context);
  // The register token comes first in memory, but in time it stands between context and future.
  if (config.register_token) positions.push_back(static_cast<float>(cut.count()));
  for (int patch = 0; patch < cut.count() + future_patches; ++patch) {
    const bool future = patch >= cut.count();
    if (!future && !cut.observed(patch)) continue;
    cut.write(patch, patches);
    positions.push_back(static_cast<float>(future && config.register_token ? patch + 1 : patch));
  }
}

size_t count_tokens(const Config& config, const Context& context, int future_patches) {
  const Patches cut(config, context);
  const auto observed = std::ranges::count_if(std::views::iota(0, cut.count()),
                                              [&](int patch) { return cut.observed(patch); });
  return observed + (config.register_token ? 1 : 0) + future_patches;
}

}  // namespace na::chronos
