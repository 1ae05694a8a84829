#include "report/nodes.h"

#include <algorithm>

#include "report/fleet.h"

namespace na::report {

std::string_view PoolNodes::filled_by(size_t rule) const {
  const backtest::FleetScore& score = rules.at(rule);
  const double of_pods =
      static_cast<double>(pods) / (score.mean_nodes * static_cast<double>(room_for_pods));
  if (of_pods > std::max(score.requested.cpu, score.requested.memory)) return "pods";
  return score.requested.cpu >= score.requested.memory ? "cpu" : "memory";
}

NodeTotal Fleet::node_total(size_t rule) const {
  NodeTotal total;
  double pods = 0;
  for (const PoolNodes& pool : pools) pods += static_cast<double>(pool.pods);
  for (const PoolNodes& pool : pools) {
    const backtest::FleetScore& score = pool.rules.at(rule);
    total.nodes += score.mean_nodes;
    for (const model::Resource resource : model::kResources)
      total.monthly_cost +=
          score.mean_nodes *
          prices.monthly(resource, static_cast<double>(pool.allocatable[resource]));
    total.cpu_short += score.time_short.cpu * static_cast<double>(pool.pods) / pods;
    total.moves += score.moves * static_cast<double>(pool.pods) / pods;
  }
  return total;
}

}  // namespace na::report
