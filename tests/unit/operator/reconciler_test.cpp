#include <latch>

#include "support/printers.h"
#include "unit/operator/fixture.h"

namespace na::test {
namespace {

using model::Amount;
using model::kMi;
using nodes::Priority;

/// Pods of 600m have been using 500m, and so have the size that they should.
class Reconciler : public OperatorTest {
 protected:
  static Demand using_cpu(double cpu, double mebibytes = 100) {
    return [=](auto&&...) { return model::PerResource<double>{cpu, mebibytes * kMi}; };
  }

  simulator::Workload& add(const std::string& name, int replicas = 1) {
    return deploy(name, {{"app", {}, {{600}, {120 * kMi, 200 * kMi}}}}, replicas,
                  "resize: {headroomPercent: 20}");
  }

  void warm_up() {
    for (int i = 0; i < 20; ++i) tick(using_cpu(500));
    api.writes.clear();
  }

  static model::Sizes size_of(const simulator::Workload& workload, size_t replica = 0) {
    return workload.replicas.at(replica).pod->containers[0].spec;
  }

  /// Both want to grow by far more than there is, and both decide before either has written.
  void expect_room_to_be_given_once(Amount room) {
    const simulator::Workload& first = add("first");
    const simulator::Workload& second = add("second");
    // Or a quota would keep room for their surge.
    for (simulator::Workload& workload : world.workloads) workload.spec.update.surge = 0;
    warm_up();
    begin_tick(using_cpu(3000));
    ASSERT_EQ(pass("first").write, Priority::kGrowth);
    ASSERT_EQ(pass("second").write, Priority::kGrowth);

    EXPECT_FALSE(pass("first", Priority::kGrowth).write);
    EXPECT_TRUE(pass("second", Priority::kGrowth).waits_for_cache);
    refresh_caches();
    EXPECT_FALSE(pass("second", Priority::kGrowth).write);
    EXPECT_GT(size_of(first).cpu.request, 600);
    EXPECT_THAT(size_of(first).cpu.request + size_of(second).cpu.request,
                testing::AllOf(testing::Le(room), testing::Gt(room - 10)));
  }
};

TEST_F(Reconciler, WritesNothingWithoutATurn) {
  const simulator::Workload& workload = add("api");
  warm_up();
  begin_tick(using_cpu(1500));
  EXPECT_EQ(pass("api").write, Priority::kGrowth);
  EXPECT_THAT(api.writes, testing::IsEmpty());
  EXPECT_FALSE(pass("api", Priority::kGrowth).write);
  EXPECT_GE(size_of(workload).cpu.request, 1800);
}

TEST_F(Reconciler, TwoWorkloadsAreNotPromisedOneNodesRoom) {
  world.nodes.at("node").node.allocatable.cpu = 2000;
  expect_room_to_be_given_once(2000);
}

TEST_F(Reconciler, NorOneQuotas) {
  world.quotas = {{"compute"}};
  world.quotas[0].hard.cpu.request = 2000;
  expect_room_to_be_given_once(2000);
}

TEST_F(Reconciler, ATurnThatComesAfterDryRunOrAPauseChangesNothing) {
  const simulator::Workload& edited = add("edited");
  const simulator::Workload& paused = add("paused");
  warm_up();
  begin_tick(using_cpu(1500));
  ASSERT_TRUE(pass("edited").write && pass("paused").write);

  api.autoscale("edited", "resize: {dryRun: true}");
  refresh_caches();
  pass("edited", Priority::kGrowth);
  api.pauses.push_back({{"metadata", {{"name", "all"}}}, {"spec", json::Value::object()}});
  refresh_caches();
  pass("paused", Priority::kGrowth);
  EXPECT_EQ(size_of(edited).cpu.request, 600);
  EXPECT_EQ(size_of(paused).cpu.request, 600);
}

TEST_F(Reconciler, ARescueIsMadeEvenInATurnThatIsOver) {
  const simulator::Workload& workload = add("api", 2);
  warm_up();
  begin_tick([](const simulator::Replica& replica, auto&&) {
    return model::PerResource<double>{1500, (replica.key == "1" ? 300.0 : 100.0) * kMi};
  });
  ASSERT_EQ(pass("api").write, Priority::kRescue);
  context.options.turn_length = 0s;
  EXPECT_EQ(pass("api", Priority::kRescue).write, Priority::kGrowth);
  EXPECT_EQ(size_of(workload, 1).memory.limit, 300 * kMi);
  EXPECT_EQ(size_of(workload, 0).cpu.request, 600);
  EXPECT_FALSE(status("api").stored.oom_floors.empty()) << "a crash must not lose the kill";
}

TEST_F(Reconciler, ASizeThatIsRefusedIsNeverPublishedForNewPods) {
  add("api");
  warm_up();
  api.on_resize = [](const model::Pod&) { return 403; };
  tick(using_cpu(1500));
  const api::Status written = status("api");
  EXPECT_EQ(find_condition(written.conditions, "Resized")->reason, "Refused");
  EXPECT_EQ(find_size(written.stored.new_pods, "app", model::Resource::kCpu, "")->size.request,
            600);
  ASSERT_THAT(written.containers.at(0).cpu->trace, testing::Not(testing::IsEmpty()));
  EXPECT_EQ(written.containers[0].cpu->trace.back(),
            (api::RuleStep{"APIRefusal", "600m", "", "Refused"}));
}

TEST_F(Reconciler, ARescueDoesNotWaitForATrialEviction) {
  const simulator::Workload& workload =
      deploy("api", {{"app", {}, {{600}, {120 * kMi, 200 * kMi}}}}, 2,
             "resize: {strategy: InPlaceOrMove}");
  context.options.sample_interval = 0s;  // So a trial is always due.
  int trials = 0;
  context.webhook_serves = [&](auto&&...) -> Result<> {
    ++trials;
    return fail("no answer");
  };
  warm_up();
  ASSERT_GT(std::exchange(trials, 0), 0);

  begin_tick(using_cpu(500, 198));
  ASSERT_EQ(pass("api").write, Priority::kRescue);
  EXPECT_EQ(pass("api", Priority::kRescue).write, Priority::kGrowth);
  EXPECT_GT(size_of(workload).memory.limit, 200 * kMi);
  EXPECT_EQ(trials, 0);
  refresh_caches();
  pass("api", Priority::kGrowth);
  EXPECT_EQ(trials, 1);
}

TEST_F(Reconciler, ARescueThatMeetsAConflictIsMadeAsSoonAsTheCacheCatchesUp) {
  simulator::Workload& workload = add("api");
  warm_up();
  begin_tick(using_cpu(500, 300));
  world.update_pod(workload.replicas[0], *workload.replicas[0].pod);
  const controllers::FollowUp next = pass("api", Priority::kRescue);
  EXPECT_EQ(std::tie(next.write, next.waits_for_cache), std::tuple(Priority::kRescue, true));
  refresh_caches();
  pass("api", Priority::kRescue);
  EXPECT_EQ(size_of(workload).memory.limit, 300 * kMi);
}

TEST_F(Reconciler, AWriteThatFailsIsTriedOnceATickAndStaysReported) {
  add("api", 2);
  warm_up();
  int tries = 0;
  api.on_resize = [&](const model::Pod&) {
    ++tries;
    return 500;
  };
  for (int ticks = 1; ticks <= 3; ++ticks) {
    tick(using_cpu(1500));
    EXPECT_FALSE(pass("api", Priority::kGrowth).write);
    EXPECT_EQ(tries, 2 * ticks);
    EXPECT_EQ(find_condition(status("api").conditions, "Resized")->reason, "Refused");
  }
}

TEST_F(Reconciler, AWriteThatHangsCostsNeitherASampleNorACheckpoint) {
  add("api");
  warm_up();
  begin_tick(using_cpu(1500));
  pass("api");
  const auto saved = reconcilers.at("api").save(std::nullopt);

  std::latch writing(1);
  std::latch answered(1);
  api.on_resize = [&](const model::Pod&) {
    writing.count_down();
    answered.wait();
    return 200;
  };
  std::jthread writer([&] { pass("api", Priority::kGrowth); });
  writing.wait();
  begin_tick(using_cpu(1500));
  EXPECT_EQ(pass("api").write, Priority::kGrowth) << "it is to decide again right after the write";
  EXPECT_TRUE(reconcilers.at("api").save(saved->revision));
  answered.count_down();
  writer.join();

  api.on_resize = nullptr;
  tick(using_cpu(1500), 10min);
  EXPECT_EQ(status("api").last_metrics_count, 23);
}

}  // namespace
}  // namespace na::test
