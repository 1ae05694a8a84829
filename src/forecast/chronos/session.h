#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "base/result.h"
#include "forecast/chronos/tensor.h"

namespace na::chronos {

struct Input {
  const char* name;
  std::variant<Tensor<float>, Tensor<std::int64_t>> tensor;
};

/// An ONNX model, loaded and ready to run on the CPU.
class Session {
 public:
  static Result<Session> from_file(const std::filesystem::path& path, int threads);
  /// The model's external tensors are looked for in `folder`.
  static Result<Session> from_bytes(std::string_view model, const std::filesystem::path& folder,
                                    int threads);

  Session(Session&&) noexcept;
  Session& operator=(Session&&) noexcept;
  ~Session();

  /// The declared shape of each input. A size that may vary is negative.
  Result<std::map<std::string, Shape>> inputs() const;

  /// `output` must name a tensor of floats. Safe to call from several threads.
  Result<Tensor<float>> run(std::span<const Input> inputs, const char* output) const;

 private:
  struct Loaded;
  explicit Session(std::unique_ptr<Loaded> loaded);

  std::unique_ptr<Loaded> loaded_;
};

}  // namespace na::chronos
