#pragma once

#include <map>
#include <optional>
#include <string>

#include "cluster/pod_store.h"
#include "sources/metrics_server.h"

namespace na::controllers {

/// The memory that each node's containers use above their requests, of those that do not share in
/// its margin. The scheduler does not see it, so the pods that do must hold room for it.
class NeighbourUsage {
 public:
  /// Nothing for a node that is not being sampled.
  using ByNode = std::map<std::string, std::optional<model::Amount>>;
  using SharesMemory = std::function<bool(const model::Pod&)>;

  /// `metrics` is of the whole cluster.
  void add(const sources::PodMetrics& metrics, const cluster::PodStore& pods,
           const SharesMemory& shares, Instant now);

  /// Each node's peak, which fades over days. Nothing if there has been no list since
  /// `fresh_since`.
  std::optional<ByNode> by_node(Instant fresh_since) const;

 private:
  struct Node {
    double peak = 0;
    Instant sampled_at;  ///< Or when it was first seen: a new node takes a while to be scraped.
  };

  std::map<std::string, Node> nodes_;
  Instant added_at_;
};

}  // namespace na::controllers
