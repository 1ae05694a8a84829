#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <map>
#include <string>
#include <string_view>

#include "base/result.h"
#include "forecast/chronos/tensor.h"

namespace na::chronos {

/// Where a tensor lies in its file.
struct StoredTensor {
  std::string dtype;
  Shape shape;
  std::uint64_t offset = 0;  ///< From the start of the file.
  std::uint64_t size = 0;    ///< In bytes.
};

/// A .safetensors file whose tensors are known to fill it exactly, without overlap.
class Safetensors {
 public:
  static Result<Safetensors> open(const std::filesystem::path& path);

  /// With symbolic links resolved.
  const std::filesystem::path& path() const { return path_; }
  const std::map<std::string, StoredTensor>& tensors() const { return tensors_; }

  /// Fails unless the tensor is there, has this shape and holds only finite 32-bit floats.
  Result<Tensor<float>> read(const std::string& name, const Shape& shape);

 private:
  Safetensors() = default;

  std::filesystem::path path_;
  std::ifstream file_;
  std::map<std::string, StoredTensor> tensors_;
};

}  // namespace na::chronos
