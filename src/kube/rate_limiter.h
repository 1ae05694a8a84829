#pragma once

#include <algorithm>
#include <cmath>
#include <mutex>

#include "base/time.h"

namespace na::kube {

/// A token bucket that holds one second's worth of calls. Safe to share between threads.
class RateLimiter {
 public:
  explicit RateLimiter(double per_second)
      : per_second_(per_second), burst_(std::max(per_second, 1.0)), tokens_(burst_) {}

  /// Takes a turn, and returns how long the caller must wait for it. `now` is an uptime.
  Duration reserve(Duration now) {
    const std::scoped_lock lock(mutex_);
    refill(now);
    --tokens_;
    return time_until(0);
  }

  /// Whether a call that can wait may go now: half of the bucket is kept for those that cannot.
  bool has_spare(Duration now) {
    const std::scoped_lock lock(mutex_);
    refill(now);
    return time_until(std::max(burst_ / 2, 1.0)) == 0s;
  }

 private:
  void refill(Duration now) {
    now = std::max(now, last_);
    tokens_ = std::min(burst_, tokens_ + seconds(now - last_) * per_second_);
    last_ = now;
  }

  Duration time_until(double tokens) const {
    return Duration(std::llround(std::max(0.0, tokens - tokens_) / per_second_ * 1e3));
  }

  std::mutex mutex_;
  double per_second_;
  double burst_;
  double tokens_;
  Duration last_{};
};

}  // namespace na::kube
