#include <gmock/gmock.h>

#include "backtest/recorded_workload.h"
#include "controllers/autoscaler/recommendations.h"
#include "engine/checkpoint.h"
#include "engine/print.h"
#include "support/printers.h"
#include "support/results.h"
#include "support/traces.h"

namespace na::test {
namespace {

using model::Amount;
using model::kMi;

/// Workloads on one node of two cores.
class Simulator : public testing::Test {
 protected:
  Simulator() { simulation.cluster.nodes["node"] = {{"node", "", {2000, 64 * model::kGi}}}; }

  simulator::Autoscaler& add(const std::string& name, Amount request, int replicas = 1) {
    simulator::Autoscaler& added = simulation.add(
        {{.name = name, .template_containers = {{"app", {}, {{request}, {120 * kMi}}}}}},
        {.headroom_percent = 20, .node_room = node_room});
    for (int i = 0; i < replicas; ++i) {
      const std::string key = std::to_string(i);
      simulation.cluster.start_pod(added.workload, key,
                                   simulation.cluster.new_pod(added.workload, key, "node", now));
    }
    all.push_back(&added);
    return added;
  }

  /// No resize may ever be held back, since the node's room is known.
  void run(Duration length, const std::function<double(const std::string&)>& cpu,
           Duration step = 1min) {
    for (const Instant end = now + length; now < end;) {
      simulation.cluster.run_controllers(now += step);
      for (simulator::Autoscaler* one : all) {
        const auto demand = [&](auto&&...) {
          return model::PerResource<double>{cpu(one->workload.spec.name), 100.0 * kMi};
        };
        simulation.observe(*one, simulation.cluster.run_pods(one->workload, demand, now));
        ASSERT_EQ(one->workload.replicas[0].pod->resize, model::ResizeState::kNone);
      }
      simulation.reconcile(now);
    }
  }

  static auto steady(double cpu) {
    return [=](const std::string&) { return cpu; };
  }
  static Amount request_of(const simulator::Autoscaler& one) {
    return one.workload.replicas[0].pod->containers[0].spec.cpu.request;
  }
  api::Recommendation cpu_of(const simulator::Autoscaler& one) const {
    return *controllers::recommendations_of(one.snapshot, one.decision, now).at(0).cpu;
  }

