#pragma once

#include <map>
#include <optional>
#include <string>

#include "cluster/pod_store.h"
#include "sources/metrics_server.h"

namespace na::controllers {

/// The memory that each node's containers use above their requests, of those that we have not
/// sized. The scheduler does not see it, so pods that share a node's margin must hold room for it.
class NeighbourUsage {
 public:
  using ByNode = std::map<std::string, model::Amount>;

  /// `metrics` is of the whole cluster.
  void add(const sources::PodMetrics& metrics, const cluster::PodStore& pods, Instant now);

  /// Each node's peak, which fades over days. Nothing if there has been no list since
  /// `fresh_since`.
  std::optional<ByNode> by_node(Instant fresh_since) const;

 private:
  std::map<std::string, double> peaks_;
  Instant added_at_;
};

}  // namespace na::controllers
