#include "forecast/chronos/matrix.h"

#include <algorithm>
#include <cmath>

namespace na::chronos {
namespace {

void add_multiple(float* __restrict sum, const float* __restrict row, float factor, size_t size) {
  for (size_t i = 0; i < size; ++i) sum[i] += factor * row[i];
}

}  // namespace

Tensor<float> multiply(const Tensor<float>& left, const Tensor<float>& right) {
  const size_t rows = left.shape[0];
  const size_t inner = left.shape[1];
  const size_t columns = right.shape[1];
  Tensor<float> product{{left.shape[0], right.shape[1]}, std::vector<float>(rows * columns)};
  for (size_t row = 0; row < rows; ++row) {
    for (size_t k = 0; k < inner; ++k) {
      add_multiple(&product.values[row * columns], &right.values[k * columns],
                   left.values[row * inner + k], columns);
    }
  }
  return product;
}

QuantizedWeights quantize(const Tensor<float>& weights, int most_steps) {
  const size_t outputs = weights.shape[0];
  const size_t inputs = weights.shape[1];
  QuantizedWeights quantized{
      {{weights.shape[1], weights.shape[0]}, std::vector<std::int8_t>(inputs * outputs)},
      {{weights.shape[0]}, {}}};
  for (size_t output = 0; output < outputs; ++output) {
    const auto row = std::span(weights.values).subspan(output * inputs, inputs);
    float largest = 1e-30F;  // A row of zeros still needs a scale.
    for (const float weight : row) largest = std::max(largest, std::abs(weight));
    const float scale = largest / static_cast<float>(most_steps);
    quantized.scales.values.push_back(scale);
    for (size_t input = 0; input < inputs; ++input) {
      quantized.steps.values[input * outputs + output] =
          static_cast<std::int8_t>(std::lrint(row[input] / scale));
    }
  }
  return quantized;
}

int safe_weight_steps() {
#ifdef __x86_64__
  // Without VNNI, pairs of products are added in 16 bits, which 2 x 255 x 127 overflows.
  if (!__builtin_cpu_supports("avx512vnni") && !__builtin_cpu_supports("avxvnni")) return 64;
#endif
  return 127;
}

}  // namespace na::chronos