  Instant now = kMonday;
  model::NodeRoomPolicy node_room = model::NodeRoomPolicy::kKeep;
  simulator::Simulation simulation;
  std::vector<simulator::Autoscaler*> all;
};

TEST_F(Simulator, WorkloadsShareANodeAndRoomThatOneGivesBackGoesToAnother) {
  node_room = model::NodeRoomPolicy::kRelease;
  const simulator::Autoscaler& a = add("a", 600);
  const simulator::Autoscaler& b = add("b", 600);
  run(20min, steady(500));
  run(10min, steady(1400));
  EXPECT_EQ(request_of(a) + request_of(b), 2000);
  run(6h, [](const std::string& name) { return name == "a" ? 100 : 1400; });
  EXPECT_LT(request_of(a), 200);
  EXPECT_GE(request_of(b), 1600);
}

TEST_F(Simulator, AWorkloadThatKeepsRoomGivesItUpForOneThatDoesNot) {
  const simulator::Autoscaler& a = add("a", 1500);
  node_room = model::NodeRoomPolicy::kRelease;
  const simulator::Autoscaler& b = add("b", 500);
  run(1h, steady(400));
  ASSERT_EQ(request_of(a), 1500);
  run(10min, [](const std::string& name) { return name == "a" ? 400 : 1000; });
  EXPECT_GE(request_of(a), 480);
  EXPECT_GE(request_of(b), 1200);
}

TEST_F(Simulator, NewPodsAreSizedEvenWhenWeOnlyRecommendButNothingIsUsed) {
  simulator::Autoscaler& one = add("a", 1500);
  one.mode = engine::Mode::kRecommendOnly;
  run(30min, steady(500));
  EXPECT_EQ(cpu_of(one).new_pod_request, "600m");
  EXPECT_EQ(request_of(one), 1500);
  EXPECT_EQ(
      simulation.cluster.new_pod(one.workload, "1", "node", now).containers[0].spec.cpu.request,
      1500);
}

TEST_F(Simulator, TheTraceNamesEachRuleThatChangedASize) {
  simulator::Autoscaler& one = add("a", 600);
  model::Settings settings{.headroom_percent = 20};
  settings.policies.cpu.max = 2500;
  one.engine.reconfigure(settings);
  run(30min, steady(3000));
  EXPECT_THAT(cpu_of(one).trace,
              ElementsAre(api::RuleStep{"MinAndMax", "2500m", "", "Maximum"},
                          api::RuleStep{"QuotaAndNodeRoom", "2", "", "NodeTooSmall"}));
}

TEST_F(Simulator, TheTraceOfARequestThatIsLeftToAnHpaBlamesTheHpaAlone) {
  simulator::Autoscaler& one = add("a", 1500);
  one.workload.spec.hpas = {
      {.name = "a", .metrics = {{.resource = model::Resource::kCpu, .utilisation = 0.6}}}};
  run(30min, steady(500));
  EXPECT_EQ(request_of(one), 1500);
  EXPECT_THAT(cpu_of(one).trace,
              ElementsAre(testing::Field(&api::RuleStep::reason, cpu_of(one).held_by)));
  EXPECT_EQ(cpu_of(one).held_by, name_of(model::Reason::kHorizontalAutoscaler));
}

TEST_F(Simulator, ASnapshotIsAValueThatGivesTheSameDecisionLater) {
  const simulator::Autoscaler& one = add("a", 600);
  run(30min, steady(500));
  const engine::Snapshot kept = one.snapshot;
  const engine::Decision decided = one.decision;
  const Instant then = now;
  run(30min, steady(1000));

  EXPECT_FALSE(one.snapshot == kept);
  EXPECT_FALSE(one.decision == decided);
  EXPECT_EQ(to_text(decide(kept, then)), to_text(decided));
  EXPECT_THAT(to_text(kept), HasSubstr("estimates.0.0.cpu.usage: 500\n"));
  EXPECT_THAT(to_text(decided), HasSubstr("resizes.0.items.0.decision.reason: Forecast\n"));
}

TEST_F(Simulator, AForecastSaysWhenARampIsDue) {
  const simulator::Autoscaler& one = add("a", 600);
  const auto office_hours = [&](const std::string&) {
    const Duration time = (now - kMonday) % kDay;
    return time >= 9h && time < 17h ? 1000 : 100;
  };
  run(3 * kDay + 6h, office_hours, 5min);
  EXPECT_FALSE(cpu_of(one).ramp_at);
  run(2h + 30min, office_hours, 5min);
  EXPECT_THAT(cpu_of(one).ramp_at,
              testing::Optional(testing::AllOf(testing::Ge(kMonday + 3 * kDay + 8h + 30min),
                                               testing::Le(kMonday + 3 * kDay + 9h))));
  EXPECT_NEAR(must(Quantity::parse(cpu_of(one).ramp_to)).real(), 1, 0.01);
}

TEST_F(Simulator, LoadIsKeptUnderAnHpaAloneAndSignalsSurviveACheckpoint) {
  simulator::Autoscaler& scaled = add("scaled", 100, 3);
  scaled.workload.spec.hpas = {{.metrics = {{.utilisation = 0.6}}}};
  const simulator::Autoscaler& plain = add("plain", 100);
  run(20min, steady(200));
  EXPECT_TRUE(plain.engine.usage().load({}).containers.empty());
  scaled.engine.observe(
      {now += 1min, {{"gone", "app", {history::kGap, 1e8}}}, {{"throttled", 0.25}}}, nullptr);

  const engine::Checkpoint loaded = must(
      engine::load_checkpoint(save_checkpoint(scaled.engine, 0, now), forecast::without_model));
  const history::Signals& signals = loaded.engine.usage().signals();
  const horizontal::ContainerLoad load = loaded.engine.usage().load({}).containers.at(0);
  EXPECT_EQ(load.latest, 600);
  EXPECT_EQ(load.cover, scaled.engine.usage().load({}).containers.at(0).cover);
  EXPECT_EQ(signals.find("throttled")->ago(0), 0.25);
}

/// A workload of two pods at a core each, which use 50m, after three days under `strategy:
/// Rollout`.
Amount backtested(model::Update::Kind strategy) {
  const std::vector<model::Container> containers{{"app", {}, {{1000}, {120 * kMi}}}};
  model::Target present{.name = "api",
                        .template_containers = containers,
                        .limit_ranges = {{"floor"}},
                        .update = {.kind = strategy, .surge = 1}};
  present.limit_ranges[0].container.cpu.min = 500;
  backtest::RecordedWorkload workload(present, containers, {.strategy = model::Strategy::kRollout},
                                      forecast::without_model);
  const model::PerResource<double> usage{50, 100.0 * kMi};
  for (Instant at = kMonday; at < kMonday + 3 * kDay; at += 5min)
    workload.advance({at, {{"a", "app", usage}, {"b", "app", usage}}});
  return workload.container("b", "app")->spec.cpu.request;
}

TEST(Backtest, ClaimsOnlyTheRolloutsAndSizesThatTheOperatorWouldMake) {
  EXPECT_EQ(backtested(model::Update::Kind::kRecreate), 1000);
  EXPECT_THAT(backtested(model::Update::Kind::kRolling),
              testing::AllOf(testing::Ge(500), testing::Lt(550)));
}

}  // namespace
}  // namespace na::test
