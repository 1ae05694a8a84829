#pragma once

#include <span>
#include <vector>

#include "base/result.h"

namespace na::chronos {

/// The end of a series, standardised in doubles: as floats, a large and steady memory figure would
/// lose most of its variation.
struct Context {
  std::vector<double> scores;  ///< Deviations from the mean. NaN is a gap.
  double mean = 0;
  double deviation = 0;
  bool constant = false;  ///< If so, `deviation` is the official model's stand-in for zero.

  /// From the last `length` samples, which must hold an observation and no infinity.
  static Result<Context> of(std::span<const double> series, size_t length);

  /// The score at `index` when the context is padded with gaps, on the left, to `length`.
  double padded(size_t index, size_t length) const;
};

}  // namespace na::chronos
