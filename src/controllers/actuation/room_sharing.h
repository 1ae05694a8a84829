#pragma once

#include <mutex>

#include "cluster/cluster.h"
#include "nodes/room_planner.h"

namespace na::controllers {

/// With nodes as the caches show them.
inline nodes::RoomPlanner::Inputs planner_inputs(
    const cluster::Cluster& cluster,
    std::function<estimate::WeekOfPeaks(nodes::WorkloadId)> peaks_of) {
  const auto host_of = [&cluster](const std::string& node) {
    return cluster.host(node).transform([&](model::NodeRoom room) {
      return nodes::RoomPlanner::Host{std::move(room), cluster.pods->load_on(node, "").leaving};
    });
  };
  return {host_of, std::move(peaks_of)};
}

/// The operator's RoomPlanner. Safe to share between threads.
///
/// `plan` holds the lock while it asks for peaks, which takes an engine's. So nothing here may be
/// called with an engine's lock held, or its Reconciler's.
class RoomSharing {
 public:
  nodes::WorkloadId new_id() { return ++last_id_; }

  decltype(auto) with_planner(const auto& use) {
    const std::scoped_lock lock(mutex_);
    return use(planner_);
  }

 private:
  std::atomic<nodes::WorkloadId> last_id_ = 0;
  std::mutex mutex_;
  nodes::RoomPlanner planner_;
};

}  // namespace na::controllers
