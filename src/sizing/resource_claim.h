#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "sizing/size_input.h"

namespace na::sizing {

/// A request as a function of how well off its node is. All pods of a node stand at one level,
/// so that each gives up its margin before any goes below its forecast, and spare room goes where
/// it will be needed. Between two levels it is linear, so curves can be added up.
struct RequestCurve {
  static constexpr int kLeast = 0;  ///< The rules allow no less now.
  // 1 and 2 are its forecast, as far as that is within a part of its usual peak, and within all of
  // it.
  static constexpr int kForecast = 3;
  static constexpr int kNeed = 4;
  static constexpr int kUsualPeak = 5;
  static constexpr int kWeeksPeak = 6;
  static constexpr size_t kLevels = kWeeksPeak + 1;

  std::array<float, kLevels> requests{};  ///< Never falling.

  double at(double level) const;
  /// The highest level at which it is no more than `request`, or else the lowest.
  double level_for(double request) const;
  /// Keeps it between these, of which `least` has the last word.
  void clamp(float least, float most);
  RequestCurve& operator+=(const RequestCurve& other);
};

/// Rounded up.
inline Amount in_granules(Resource resource, Amount amount) {
  return (amount + granule(resource) - 1) / granule(resource);
}

/// What one container, or all of a pod's together, asks of one resource of its node. Amounts are in
/// that resource's granules: millicores, or MiB.
struct ResourceClaim {
  RequestCurve curve;
  float sustained = 0;
  float slack = 0;       ///< See UsageEstimate.
  float least_step = 0;  ///< The smallest change worth making.
  float weeks_peak = 0;
  float floor = 0;       ///< Its `min`.
  float least_kept = 0;  ///< What it counts for while its cycles have not all been seen.
  bool first_day = false;

  ResourceClaim& operator+=(const ResourceClaim& other);
};

/// `most` is what admission allows, and `least` likewise. For memory, `in` has an `own_need`.
ResourceClaim claim_of(const SizeInput& in, Amount least, Amount most);

/// For the CPU of a container that has no samples yet.
ResourceClaim claim_without_samples(Amount request);

}  // namespace na::sizing
