#pragma once

#include <cmath>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "base/time.h"
#include "model/pod.h"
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

/// How much a container has had to wait, as shares of a rate's window. 0 where it is not measured.
struct Pressure {
  float throttled = 0;  ///< Of its CFS periods.
  /// Of the time, in which some task of it waited for the resource (PSI).
  model::PerResource<float> stalled;

  // Some of each is usual, and harmless.
  bool is_throttled() const { return throttled >= 0.25F; }
  bool is_stalled(model::Resource resource) const { return stalled[resource] >= 0.1F; }
};

struct Reading {
  std::string pod;
  std::string container;
  model::PerResource<double> usage{kGap, kGap};
  double unreclaimable = kGap;  ///< The part of its memory that is not file cache.
  /// Of a container of the past. That of a present one is read from its pod.
  std::optional<model::StartUpTimes> start_up;
  Pressure pressure;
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
  Duration window{};  ///< The time up to `at` over which CPU is averaged.
};

}  // namespace na::history
