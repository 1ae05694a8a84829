#pragma once

#include <mutex>

#include "cluster/cluster.h"
#include "controllers/actuation/neighbour_usage.h"
#include "nodes/room_planner.h"

namespace na::controllers {

/// The operator's RoomPlanner, on nodes as the caches show them. Safe to share between threads.
///
/// Planning holds the lock while it asks for peaks, which takes an engine's. So nothing here may be
/// called with an engine's lock held, or its Reconciler's or controller's.
class RoomSharing {
 public:
  using PeaksOf = std::function<estimate::WeekOfPeaks(nodes::WorkloadId, model::Resource)>;

  explicit RoomSharing(const cluster::Cluster& cluster);

  /// Forgets all claims, as for a new term as the leader. Nothing is planned while this is empty.
  void start(PeaksOf peaks_of);
  /// See RoomPlanner::Inputs. It starts out false.
  void set_may_give_back(bool may);

  /// By node, for RoomPlanner::Host. It starts out unknown.
  void set_above_requests(std::optional<NeighbourUsage::ByNode> memory);

  nodes::WorkloadId new_id() { return ++last_id_; }

  /// `about_to_resize`: its nodes are planned at once, so that one write has all of a pod's
  /// changes.
  void post(nodes::WorkloadId workload, std::span<const nodes::PostedClaim> claims,
            bool about_to_resize, Instant now);

  // As RoomPlanner has them.
  std::vector<nodes::WorkloadId> plan(Instant now);
  void give_shares(model::Target& target);
  bool shares_memory();
  NeighbourUsage::SharesMemory memory_sharers();
  void keep_only(const std::function<bool(nodes::WorkloadId)>& is_live);
  nodes::RoomPlanner::Counts counts();

 private:
  std::atomic<nodes::WorkloadId> last_id_ = 0;
  std::mutex mutex_;
  std::optional<NeighbourUsage::ByNode> above_requests_;
  nodes::RoomPlanner planner_;
  nodes::RoomPlanner::Inputs inputs_;
};

}  // namespace na::controllers
