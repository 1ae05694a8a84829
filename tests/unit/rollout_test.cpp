#include "rollout/planner.h"
#include "sizing/growth_limits.h"
#include "support/printers.h"
#include "support/results.h"

namespace na::test {
namespace {

using Phase = model::Rollout::Phase;

constexpr Instant kRolloutStart(1'800'000'000s);

/// A rollout of three pods that began at kRolloutStart.
class Supervision : public testing::Test {
 protected:
  void add_ready_pod(Duration after) {
    target.pods.push_back(std::make_shared<model::Pod>(
        model::Pod{.ready = true, .created_at = kRolloutStart + after, .restart_stamp = "ours"}));
  }
  std::optional<Phase> phase_after(Duration elapsed) {
    stored =
        rollout::plan_rollout(target, {}, settings, {}, {stored}, kRolloutStart + elapsed).stored;
    return stored.rollout.transform([](const model::Rollout& rollout) { return rollout.phase; });
  }

  model::Settings settings{.strategy = model::Strategy::kRollout};
  model::Target target{
      .template_containers = {{"app", {}, {{100}}}},
      .uid = "first",
      .update = {
          .restart_stamp = "ours", .wanted = 3, .existing = 4, .updated = 1, .available = 3}};
  model::StoredState stored{.workload = target.key(),
                            .rollout = model::Rollout{.stamp = "ours",
                                                      .started_at = kRolloutStart,
                                                      .progressed_at = kRolloutStart,
                                                      .workload_uid = "first"}};
};

TEST_F(Supervision, AReleaseThatOvertakesItIsProgress) {
  for (const Duration at : {1min, 9min, 18min, 27min}) {
    target.pods.clear();
    add_ready_pod(at);
    EXPECT_EQ(phase_after(at), Phase::kRolling);
  }
  EXPECT_EQ(phase_after(38min), Phase::kReverting);
}

TEST_F(Supervision, OneThatFinishedWhileTheOperatorWasAwayIsDone) {
  target.update.existing = target.update.updated = 3;
  EXPECT_EQ(phase_after(kDay), Phase::kDone);
}

TEST_F(Supervision, APodThatWasDownBeforeDoesNotUndoIt) {
  stored.rollout->down_at_start = 1;
  target.update.updated = target.update.available = 2;
  add_ready_pod(1min);
  EXPECT_EQ(phase_after(1min), Phase::kRolling);
  const model::StoredState with_one_ready = stored;
  EXPECT_EQ(phase_after(12min), Phase::kReverting);
  stored = with_one_ready;
  add_ready_pod(2min);
  EXPECT_EQ(phase_after(2min), Phase::kRolling);
  EXPECT_EQ(phase_after(13min), Phase::kDone);
}

TEST_F(Supervision, APauseIsNoStall) {
  target.update.paused = true;
  EXPECT_EQ(phase_after(kDay), Phase::kRolling);
  EXPECT_EQ(rollout::plan_rollout(target, {}, settings, {}, {stored}, kRolloutStart + kDay).state,
            model::Reason::kPaused);
}

TEST_F(Supervision, ARecreatedWorkloadHasNoRollout) {
  target.uid = "second";
  EXPECT_EQ(phase_after(1min), std::nullopt);
}

TEST_F(Supervision, SizesThatNoPodSpeaksForGoWhenOutOfBoundsOrStranding) {
  stored.rollout.reset();
  const model::NewPodSizes large{{"app", model::Resource::kCpu, "", {6000}}};
  const auto stands = [&](Duration elapsed) {
    stored.new_pods = large;
    phase_after(elapsed);
    return stored.new_pods == large;
  };
  target.pods = {std::make_shared<model::Pod>(
      model::Pod{.sized_at_creation = true, .created_at = kRolloutStart})};
  EXPECT_TRUE(stands(1min));
  EXPECT_FALSE(stands(6min));
  settings.policies.cpu.max = 2000;
  EXPECT_FALSE(stands(1min));
}

TEST(QuotaAtAdmission, LeavesOutPodsThatAreGoing) {
  model::NamespaceUsage namespace_usage;
  for (const bool deleting : {false, true})
    namespace_usage.add({.containers = {{"app", {}, {{1000}}}}, .deleting = deleting});
  model::Quota quota;
  quota.hard.cpu.request = 3000;
  quota.free.cpu.request = 500;
  EXPECT_EQ(sizing::once_settled(quota, namespace_usage).free.cpu,
            (model::Size{2000, model::kLargestAmount}));
  namespace_usage.add({.resources = model::PodResources{.overhead = {250}}});
  EXPECT_EQ(sizing::once_settled(quota, namespace_usage).free.cpu.request, 1750);
}

}  // namespace
}  // namespace na::test
