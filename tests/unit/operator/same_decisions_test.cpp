#include <numbers>

#include "base/text.h"
#include "simulator/simulation.h"
#include "support/printers.h"
#include "unit/operator/fixture.h"

namespace na::test {
namespace {

using model::kMi;
using SameDecisions = OperatorTest;

/// Whole millicores and bytes, which survive the metrics API. Pod 0 is the busiest. On the third
/// day, pod 2's proxy needs more memory than its limit for an hour.
model::PerResource<double> usage_of(const simulator::Replica& replica,
                                    const model::Container& container, Instant now) {
  const Duration elapsed = now - kMonday;
  const double load = 1.5 + std::sin(seconds(elapsed) / seconds(kDay) * 2 * std::numbers::pi);
  const auto hash =
      stable_hash(fmt::format("{}{}{}", replica.key, container.name, elapsed.count()));
  const double noise = 0.9 + static_cast<double>(hash % 200) / 1000;
  const double share = replica.key == "0" ? 2 : 1;
  if (container.name == "app")
    return {std::round(300 * share * load * noise), std::round((300 + 20 * load) * kMi)};
  const bool spike = replica.key == "2" && elapsed >= 60h && elapsed < 61h;
  return {std::round(60 * load * noise), (spike ? 300.0 : 60.0) * kMi};
}

TEST_F(SameDecisions, TheOperatorAndTheSimulatorAgreeForDays) {
  // The app's memory can change only by a rollout; all else is resized in place.
  const std::vector<model::Container> containers{
      {.name = "app",
       .spec = {{1000, 2000}, {1024 * kMi, 2048 * kMi}},
       .restarts_on_resize = {false, true}},
      {.name = "proxy", .spec = {{200, 400}, {128 * kMi, 256 * kMi}}}};
  constexpr int kReplicas = 4;
  const simulator::Workload& real =
      deploy("api", containers, kReplicas,
             "resize: {containerName: '*', limits: Follow, strategy: InPlaceOrRollout}");
  refresh_caches();

  simulator::Simulation simulation;
  simulation.cluster.nodes = world.nodes;
  simulation.cluster.largest_node = world.nodes.at("node").node.allocatable;
  simulator::Autoscaler& twin = simulation.add(
      deployment("api", containers), *caches.autoscalers->find(kNamespace, "api")->spec->settings);
  start_pods(simulation.cluster, twin.workload, kReplicas);

  const Demand demand = [&](const auto& replica, const auto& container) {
    return usage_of(replica, container, now);
  };
  while (now < kMonday + 5 * kDay) {
    tick(demand, 5min);
    simulation.cluster.run_controllers(now);
    simulation.observe(twin, simulation.cluster.run_pods(twin.workload, demand, now));
    twin.health = {now - sources::kMetricsServerMaxAge, true, now - 10min};
    simulation.reconcile(now);

    SCOPED_TRACE("after " + format_duration(now - kMonday));
    for (const auto& [ours, theirs] : std::views::zip(real.replicas, twin.workload.replicas)) {
      ASSERT_EQ(ours.pod->uid, theirs.pod->uid);
      for (const auto& [a, b] : std::views::zip(ours.pod->containers, theirs.pod->containers)) {
        ASSERT_EQ(a.spec.cpu, b.spec.cpu) << ours.key << ' ' << a.name;
        ASSERT_EQ(a.spec.memory, b.spec.memory) << ours.key << ' ' << a.name;
      }
    }
    ASSERT_TRUE(status("api").stored == twin.stored);
  }
  EXPECT_GT(twin.counts.resizes, 200);
  EXPECT_GE(twin.counts.rollouts, 2);
  EXPECT_GE(twin.workload.kills, 1);
  EXPECT_LT(real.replicas[1].pod->containers[0].spec.memory.limit, 1500 * kMi);
}

}  // namespace
}  // namespace na::test
