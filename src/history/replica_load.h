#pragma once

#include <cstdint>

#include "base/time.h"
#include "history/held_peak.h"
#include "history/recent_peak.h"
#include "model/resource.h"

namespace na::history {

/// The few numbers kept for one resource of one pod's container. The long history is that of the
/// workload's typical replica; these say how this replica differs from it.
class ReplicaLoad {
 public:
  /// `typical` is the typical replica's usage at the same time. Times must increase.
  void add(model::Resource resource, Instant at, double usage, double typical);

  /// Counts the latest sample toward `held_peak`, which is as of `latest_at`.
  void hold_latest() { held_.add(latest_); }
  void hold(double usage) { held_.add(usage); }
  const HeldPeak& held_peak() const { return held_; }

  /// Carries a figure about the typical replica, such as its forecast, over to this one.
  double scale(double typical) const;

  double latest() const { return latest_; }
  double recent_peak() const { return recent_peak_.value(); }
  Instant latest_at() const { return latest_at_; }
  Duration observed() const {
    return std::max<Duration>(latest_at_ - Instant(first_second_ * 1s), 0s);
  }
  std::uint32_t samples() const { return samples_; }

  void archive(auto& archive) {
    archive(first_second_, latest_at_, recent_peak_, latest_, own_peak_, typical_peak_, samples_);
    if (archive.has_version(2)) archive(held_);
  }

 private:
  Instant latest_at_;
  std::uint32_t first_second_ = 0;  ///< Since the epoch.
  RecentPeak recent_peak_;
  float latest_ = 0;
  // Both fade at one rate over the same samples, so for a lone replica they are equal.
  float own_peak_ = 0;
  float typical_peak_ = 0;
  std::uint32_t samples_ = 0;
  HeldPeak held_;
};

}  // namespace na::history
