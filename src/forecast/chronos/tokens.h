#pragma once

#include <vector>

#include "forecast/chronos/config.h"
#include "forecast/chronos/context.h"

namespace na::chronos {

/// The network's inputs for one or more series, one after another.
struct Tokens {
  std::vector<float> patches;
  std::vector<float> positions;

  /// Leaves out each patch without an observation. No other token may attend to one, so the
  /// forecast is the same and costs less.
  void add(const Config& config, const Context& context, int future_patches);
};

/// How many positions `Tokens::add` gives a series.
size_t count_tokens(const Config& config, const Context& context, int future_patches);

}  // namespace na::chronos
