#pragma once

#include <functional>
#include <list>
#include <vector>

#include "base/time.h"
#include "model/resource.h"

namespace na::simulator {

using Requests = model::PerResource<model::Amount>;

enum class Consolidation : std::uint8_t {
  /// At each step, it tries the six emptiest nodes, and removes up to a tenth of all.
  kKarpenter,
  /// It removes a node that has been below its threshold for ten minutes, but none within ten
  /// minutes
  /// of adding one.
  kClusterAutoscaler,
  kNone,
};
inline constexpr auto kConsolidations = std::to_array<EnumName<Consolidation>>({
    {Consolidation::kKarpenter, "Karpenter"},
    {Consolidation::kClusterAutoscaler, "ClusterAutoscaler"},
    {Consolidation::kNone, "None"},
});

/// Nodes of one shape, with a scheduler and a node autoscaler. Like the real ones, those two see
/// requests and nothing else.
class NodePool {
 public:
  struct Options {
    Requests size;  ///< What a node has for pods, after its DaemonSets.
    Consolidation consolidation = Consolidation::kKarpenter;
    Duration start_up{};
    double unneeded_below = 0.5;  ///< Cluster Autoscaler's --scale-down-utilization-threshold.
    std::int64_t most_pods = INT64_MAX;
  };

  struct Pod {
    size_t id = 0;
    Requests requests;
    bool evictable = true;
  };

  struct Node {
    std::string name;
    Instant ready_at;
    Requests requested;
    std::vector<Pod> pods;
    std::optional<Instant> unneeded_since;
    bool draining = false;
  };

  /// `has_nodes_at`: nodes that are added then are ready at once, as the cluster's first.
  NodePool(Options options, Instant has_nodes_at)
      : options_(options), added_at_(has_nodes_at), start_(has_nodes_at) {}

  /// Puts the pod on the emptiest node that it fits, ready ones first, or else on a new one. No
  /// request may exceed a node.
  Node& schedule(const Pod& pod, Instant now);
  static void remove(Node& node, size_t pod);
  /// False, and nothing changes, if it does not fit.
  bool resize(Node& node, size_t pod, Requests requests) const;

  /// Removes the nodes whose pods would fit on the others. `evict` must remove the pod that it is
  /// given, and may schedule a replacement.
  void consolidate(Instant now, const std::function<void(size_t)>& evict);

  const std::list<Node>& nodes() const { return nodes_; }
  const Options& options() const { return options_; }

 private:
  bool fits(Requests requested, Requests more) const;
  double fullness(Requests requested) const;
  bool could_drain(const Node& node, Instant now) const;
  std::vector<Node*> candidates(Instant now);

  Options options_;
  std::list<Node> nodes_;  ///< They stay where they are until they are removed.
  std::int64_t added_ = 0;
  Instant added_at_;
  Instant start_;
};

}  // namespace na::simulator
