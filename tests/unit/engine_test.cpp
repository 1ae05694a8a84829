#include "engine/engine.h"

#include "simulator/simulation.h"
#include "support/results.h"
#include "support/traces.h"

namespace na::test {
namespace {

using model::kMi;
using model::Resource;

/// Replicas in the simulator, sampled every 20 seconds.
class Replicas {
 public:
  Replicas(int count, model::Sizes sizes, const model::Settings& settings = {})
      : autoscaler_(simulation_.add(
            {.spec = {.name = "api", .template_containers = {{"app", {}, sizes}}}}, settings)) {
    simulator::Cluster& cluster = simulation_.cluster;
    for (int i = 0; i < count; ++i) {
      const std::string key = std::to_string(i);
      // It has been up for long, so its start is not among the samples.
      cluster.start_pod(autoscaler_.workload, key,
                        cluster.new_pod(autoscaler_.workload, key, "", now_ - kDay));
    }
  }

  void run(Duration length, const std::function<model::PerResource<double>(int)>& demand) {
    const auto of_replica = [&](const simulator::Replica& replica, const model::Container&) {
      return demand(std::stoi(replica.key));
    };
    for (const Instant end = now_ + length; now_ < end; now_ += 20s) {
      simulation_.cluster.run_controllers(now_);
      simulation_.observe(autoscaler_,
                          simulation_.cluster.run_pods(autoscaler_.workload, of_replica, now_));
      simulation_.reconcile(now_);
    }
  }

  model::Sizes size(int index) const {
    return autoscaler_.workload.replicas.at(index).pod->containers[0].spec;
  }
  engine::Engine& engine() { return autoscaler_.engine; }
  double risk() const {
    return *autoscaler_.engine.usage().estimator("app", Resource::kCpu)->observed_risk();
  }

 private:
  simulator::Simulation simulation_;
  simulator::Autoscaler& autoscaler_;
  Instant now_ = kMonday;
};

auto steady(double cpu, double mebibytes = 100) {
  return [=](int /*replica*/) { return model::PerResource<double>{cpu, mebibytes * kMi}; };
}

TEST(Engine, TheFirstMemoryCutComesAsSoonAsThereIsADayOfHistory) {
  Replicas replicas(1, {{100}, {1000 * kMi}});
  replicas.run(24h, steady(100));
  EXPECT_EQ(replicas.size(0).memory.request, 1000 * kMi);
  replicas.run(20s, steady(100));
  EXPECT_EQ(replicas.size(0).memory.request, 800 * kMi);
  replicas.run(59min, steady(3000));
  EXPECT_EQ(replicas.size(0).memory.request, 800 * kMi)
      << "CPU's growth must not let a cut through";
  replicas.run(1min, steady(3000));
  EXPECT_EQ(replicas.size(0).memory.request, 640 * kMi);
}

TEST(Engine, CpuFollowsASwapOfRolesAtOnceAndTheOldLeaderKeepsItsMemory) {
  const auto led_by = [](int leader) {
    return [=](int replica) {
      return replica == leader ? steady(2000, 8000)(0) : steady(50, 2000)(0);
    };
  };
  Replicas replicas(2, {{100}, {100 * kMi}});
  replicas.run(2 * kDay, led_by(0));
  EXPECT_LT(replicas.size(1).cpu.request, 70);
  EXPECT_LT(replicas.size(1).memory.request, 2500 * kMi);
  replicas.run(20s, led_by(1));
  EXPECT_GT(replicas.size(1).cpu.request, 2000);
  replicas.run(6h, led_by(1));
  EXPECT_LT(replicas.size(0).cpu.request, 100);
  EXPECT_GT(replicas.size(0).memory.request, 8000 * kMi);
}

TEST(Engine, ThePromiseIsKeptForEachOfManyNoisyReplicas) {
  Noise noise(0.25);
  Replicas replicas(7, {{100}, {100 * kMi}});
  replicas.run(3 * kDay,
               [&](int replica) { return steady((replica == 0 ? 3000 : 500) * noise())(0); });
  EXPECT_LT(replicas.risk(), 0.013);
  EXPECT_LT(replicas.size(1).cpu.request, 1200);
}

TEST(Engine, AThrottledPodIsNeverShrunk) {
  model::Settings settings{.limits = model::LimitPolicy::kFollow};
  settings.policies.cpu.max = 1000;
  Replicas replicas(1, {{300, 300}, {200 * kMi, 200 * kMi}}, settings);
  replicas.run(kDay, steady(5000));
  EXPECT_EQ(replicas.size(0).cpu, (model::Size{1000, 1000}));
  EXPECT_GT(replicas.risk(), 0.99);
}

TEST(Engine, SamplesThatStillShowAnOldLimitCutNothing) {
  Replicas replicas(1, {{500, 500}, {200 * kMi, 200 * kMi}},
                    {.headroom_percent = 0, .limits = model::LimitPolicy::kFollow});
  replicas.run(6min, steady(460));
  EXPECT_EQ(replicas.size(0).cpu, (model::Size{600, 600}));
  replicas.engine().reconfigure(
      {.headroom_percent = 0,
       .limits = model::LimitPolicy::kFollow,
       .policies = {.cpu = {.min_change_percent = 1, .scale_down = {0s, 90, 0s}}}});
  replicas.run(3min, steady(460));
  EXPECT_EQ(replicas.size(0).cpu.request, 600);
  replicas.run(2min, steady(460));
  EXPECT_EQ(replicas.size(0).cpu.request, 575);
}

TEST(Engine, AMaximumDoesNotWindTheMarginUp) {
  model::Settings settings;
  settings.policies.cpu.max = 500;
  Replicas replicas(1, {{100}, {100 * kMi}}, settings);
  replicas.run(10min, steady(8000));
  replicas.run(kDay, steady(1000));
  EXPECT_GT(replicas.risk(), 0.99) << "the broken promise is reported";
  replicas.engine().reconfigure({});
  replicas.run(20s, steady(1000));
  EXPECT_THAT(replicas.size(0).cpu.request, testing::AllOf(testing::Gt(1000), testing::Lt(1500)));
}

}  // namespace
}  // namespace na::test
