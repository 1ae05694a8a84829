#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <vector>

#include "base/result.h"
#include "forecast/chronos/context.h"
#include "forecast/chronos/model.h"

namespace na::chronos {

/// What differs between a checkpoint and an export: how a batch becomes tensors, and back.
class Engine {
 public:
  struct Limits {
    std::vector<double> levels;
    int context = 0;
    int horizon = 0;
    size_t batch_tokens = 320;  ///< Larger batches need more memory and are no faster.
  };
  using Batch = std::span<const Context* const>;

  virtual ~Engine() = default;

  virtual Limits limits() const = 0;

  /// The length of the sequence that the network sees. It is the same throughout a batch.
  virtual size_t tokens(const Context& context, int horizon) const = 0;

  /// The quantiles of each series as scores, in the network's own order.
  virtual Result<std::vector<Quantiles>> run(Batch batch, int horizon) const = 0;
};

/// A folder with config.json and model.safetensors.
Result<std::unique_ptr<Engine>> load_checkpoint(const std::filesystem::path& folder,
                                                const Options& options);

/// An ONNX file with the interface of the original project's.
Result<std::unique_ptr<Engine>> load_export(const std::filesystem::path& file,
                                            const Options& options);

}  // namespace na::chronos
