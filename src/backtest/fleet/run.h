#pragma once

#include <functional>

#include "backtest/fleet/fleet.h"

namespace na::backtest {

class FleetRun;

/// A way to size a fleet's pods. It sees a step's usage only after that step's sizes are fixed.
class FleetRule {
 public:
  virtual ~FleetRule() = default;

  /// The requests of a pod that is created now, to replace this one or as the first.
  virtual simulator::Requests create(const FleetRun& run, size_t pod) = 0;
  /// The pod that was last created for this one has taken its place.
  virtual void started(const FleetRun& /*run*/, size_t /*pod*/) {}
  /// Resizes and replaces pods, through `run`.
  virtual void act(FleetRun& run) = 0;
  virtual void observe(const FleetRun& run, size_t step) = 0;
};

/// How a rule did, after the warm-up.
struct FleetScore {
  double node_hours = 0;
  double mean_nodes = 0;
  model::PerResource<double> paid;       ///< The nodes' capacity over usage; 0 without usage.
  model::PerResource<double> requested;  ///< Requests over the nodes' capacity.
  model::PerResource<double>
      time_short;  ///< The share of samples above the request, or with no node.
  model::PerResource<double>
      overruns;        ///< The share of node-days on which usage exceeded the node.
  double moves = 0;    ///< For each pod and day, whoever evicted it. Releases do not count.
  double resizes = 0;  ///< For each pod and day.
};

/// Where a pod is, and what it asks for, from one sample on.
struct Placement {
  Instant at;
  const FleetWorkload& workload;
  int replica;
  std::string_view node;
  simulator::Requests requests;
};
using PlacementSink = std::function<void(const Placement&)>;

/// A fleet under one rule. At each step, the rule acts, releases roll, the node autoscaler
/// consolidates, and then the sample is taken.
class FleetRun {
 public:
  struct Pod {
    size_t workload = 0;
    int replica = 0;
    simulator::Requests requests;
    simulator::NodePool::Node* node = nullptr;
  };

  enum class Order : std::uint8_t {
    kEvictFirst,  ///< The pod is down until its replacement's node is ready.
    kRoomFirst,   ///< It goes on until then, as in a rolling update with a surge.
  };

  static FleetScore score(const Fleet& fleet, FleetRule& rule,
                          const PlacementSink& placements = {});

  const Fleet& fleet() const { return fleet_; }
  Instant now() const { return now_; }
  const std::vector<Pod>& pods() const { return pods_; }
  const std::list<simulator::NodePool::Node>& nodes() const { return pool_.nodes(); }

  /// False if it does not fit its node.
  bool resize(size_t pod, simulator::Requests requests);
  /// Returns whether that is done. If not, it will be once a node is ready.
  bool move(size_t pod, Order order) { return replace(pod, order, true); }

 private:
  /// A replacement that waits for its node.
  struct Waiting {
    simulator::NodePool::Node* node = nullptr;
    simulator::Requests requests;
    bool is_move = false;
  };

  FleetRun(const Fleet& fleet, FleetRule& rule)
      : fleet_(fleet), rule_(rule), pool_(fleet.nodes, fleet.start), now_(fleet.start) {}

  void create_pods();
  void advance(size_t step);
  bool replace(size_t pod, Order order, bool is_move);
  void start(size_t pod);

  const Fleet& fleet_;
  FleetRule& rule_;
  simulator::NodePool pool_;
  Instant now_;
  std::vector<Pod> pods_;
  std::vector<Waiting> waiting_;  ///< By pod.
  std::int64_t moves_ = 0;
  std::int64_t resizes_ = 0;
};

}  // namespace na::backtest
