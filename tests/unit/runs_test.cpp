#include "estimate/runs.h"

#include <gmock/gmock.h>

#include "estimate/workload_usage.h"
#include "support/traces.h"

namespace na::test {
namespace {

using model::kMi;
using model::Reason;

/// Runs of a selector's pods, a week apart.
class PastRuns : public testing::Test {
 protected:
  model::Pod next_pod(model::Amount limit = 0) {
    now += 7 * kDay;
    return {.name = fmt::format("run-{}", now.time_since_epoch() / 1s),
            .containers = {{.name = "app", .spec = {{}, {limit, limit}}, .started_at = now}},
            .running = true,
            .created_at = now,
            .runs_to_completion = true};
  }

  void show(const std::vector<model::Pod>& pods) {
    target.pods.clear();
    for (const model::Pod& pod : pods) target.pods.push_back(std::make_shared<model::Pod>(pod));
    target.runs_to_completion =
        !pods.empty() && std::ranges::all_of(pods, &model::Pod::runs_to_completion);
    usage.refresh(target, {}, now);
  }

  void run(model::Pod pod, double mebibytes, bool killed = false) {
    show({pod});
    for (int sample = 0; sample < 5; ++sample)
      usage.observe({now += 1min, {{pod.name, "app", {500, mebibytes * kMi}}}}, &target);
    pod.running = false;
    pod.finished = true;
    pod.failed = killed;
    if (killed) pod.containers[0].oom_killed_at = now;
    show({pod});
  }

  void run_times(int count, double mebibytes = 100) {
    for (int i = 0; i < count; ++i) run(next_pod(), mebibytes);
  }

  estimate::UsageEstimate memory(Instant edited_at = {}) const {
    return usage.runs(edited_at).value().containers.at("app").memory.value();
  }

  Instant now = kMonday;
  model::Target target{.kind = model::kSelector, .name = "app=ci"};
  estimate::WorkloadUsage usage{{}, forecast::without_model};
};

TEST_F(PastRuns, AWeeklyJobKeepsItsRecord) {
  run_times(1, 500);
  run_times(7);
  EXPECT_EQ(memory().need, 600 * kMi);
  EXPECT_EQ(memory().no_cuts, std::nullopt);
}

TEST_F(PastRuns, AFrequentJobRemembersItsLargeRunForDays) {
  run_times(1, 500);
  for (int i = 0; i < 50; ++i) {
    now -= 7 * kDay - 1h;
    run_times(1);
  }
  EXPECT_NEAR(memory().need, 600 * kMi, 2 * kMi);
}

TEST_F(PastRuns, AnEditOfTheTemplateNeedsNewRunsBeforeACut) {
  run_times(10);
  const Instant edited_at = now + 1h;
  run_times(7);
  EXPECT_EQ(memory(edited_at).no_cuts, Reason::kFewRuns);
  run_times(1);
  EXPECT_EQ(memory(edited_at).no_cuts, std::nullopt);
}

TEST_F(PastRuns, AJobThatDiesAtAnySizeIsRaisedOnlyThreeTimes) {
  double limit = 1000.0 * kMi;
  for (int i = 0; i < 8; ++i) {
    run(next_pod(std::llround(limit)), 0.99 * limit / kMi, true);
    limit = memory().need;
  }
  EXPECT_NEAR(limit, 3375 * kMi, kMi);
}

TEST_F(PastRuns, AKillThatWasRescuedInPlaceIsRemembered) {
  model::Pod rescued = next_pod(1000 * kMi);
  rescued.containers[0].oom_killed_at = now;
  run(rescued, 100);
  EXPECT_EQ(memory().peak * estimate::kLimitClearance, 1000 * kMi);
}

TEST_F(PastRuns, OneWhoseBeginningWasMissedDoesNotCountTowardACut) {
  run_times(7);
  const model::Pod long_running = next_pod();
  now += 1h;
  run(long_running, 100);
  EXPECT_EQ(memory().no_cuts, Reason::kFewRuns);
}

TEST_F(PastRuns, AStrayPodThatIsNoRunDoesNotEraseThem) {
  run_times(8);
  show({{.name = "debug", .containers = {{"app"}}, .running = true}});
  EXPECT_FALSE(usage.runs({}));
  run_times(1);
  EXPECT_EQ(usage.runs({}).value().sampled, 9);
}

TEST_F(PastRuns, HistoryThatWasReadBeforeAnyPodCounts) {
  show({});
  for (const char* pod : {"a", "b"})
    usage.observe({now += 1h, {{pod, "app", {500, 100.0 * kMi}}}}, nullptr);
  show({next_pod()});
  EXPECT_EQ(memory().need, 120 * kMi);
}

}  // namespace
}  // namespace na::test
