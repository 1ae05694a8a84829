#pragma once

#include "kube/client.h"
#include "nodes/priority.h"

namespace na::controllers {

/// What may be written in one turn that the ActuationQueue has given to a workload. A turn is
/// short, so that a large workload cannot keep others waiting; what is left goes back in the queue.
class WriteBudget {
 public:
  static constexpr Duration kTurn = 500ms;

  /// Make it just before the first write. `granted` is the priority that the turn was given for.
  WriteBudget(kube::Client& kube, nodes::Priority granted, std::stop_token stop,
              Duration length = kTurn)
      : kube_(kube), granted_(granted), stop_(std::move(stop)), until_(uptime() + length) {}

  /// A routine write needs half of the rate limit to be unused, so it never delays the others.
  /// Only in a turn that was given for such writes does this wait for that.
  bool allows(nodes::Priority priority) const {
    using enum nodes::Priority;
    if (priority == kRescue) return true;
    if (uptime() >= until_) return false;
    return priority != kRoutine || kube_.wait_for_spare(granted_ == kRoutine ? until_ : 0s, stop_);
  }

 private:
  kube::Client& kube_;
  nodes::Priority granted_;
  std::stop_token stop_;
  Duration until_;  ///< An uptime.
};

}  // namespace na::controllers
