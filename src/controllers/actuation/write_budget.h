#pragma once

#include "kube/client.h"
#include "nodes/priority.h"

namespace na::controllers {

/// What may be written in one turn that the ActuationQueue has given to a workload. A turn is
/// short, so that a large workload cannot keep others waiting; what is left goes back in the queue.
class WriteBudget {
 public:
  /// Make it just before the first write. `granted` is the priority that the turn was given for.
  WriteBudget(kube::Client& kube, nodes::Priority granted, std::stop_token stop, Duration length)
      : kube_(kube), granted_(granted), stop_(std::move(stop)), until_(uptime() + length) {}

  /// A routine write needs half of the rate limit to be unused, so it never delays the others.
  /// Only in a turn that was given for such writes does this wait for that.
  bool allows(nodes::Priority priority) const {
    using enum nodes::Priority;
    if (priority == kRescue) return true;
    if (uptime() >= until_) return false;
    if (priority != kRoutine || kube_.has_spare()) return true;
    rate_limited_ = true;
    return granted_ == kRoutine && kube_.wait_for_spare(until_, stop_);
  }

  /// Whether a write has had to wait for the rate limit, or has been put off by it.
  bool rate_limited() const { return rate_limited_; }

 private:
  kube::Client& kube_;
  nodes::Priority granted_;
  std::stop_token stop_;
  Duration until_;  ///< An uptime.
  mutable bool rate_limited_ = false;
};

}  // namespace na::controllers
