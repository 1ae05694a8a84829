#include "forecast/chronos/layers.h"

#include "forecast/chronos/matrix.h"

namespace na::chronos {

Result<Value> Layers::norm(const Value& x, const std::string& name) {
  const Value gain = graph_.constant(NA_TRY(weights_.read(name + ".weight", {config_.width})));
  return graph_.node("RMSNormalization", {x, gain},
                     {{"epsilon", static_cast<float>(config_.norm_epsilon)}});
}

Value Layers::activation(const Value& x) {
  switch (config_.activation) {
    case Activation::kRelu: return rectified_ = graph_.node("Relu", {x});
    case Activation::kGelu: return graph_.node("Gelu", {x});
    case Activation::kGeluTanh: return graph_.node("Gelu", {x}, {{"approximate", "tanh"}});
    case Activation::kSilu: return graph_.node("Mul", {x, graph_.node("Sigmoid", {x})});
  }
  std::unreachable();
}

Result<Value> Layers::linear(const Value& x, const Linear& layer) {
  if (precision_ == Precision::kInt8) return byte_product(x, NA_TRY(read(layer)));
  return stored_product(x, layer);
}

Result<Value> Layers::linear_pair(const Value& x, const Linear& first, const Linear& second) {
  const std::int64_t apart = std::int64_t{first.outputs} * (first.inputs + second.outputs);
  if (apart < std::int64_t{first.inputs} * second.outputs) {
    return linear(NA_TRY(linear(x, first)), second);
  }
  const Tensor<float> inner = NA_TRY(read(first));
  const Tensor<float> both = multiply(NA_TRY(read(second)), inner);
  if (precision_ == Precision::kInt8) return byte_product(x, both);
  return float_product(x, graph_.constant(both));
}

Result<Value> Layers::affine(const Value& x, const Linear& layer) {
  const Value bias = graph_.constant(NA_TRY(weights_.read(layer.name + ".bias", {layer.outputs})));
  return graph_.node("Add", {NA_TRY(stored_product(x, layer)), bias});
}

Result<Tensor<float>> Layers::read(const Linear& layer) {
  return weights_.read(layer.name + ".weight", {layer.outputs, layer.inputs});
}

/// The runtime packs the matrix straight from the file, so it is never in memory twice.
Result<Value> Layers::stored_product(const Value& x, const Linear& layer) {
  const Shape checked = NA_TRY(read(layer)).shape;
  const std::uint64_t offset = weights_.tensors().at(layer.name + ".weight").offset;
  return float_product(x, graph_.external(checked, weights_.path().filename().string(), offset));
}

Value Layers::float_product(const Value& x, const Value& matrix) {
  return graph_.node("com.microsoft.FusedMatMul", {x, matrix}, {{"transB", 1}});
}

Value Layers::byte_product(const Value& x, const Tensor<float>& matrix) {
  if (bytes_.of != x) bytes_ = to_bytes(x);
  const QuantizedWeights weights = quantize(matrix, safe_weight_steps());
  const Value product =
      graph_.node("com.microsoft.MatMulIntegerToFloat",
                  {bytes_.steps, graph_.constant(weights.steps), graph_.scalar(1.0F),
                   graph_.constant(weights.scales), bytes_.zero});
  return graph_.node("Mul", {product, bytes_.scale});
}

/// The runtime's own dynamic quantisation takes one scale for the whole batch, which would make
/// each forecast depend on its neighbours.
Layers::Bytes Layers::to_bytes(const Value& x) {
  const bool has_sign = x != rectified_;
  const Value magnitude = has_sign ? graph_.node("Abs", {x}) : x;
  const Value largest = graph_.node("ReduceMax", {magnitude, graph_.integers({-1})});
  const Value step = graph_.node("Div", {largest, graph_.scalar(has_sign ? 127.0F : 255.0F)});
  const Value scale = graph_.node("Max", {step, graph_.scalar(1e-30F)});
  const Value scaled = graph_.node("Mul", {x, graph_.node("Reciprocal", {scale})});
  const Value zero = graph_.scalar<std::uint8_t>(has_sign ? 128 : 0);
  return {x, graph_.node("QuantizeLinear", {scaled, graph_.scalar(1.0F), zero}), zero, scale};
}

}  // namespace na::chronos
