#include <numbers>

#include "backtest/fleet/rules.h"
#include "backtest/tuned_vpa.h"
#include "report/simulation.h"
#include "support/results.h"
#include "support/traces.h"

namespace na::test {
namespace {

using backtest::Fleet;
using backtest::FleetScore;
using model::kGi;
using simulator::Consolidation;

/// 32 pods that peak near one core by day, with templates of two, on nodes of eight.
Fleet office_hours(Duration length = 4 * kDay) {
  std::vector<history::Trace> traces;
  for (unsigned i = 0; i < 4; ++i) {
    Noise noise(0.05, i + 1);
    traces.push_back(generated(length, 5min, [&](Duration at) {
      const double sun = -std::cos(seconds(at - i * 30min) / seconds(kDay) * 2 * std::numbers::pi);
      return (150 + 850 * std::max(sun, 0.0)) * noise();
    }));
    traces.back().name = std::to_string(i);
  }
  Fleet fleet{.nodes = {{8000, 64 * kGi}}};
  must(add_traces(fleet, traces, {.replicas = 8, .requests = {2000, kGi}}));
  return fleet;
}

model::Settings with_moves() { return {.strategy = model::Strategy::kInPlaceOrMove}; }

TEST(FleetSimulation, KeepHoldsThePromiseWhereReleaseIsStranded) {
  const Fleet fleet = office_hours();
  const FleetScore kept = simulate_ours(fleet, {});
  EXPECT_LT(kept.time_short.cpu, 0.0125);
  EXPECT_LT(kept.mean_nodes, 0.7 * simulate_templates(fleet).mean_nodes);
  EXPECT_LT(kept.moves, 0.2) << "new pods and running ones disagree, so consolidation loops";
  EXPECT_GT(simulate_ours(fleet, {.node_room = model::NodeRoomPolicy::kRelease}).time_short.cpu,
            0.2);
}

TEST(FleetSimulation, MovesGiveNodesBackAtNightAndUnmovablePodsKeepTheirs) {
  Fleet fleet = office_hours();
  const FleetScore kept = simulate_ours(fleet, {});
  const FleetScore moved = simulate_ours(fleet, with_moves());
  EXPECT_LT(moved.time_short.cpu, 0.0125);
  EXPECT_LT(moved.mean_nodes, 0.85 * kept.mean_nodes);
  for (backtest::FleetWorkload& workload : fleet.workloads) workload.movable = false;
  EXPECT_EQ(simulate_ours(fleet, with_moves()).node_hours, kept.node_hours);
}

TEST(FleetSimulation, ReleasesAtNightAndSlowNodesStrandNobody) {
  Fleet fleet = office_hours(6 * kDay);
  fleet.daily_releases = true;
  fleet.nodes.start_up = 4min;
  EXPECT_LT(simulate_ours(fleet, {}).time_short.cpu, 0.0125);
  EXPECT_LT(simulate_ours(fleet, with_moves()).time_short.cpu, 0.02);
}

TEST(FleetSimulation, NoPlacementDependsOnALaterSample) {
  constexpr size_t kChangedFrom = 2 * 288 + 100;
  const Fleet fleet = office_hours(3 * kDay);
  Fleet other = fleet;
  for (backtest::FleetWorkload& workload : other.workloads) {
    for (auto& usage : workload.usage | std::views::drop(kChangedFrom))
      usage = {3 * usage.cpu, 3 * usage.memory};
  }
  for (const model::Settings& settings : {model::Settings(), with_moves()}) {
    const auto placements_of = [&](const Fleet& one) {
      std::array<std::string, 2> before_and_after;
      simulate_ours(
          one, settings, forecast::without_model, [&](const backtest::Placement& placement) {
            report::add_placement(
                before_and_after.at(placement.at > one.time_of(kChangedFrom) ? 1 : 0), placement);
          });
      return before_and_after;
    };
    const auto [ours, theirs] = std::pair(placements_of(fleet), placements_of(other));
    EXPECT_TRUE(ours[0] == theirs[0]);
    EXPECT_FALSE(ours[1] == theirs[1]);
  }
}

TEST(FleetSimulation, MemoryCanBeWhatFillsTheNodesAndAPodThatLacksItMoves) {
  Fleet fleet = office_hours(3 * kDay);
  fleet.nodes.size = {64'000, 8 * kGi};
  for (auto& usage : fleet.workloads[0].usage | std::views::drop(400))
    usage.memory = static_cast<float>(3 * kGi);
  EXPECT_GT(simulate_ours(fleet, {}).time_short.memory, 0.05);
  const FleetScore moved = simulate_ours(fleet, with_moves());
  EXPECT_EQ(moved.time_short.memory, 0);
  EXPECT_GT(moved.requested.memory, moved.requested.cpu);
}

TEST(FleetSimulation, PodsThatPeakAtDifferentTimesShareOneMemoryMargin) {
  std::vector<history::Trace> traces;
  for (int i = 0; i < 12; ++i) {
    Noise noise(0.01, i + 1);
    history::Trace& trace = traces.emplace_back(generated(4 * kDay, 5min, [](auto) { return 10; }));
    trace.name = std::to_string(i);
    for (history::Trace::Row& row : trace.rows)
      row.usage.memory = ((row.at - kMonday) % kDay / 2h == i ? 1.0 : 0.5) * kGi * noise();
  }
  Fleet fleet{.nodes = {{64'000, 12 * kGi}}};
  must(add_traces(fleet, traces, {.replicas = 6, .requests = {10, 2 * kGi}}));
  const FleetScore shared =
      simulate_ours(fleet, {.memory_headroom = model::MemoryHeadroom::kPerNode});
  EXPECT_LT(shared.mean_nodes, 0.8 * simulate_ours(fleet, {}).mean_nodes);
  EXPECT_EQ(shared.overruns.memory, 0);
  EXPECT_LT(shared.time_short.memory, 0.02);
  EXPECT_LT(shared.resizes, 12);
}

TEST(NodePool, EachAutoscalerGivesNodesBackInItsOwnWay) {
  // Three nodes of four pods, which then ask for this share of a node in all.
  const auto nodes_after = [](Consolidation way, double share, Duration wait,
                              bool evictable = true) {
    simulator::NodePool pool({{4000, kGi}, way}, kMonday);
    std::vector<simulator::NodePool::Node*> placed;
    placed.reserve(12);
    for (size_t i = 0; i < 12; ++i)
      placed.push_back(&pool.schedule({i, {1000, 0}, evictable}, kMonday));
    const simulator::Requests cut{std::llround(1000 * share), 0};
    for (size_t i = 0; i < placed.size(); ++i) pool.resize(*placed[i], i, cut);
    for (Instant now = kMonday; now <= kMonday + wait; now += 1min) {
      pool.consolidate(now, [&](size_t pod) {
        simulator::NodePool::remove(*placed[pod], pod);
        placed[pod] = &pool.schedule({pod, cut}, now);
      });
    }
    return pool.nodes().size();
  };
  EXPECT_EQ(nodes_after(Consolidation::kKarpenter, 0.6, 0s), 2);
  EXPECT_EQ(nodes_after(Consolidation::kKarpenter, 0.7, 1h), 3) << "the pods would not fit";
  EXPECT_EQ(nodes_after(Consolidation::kKarpenter, 0.1, 1h, false), 3);
  EXPECT_EQ(nodes_after(Consolidation::kClusterAutoscaler, 0.6, 1h), 3);
  EXPECT_EQ(nodes_after(Consolidation::kClusterAutoscaler, 0.4, 9min), 3);
  EXPECT_EQ(nodes_after(Consolidation::kClusterAutoscaler, 0.4, 10min), 2);
  EXPECT_EQ(nodes_after(Consolidation::kNone, 0.1, 1h), 3);
}

TEST(TunedVpa, LiesBetweenTheBestSettingsOnEitherSideOfTheRisk) {
  const std::vector<backtest::VpaTrial> trials{
      {{0.7}, 0.03, 100}, {{0.8}, 0.02, 250}, {{0.9}, 0.01, 200}};
  EXPECT_NEAR(tune_vpa(trials, 0.02).cost, 150, 1e-9);
  EXPECT_EQ(tune_vpa(trials, 0.02).nearest.tuning.percentile, 0.9);
  EXPECT_EQ(tune_vpa(trials, 0.001).cost, 200);
  EXPECT_EQ(tune_vpa(trials, 0.5).cost, 100);
}

}  // namespace
}  // namespace na::test
