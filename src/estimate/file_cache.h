#pragma once

#include "estimate/usage_estimate.h"
#include "history/held_peak.h"

namespace na::estimate {

/// How a container's memory divides into file cache and what cannot be reclaimed, in the replica
/// that has the most of the latter.
class FileCache {
 public:
  /// Times must not go back.
  void add(Instant at, double usage, double unreclaimable);

  /// For a replica that used `usage` at its latest sample. Nothing unless cache has been a notable
  /// part of usage for as long as peaks are kept.
  std::optional<CacheSplit> split(double usage, Instant at) const;

  void archive(auto& archive) { archive(peak_, second_, notable_second_, unreclaimable_, cache_); }

 private:
  history::HeldPeak peak_;
  // Since the epoch.
  std::uint32_t second_ = 0;
  std::uint32_t notable_second_ = 0;
  float unreclaimable_ = 0;
  float cache_ = 0;
};

}  // namespace na::estimate
