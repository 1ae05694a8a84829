#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "history/series.h"

namespace na::forecast {

/// The level that a workload's busiest replica has reached in the last eight days. A size that only
/// a rollout can change has to cover that, or every daily cycle would cause two.
class LastingPeak {
 public:
  explicit LastingPeak(model::Resource resource) : resource_(resource) {}

  /// The highest usage among the replicas at one time.
  void add(double busiest);
  /// Call after each step. For CPU, a spike counts only if such spikes are more common than `risk`.
  void advance(const history::Series& series, double risk);

  /// See Series.
  void repeat_last_week(Instant until);

  double value() const;
  /// Those of the days that have any, oldest first. The last is not over yet.
  std::vector<double> by_day() const;

  void archive(Archive& archive);

 private:
  static constexpr size_t kDays = 8;
  static constexpr float kUnset = 1e30F;

  model::Resource resource_;
  float step_low_ = kUnset;
  float step_high_ = 0;
  std::array<float, 3> recent_lows_{};
  std::array<float, kDays + 1> by_day_{};
  std::int64_t day_ = 0;
  std::int64_t slot_ = 0;
  history::Code usual_ = history::kNoCode;
};

}  // namespace na::forecast
