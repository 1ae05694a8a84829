#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "base/result.h"
#include "forecast/chronos/options.h"

namespace na::chronos {

/// Evenly spaced samples, oldest first, in any unit. NaN is a gap.
using Series = std::vector<double>;

/// [level][step], in the series' unit. All are finite, and at each step they rise with the level.
using Quantiles = std::vector<std::vector<double>>;

class Engine;

/// Chronos-2 on ONNX Runtime, which is loaded with the first model. Safe to share between threads.
class Model {
 public:
  /// `path` is a checkpoint as published (a folder with config.json and model.safetensors), or a
  /// FILE.onnx with the interface of the original project's export. Errors name the file at fault.
  static Result<Model> load(const std::filesystem::path& path, const Options& options = {});

  Model(Model&&) noexcept;
  Model& operator=(Model&&) noexcept;
  ~Model();

  /// The name of the folder or file, or "owner/name" within a hub cache.
  const std::string& name() const { return name_; }
  /// The levels of the quantiles, ascending.
  const std::vector<double>& levels() const { return levels_; }
  int max_context() const { return max_context_; }
  int max_horizon() const { return max_horizon_; }
  /// How many of a series' latest samples a forecast uses.
  int context_length() const { return context_length_; }

  /// One result for each series, in order, and none depends on the other series. A series fails
  /// alone if it has no observation or its forecast is not finite. The call fails if the horizon
  /// is out of range, the runtime fails, or `stop` is requested, which is noticed between batches.
  Result<std::vector<Result<Quantiles>>> predict(std::span<const Series> series, int horizon,
                                                 const std::stop_token& stop = {}) const;

 private:
  Model(std::unique_ptr<Engine> engine, std::string name, int context_length);

  std::unique_ptr<Engine> engine_;
  std::string name_;
  std::vector<double> levels_;
  int max_context_;
  int max_horizon_;
  int context_length_;
};

}  // namespace na::chronos
