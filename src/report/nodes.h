#pragma once

#include <array>

#include "backtest/fleet/run.h"

// How many nodes a cluster's own pools would take.
namespace na::report {

/// Today's requests, and then each strategy.
inline constexpr std::array<std::string_view, 3> kNodeRules{"today", "InPlace", "InPlaceOrMove"};

struct PoolNodes {
  std::string name;
  std::int64_t nodes_now = 0;
  simulator::Requests allocatable;  ///< Of one node.
  std::int64_t pods = 0;            ///< Without daemons.
  std::int64_t simulated_pods = 0;
  /// For each of `kNodeRules`, with `mean_nodes` scaled up to the whole pool.
  std::array<backtest::FleetScore, kNodeRules.size()> rules;
  std::int64_t room_for_pods = 0;  ///< On one node.

  /// "cpu", "memory" or "pods": what leaves the least room on its nodes under a rule.
  std::string_view filled_by(size_t rule) const;
};

/// All pools together, under one rule.
struct NodeTotal {
  double nodes = 0;
  double monthly_cost = 0;
  double cpu_short = 0;
  double moves = 0;  ///< For each pod and day.
};

}  // namespace na::report
