#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "base/result.h"
#include "forecast/chronos/options.h"

namespace na::bench {

/// One way of forecasting series of 512 samples on one thread.
struct Setup {
  using Run = std::function<Result<>()>;

  std::string name;
  int horizon = 0;
  int series = 0;    ///< Forecast by each run.
  double flops = 0;  ///< In one series' matrix products; 0 where they are not in floats.
  std::function<Result<Run>()> load;
};

/// The stock export of `checkpoint`, driven as the original project does: a series at a time, and
/// always 64 steps ahead.
Result<Setup> original(const std::filesystem::path& checkpoint, const std::filesystem::path& file);

Result<Setup> ours(std::string_view name, const std::filesystem::path& checkpoint,
                   chronos::Precision precision, int horizon);

}  // namespace na::bench
