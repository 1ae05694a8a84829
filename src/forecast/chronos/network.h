#pragma once

#include <string>

#include "base/result.h"
#include "forecast/chronos/config.h"
#include "forecast/chronos/options.h"
#include "forecast/chronos/safetensors.h"

namespace na::chronos {

/// Floats, [series, patches, features]: the context's patches, then the future's.
inline constexpr const char* kPatchesInput = "patches";
/// Floats, [series, tokens, 1]: the register token's place in time, if any, then each patch's.
inline constexpr const char* kPositionsInput = "positions";
/// One integer: minus the number of future patches.
inline constexpr const char* kFutureStartInput = "future_start";
/// Floats, [series, future patches, levels x patch size].
inline constexpr const char* kQuantilesOutput = "quantiles";

/// Chronos-2 for independent series as a serialised ONNX model, which refers to the weights' file
/// by its name alone.
///
/// Attention knows a token's place only from its position, so there is no mask: the caller leaves
/// out the patches that the official model would mask.
Result<std::string> build_network(const Config& config, Safetensors& weights, Precision precision);

}  // namespace na::chronos
