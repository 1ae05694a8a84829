#pragma once

#include <cstdint>

#include "forecast/chronos/tensor.h"

/// Arithmetic on weights, done once while a model loads.
namespace na::chronos {

/// [rows, inner] times [inner, columns].
Tensor<float> multiply(const Tensor<float>& left, const Tensor<float>& right);

struct QuantizedWeights {
  Tensor<std::int8_t> steps;  ///< [inputs, outputs]
  Tensor<float> scales;       ///< [outputs]: what one step is worth.
};

/// Rounds [outputs, inputs] weights to whole steps, at most `most_steps` either side of zero.
QuantizedWeights quantize(const Tensor<float>& weights, int most_steps);

/// The most steps that this processor multiplies by a byte without saturating.
int safe_weight_steps();

}  // namespace na::chronos
