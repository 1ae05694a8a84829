#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace na::chronos {

using Shape = std::vector<std::int64_t>;

/// Row-major.
template <class T>
struct Tensor {
  Shape shape;
  std::vector<T> values;

  std::string_view bytes() const {
    return {reinterpret_cast<const char*>(values.data()), std::span(values).size_bytes()};
  }
};

/// ONNX's number for each element type in use.
template <class T>
inline constexpr int kOnnxType = 0;
template <>
inline constexpr int kOnnxType<float> = 1;
template <>
inline constexpr int kOnnxType<std::uint8_t> = 2;
template <>
inline constexpr int kOnnxType<std::int8_t> = 3;
template <>
inline constexpr int kOnnxType<std::int64_t> = 7;

}  // namespace na::chronos
