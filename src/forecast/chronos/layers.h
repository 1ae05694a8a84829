#pragma once

#include <string>

#include "base/result.h"
#include "forecast/chronos/config.h"
#include "forecast/chronos/onnx_writer.h"
#include "forecast/chronos/options.h"
#include "forecast/chronos/safetensors.h"

namespace na::chronos {

/// A weight matrix, by its PyTorch module's name.
struct Linear {
  std::string name;
  int inputs = 0;
  int outputs = 0;
};

/// Adds the layers that have weights to a graph, checking each tensor against the config.
/// Activations are [series, tokens, features].
class Layers {
 public:
  Layers(OnnxWriter& graph, Safetensors& weights, const Config& config, Precision precision)
      : graph_(graph), weights_(weights), config_(config), precision_(precision) {}

  Result<Value> norm(const Value& x, const std::string& name);
  Value activation(const Value& x);

  /// Without a bias, at the chosen precision.
  Result<Value> linear(const Value& x, const Linear& layer);
  /// `second(first(x))`, as one matrix where that is less work.
  Result<Value> linear_pair(const Value& x, const Linear& first, const Linear& second);
  /// With a bias. Always in floats: these read the samples and write the forecast.
  Result<Value> affine(const Value& x, const Linear& layer);

 private:
  /// A token's features as bytes, the byte that means zero, and what one step is worth.
  struct Bytes {
    Value of;
    Value steps;
    Value zero;
    Value scale;
  };

  Result<Tensor<float>> read(const Linear& layer);
  Result<Value> stored_product(const Value& x, const Linear& layer);
  Value float_product(const Value& x, const Value& matrix);
  Value byte_product(const Value& x, const Tensor<float>& matrix);
  Bytes to_bytes(const Value& x);

  OnnxWriter& graph_;
  Safetensors& weights_;
  const Config& config_;
  Precision precision_;
  Value rectified_;  ///< The latest value known not to be negative.
  Bytes bytes_;      ///< The latest conversion, which queries, keys and values share.
};

}  // namespace na::chronos
