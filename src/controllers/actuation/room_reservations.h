#pragma once

#include <mutex>
#include <span>

#include "cluster/cluster.h"
#include "nodes/room_ledger.h"

namespace na::controllers {

/// The operator's RoomLedger, kept in step with the caches. Safe to share between threads.
class RoomReservations {
 public:
  explicit RoomReservations(const cluster::Cluster& cluster) : cluster_(cluster) {}

  /// For each pod's plan; unset for one that changes nothing. It notes where room is short, too.
  std::vector<std::optional<nodes::Priority>> prioritise(const model::Target& target,
                                                         const sizing::Plan& plan, Instant now);

  /// Whether each of these may be written now. One may not if its room has gone, or if the cache
  /// does not yet show our last resize of its pod. They are checked together, since a quota would
  /// show the first one's growth while that is still reserved, and so count it twice.
  /// Call `finish` for each that may.
  std::vector<bool> reserve(const model::Target& target,
                            std::span<const sizing::PodPlan* const> plans);

  /// `version` is the pod's after the write. Unset if it was not written; empty if that is unknown.
  void finish(const model::Pod& pod, const std::optional<std::string>& version);

 private:
  struct InFlight {
    std::string ns;
    std::string name;
    std::int64_t version = INT64_MAX;  ///< The cache shows the write from this one on.
    Duration until = Duration::max();  ///< An uptime, in case it never does.
    bool in_doubt = false;             ///< It got no answer, so it may be tried again.
  };

  void release_those_in_the_cache();

  const cluster::Cluster& cluster_;
  std::mutex mutex_;
  nodes::RoomLedger ledger_;
  std::map<std::string, InFlight> in_flight_;  ///< By the pod's UID.
};

}  // namespace na::controllers
