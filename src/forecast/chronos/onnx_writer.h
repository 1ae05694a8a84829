#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <variant>

#include "forecast/chronos/protobuf.h"
#include "forecast/chronos/tensor.h"

namespace na::chronos {

/// The name of a tensor in a graph.
using Value = std::string;

/// In a declared shape, a size that may differ from run to run.
inline constexpr std::int64_t kAnySize = -1;

struct Attribute {
  std::string_view name;
  std::variant<int, float, std::string_view> value;
};

/// Writes an ONNX model at opset 23. Each method adds to the graph and names its result.
class OnnxWriter {
 public:
  template <class T>
  Value input(std::string_view name, const Shape& shape) {
    return input(name, kOnnxType<T>, shape);
  }

  template <class T>
  Value constant(const Tensor<T>& tensor) {
    return constant(kOnnxType<T>, tensor.shape, tensor.bytes());
  }
  template <class T>
  Value scalar(T value) {
    return constant(Tensor<T>{{}, {value}});
  }
  Value integers(const Shape& values) {
    return constant(Tensor<std::int64_t>{{std::ssize(values)}, values});
  }

  /// Floats that stay in `file` until the runtime loads them.
  Value external(const Shape& shape, std::string_view file, std::uint64_t offset);

  /// `operation` is a standard operator, or one of ONNX Runtime's own as "com.microsoft.Name".
  Value node(std::string_view operation, std::initializer_list<Value> inputs,
             std::initializer_list<Attribute> attributes = {});

  /// The serialised model, with the floats in `result` as its one output.
  std::string finish(const Value& result, std::string_view output_name) &&;

 private:
  Value input(std::string_view name, int type, const Shape& shape);
  Value constant(int type, const Shape& shape, std::string_view bytes);
  Value next_name() { return "v" + std::to_string(names_++); }

  Message graph_;
  int names_ = 0;
};

}  // namespace na::chronos
