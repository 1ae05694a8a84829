#include "engine/sizer.h"

#include "support/results.h"
#include "support/traces.h"

namespace na::test {
namespace {

using model::kMi;
using model::Resource;

/// Replicas in closed loop: usage is capped at the limit, and every plan is applied.
class ReplicaMap {
 public:
  ReplicaMap(int count, model::Sizes sizes, const model::Settings& settings = {})
      : sizer_(settings) {
    for (int i = 0; i < count; ++i) {
      pods_.push_back(std::make_shared<model::Pod>(model::Pod{
          .name = std::to_string(i), .containers = {{"app", {}, sizes, sizes}}, .running = true}));
      target_.pods.push_back(pods_.back());
    }
  }

  void run(Duration length, const std::function<model::PerResource<double>(int)>& estimate) {
    for (const Instant end = now_ + length; now_ < end; now_ += 20s) {
      history::Frame frame{now_};
      for (int i = 0; i < std::ssize(pods_); ++i) {
        auto usage = estimate(i);
        if (size(i).cpu.limit > 0)
          usage.cpu = std::min(usage.cpu, static_cast<double>(size(i).cpu.limit));
        frame.readings.emplace_back(pods_[i]->name, "app", usage);
      }
      sizer_.observe(frame, &target_);
      for (const sizing::PodPlan& plan : sizer_.plan(target_, {}, {}, now_)) apply(plan);
    }
  }

  model::Sizes size(int index) const { return pods_.at(index)->containers[0].spec; }
  engine::Sizer& sizer() { return sizer_; }
  double risk() const { return *sizer_.estimator("app", Resource::kCpu)->observed_risk(); }

 private:
  void apply(const sizing::PodPlan& plan) {
    sizer_.settle(plan, engine::ApplyResult::kApplied, now_);
    const model::Sizes sizes = plan.result().front().spec;
    model::Container& container = pods_.at(std::stoi(plan.pod->name))->containers[0];
    container.in_force = container.spec = sizes;
  }

  std::vector<std::shared_ptr<model::Pod>> pods_;
  model::Target target_;
  engine::Sizer sizer_;
  Instant now_ = kMonday;
};

auto steady(double cpu, double mebibytes = 100) {
  return [=](int /*replica*/) { return model::PerResource<double>{cpu, mebibytes * kMi}; };
}

TEST(Sizer, TheFirstMemoryCutComesAsSoonAsThereIsADayOfHistory) {
  ReplicaMap replicas(1, {{100}, {1000 * kMi}});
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

TEST(Sizer, CpuFollowsASwapOfRolesAtOnceAndTheOldLeaderKeepsItsMemory) {
  const auto led_by = [](int leader) {
    return [=](int replica) {
      return replica == leader ? steady(2000, 8000)(0) : steady(50, 2000)(0);
    };
  };
  ReplicaMap replicas(2, {{100}, {100 * kMi}});
  replicas.run(2 * kDay, led_by(0));
  EXPECT_LT(replicas.size(1).cpu.request, 70);
  EXPECT_LT(replicas.size(1).memory.request, 2500 * kMi);
  replicas.run(20s, led_by(1));
  EXPECT_GT(replicas.size(1).cpu.request, 2000);
  replicas.run(6h, led_by(1));
  EXPECT_LT(replicas.size(0).cpu.request, 100);
  EXPECT_GT(replicas.size(0).memory.request, 8000 * kMi);
}

TEST(Sizer, ThePromiseIsKeptForEachOfManyNoisyReplicas) {
  Noise noise(0.25);
  ReplicaMap replicas(7, {{100}, {100 * kMi}});
  replicas.run(3 * kDay,
               [&](int replica) { return steady((replica == 0 ? 3000 : 500) * noise())(0); });
  EXPECT_LT(replicas.risk(), 0.013);
  EXPECT_LT(replicas.size(1).cpu.request, 1200);
}

TEST(Sizer, AThrottledPodIsNeverShrunk) {
  model::Settings settings{.limits = model::LimitPolicy::kFollow};
  settings.policies.cpu.max = 1000;
  ReplicaMap replicas(1, {{300, 300}, {200 * kMi, 200 * kMi}}, settings);
  replicas.run(kDay, steady(5000));
  EXPECT_EQ(replicas.size(0).cpu, (model::Size{1000, 1000}));
  EXPECT_GT(replicas.risk(), 0.99);
}

TEST(Sizer, SamplesThatStillShowAnOldLimitCutNothing) {
  ReplicaMap replicas(1, {{500, 500}, {200 * kMi, 200 * kMi}},
                      {.headroom_percent = 0, .limits = model::LimitPolicy::kFollow});
  replicas.run(6min, steady(460));
  EXPECT_EQ(replicas.size(0).cpu, (model::Size{600, 600}));
  replicas.sizer().reconfigure(
      {.headroom_percent = 0,
       .limits = model::LimitPolicy::kFollow,
       .policies = {.cpu = {.min_change_percent = 1, .scale_down = {0s, 90, 0s}}}});
  replicas.run(3min, steady(460));
  EXPECT_EQ(replicas.size(0).cpu.request, 600);
  replicas.run(2min, steady(460));
  EXPECT_EQ(replicas.size(0).cpu.request, 575);
}

TEST(Sizer, AMaximumDoesNotWindTheMarginUp) {
  model::Settings settings;
  settings.policies.cpu.max = 500;
  ReplicaMap replicas(1, {{100}, {100 * kMi}}, settings);
  replicas.run(10min, steady(8000));
  replicas.run(kDay, steady(1000));
  EXPECT_GT(replicas.risk(), 0.99) << "the broken promise is reported";
  replicas.sizer().reconfigure({});
  replicas.run(20s, steady(1000));
  EXPECT_THAT(replicas.size(0).cpu.request, testing::AllOf(testing::Gt(1000), testing::Lt(1500)));
}

}  // namespace
}  // namespace na::test
