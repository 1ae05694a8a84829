#pragma once

#include <cmath>
#include <optional>

#include "estimate/replica_map.h"

namespace na::estimate {

/// The share of pod-days on which usage passed the request, over about two weeks.
class DaysShort {
 public:
  /// Call before the samples of each time.
  void advance(Instant at, ReplicaMap& replicas) {
    const auto day = static_cast<std::int32_t>(at.time_since_epoch() / kDay);
    if (day == day_) return;
    if (day_ != 0) days_ += static_cast<float>(replicas.size());
    day_ = day;
    days_ *= kKeptEachDay;
    short_ *= kKeptEachDay;
    for (auto& [pod, replica] : replicas) replica.begin_day();
  }

  void add(ReplicaStats& replica, double usage) {
    if (replica.is_first_excess_today(usage)) ++short_;
  }

  /// Nothing before the first call of `advance`.
  std::optional<double> share(size_t replicas) const {
    if (day_ == 0) return std::nullopt;
    return std::min(short_ / std::max(days_ + static_cast<float>(replicas), 1.0F), 1.0F);
  }

  void archive(auto& archive) { archive(day_, days_, short_); }

 private:
  static constexpr float kKeptEachDay = 13.0F / 14;

  std::int32_t day_ = 0;
  float days_ = 0;
  float short_ = 0;
};

}  // namespace na::estimate
