#pragma once

#include <deque>
#include <mutex>

#include "kube/events.h"
#include "model/workload.h"
#include "sizing/pod_plan.h"

namespace na::controllers {

/// Events on the pods and workloads that we have changed, for whoever describes those. A fleet has
/// more resizes than etcd should have Events, so they wait here, and a later one about the same
/// object replaces an earlier. Safe to share between threads.
class ChangeEvents {
 public:
  /// `applied` is not empty.
  void add_resizes(const model::Target& target, std::span<const sizing::PodPlan* const> applied,
                   Instant now);

  /// Writes up to two, for a workload and for a pod if both wait, while the rate limit has room.
  /// Call it once a second.
  void flush(kube::Client& kube, const std::stop_token& stop);

 private:
  struct Waiting {
    kube::ObjectReference about;
    std::string message;
    Instant at;
  };

  static void push(std::deque<Waiting>& queue, Waiting event);
  std::optional<Waiting> pop(bool workload_first);

  std::mutex mutex_;
  std::deque<Waiting> of_workloads_;
  std::deque<Waiting> of_pods_;
};

}  // namespace na::controllers
