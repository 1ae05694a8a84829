#include "cli/scan_nodes.h"

#include "backtest/fleet/rules.h"
#include "base/system.h"
#include "base/text.h"
#include "cli/parallel.h"
#include "cli/progress.h"

namespace na::cli {

void count_nodes(std::span<const scan::Pool> pools, std::span<const model::Target> targets,
                 std::span<const Result<scan::ScanResult>> results, Duration step,
                 const simulator::NodePool::Options& nodes, const model::Settings& settings,
                 report::Fleet& report) {
  constexpr size_t kRules = report::kNodeRules.size();
  std::vector<backtest::Fleet> fleets;
  std::int64_t left_out = 0;
  for (const scan::Pool& pool : pools) {
    std::optional<backtest::Fleet> fleet = fleet_of(pool, targets, results, step, nodes);
    if (!fleet) {
      left_out += pool.nodes;
      continue;
    }
    const auto pods = static_cast<std::int64_t>(fleet->pods());
    report.pools.push_back({.name = printable(pool.name),
                            .nodes_now = pool.nodes,
                            .allocatable = pool.allocatable,
                            .pods = std::llround(static_cast<double>(pods) * pool.scale),
                            .simulated_pods = pods,
                            .room_for_pods = pool.room_for_pods});
    fleets.push_back(std::move(*fleet));
  }
  if (fleets.empty()) return;

  Progress progress("Simulating " + counted(fleets.size(), "node pool"));
  std::atomic<size_t> done = 0;
  for_each_in_parallel(fleets.size() * kRules, usable_cores(), [&](size_t i) {
    const size_t rule = i % kRules;
    model::Settings own = settings;
    own.strategy = report::kNodeRules.at(rule) == "InPlace" ? model::Strategy::kInPlace
                                                            : model::Strategy::kInPlaceOrMove;
    report::PoolNodes& pool = report.pools[i / kRules];
    backtest::FleetScore& score = pool.rules.at(rule) =
        rule == 0 ? simulate_templates(fleets[i / kRules]) : simulate_ours(fleets[i / kRules], own);
    score.mean_nodes *= static_cast<double>(pool.pods) / static_cast<double>(pool.simulated_pods);
    progress.show(++done, fleets.size() * kRules);
  });
  if (left_out > 0)
    report.notes.push_back(fmt::format("Pools with no scanned pod are not counted; they have {}",
                                       counted(left_out, "node")));
  if (std::ranges::any_of(report.pools,
                          [](const auto& pool) { return pool.simulated_pods < pool.pods; }))
    report.notes.emplace_back(
        "Nodes are scaled up from a sample of pods; --simulated-pods sets its size");
}

}  // namespace na::cli
