#pragma once

#include <cmath>
#include <limits>
#include <string>
#include <vector>

#include "base/time.h"
#include "model/resource.h"

namespace na::history {

/// Usage that was not measured. It is never taken for zero.
inline constexpr double kGap = std::numeric_limits<double>::quiet_NaN();

inline bool is_gap(double usage) { return std::isnan(usage); }

/// `usage` if a running container could have used that much, otherwise a gap.
inline double usage_or_gap(model::Resource resource, double usage) {
  const bool possible = resource == model::Resource::kCpu ? usage >= 0 : usage > 0;
  return possible && usage < static_cast<double>(model::kLargestAmount) ? usage : kGap;
}

struct Reading {
  std::string pod;
  std::string container;
  model::PerResource<double> usage{kGap, kGap};
  double unreclaimable = kGap;  ///< The part of its memory that is not file cache.
};

/// A measurement other than usage, such as the share of time that a container was throttled.
struct SignalReading {
  std::string name;
  double value = kGap;
};

/// One workload's usage at one time.
struct Frame {
  Instant at;
  std::vector<Reading> readings;
  std::vector<SignalReading> signals;
};

}  // namespace na::history
