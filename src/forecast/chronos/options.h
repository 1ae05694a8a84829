#pragma once

#include <cstdint>

namespace na::chronos {

enum class Precision : std::uint8_t {
  kFp32,
  kInt8,  ///< The encoder's matrices in 8 bits, with one scale per token. Checkpoints only.
};

struct Options {
  int threads = 1;  ///< Including the caller's. The others sleep between forecasts.
  Precision precision = Precision::kFp32;
  int context_length = 512;  ///< How many of the latest samples to use, up to the model's limit.
};

}  // namespace na::chronos
