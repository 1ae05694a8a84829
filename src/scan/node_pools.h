#pragma once

#include "backtest/fleet/fleet.h"
#include "kube/client.h"
#include "model/workload.h"

namespace na::scan {

/// Nodes that stand in for each other, and what runs on them.
struct Pool {
  /// Pods that are alike: a scanned workload's, or one of anything else.
  struct Pods {
    std::optional<size_t> target;
    backtest::FleetWorkload workload;  ///< Without usage.
  };

  std::string name;
  std::int64_t nodes = 0;
  // Of the mean node, where shapes differ.
  simulator::Requests allocatable;
  simulator::Requests of_daemons;
  std::int64_t room_for_pods = 0;  ///< Beside those.

  std::vector<Pods> sample;  ///< Stands for all of its pods but the daemons.
  double scale = 1;          ///< All of those, over the sample.
};

/// Reads every node and pod. `targets` are the scanned workloads. Where pools have more than
/// `most_pods` in all, each keeps an even sample. A pool without a scanned pod keeps none.
Result<std::vector<Pool>> read_pools(kube::Client& client, std::span<const model::Target> targets,
                                     size_t most_pods);

}  // namespace na::scan
