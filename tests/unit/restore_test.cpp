#include "sizing/undo.h"
#include "support/printers.h"
#include "support/results.h"

namespace na::test {
namespace {

using model::kMi;
using model::Sizes;

constexpr Sizes kGuaranteed{{500, 500}, {256 * kMi, 256 * kMi}};

struct Restore : testing::Test {
  sizing::Restoration restored(sizing::RestoreRules rules = {}) const {
    return sizing::restore(pod, {&original, 1}, rules);
  }
  std::string obstacle() const { return restored().changes.back().shortfall; }

  model::Pod pod{.containers = {{.name = "app", .spec = {{900, 900}, {512 * kMi, 512 * kMi}}}},
                 .running = true};
  sizing::Original original{kGuaranteed, 100.0 * kMi};
};

TEST_F(Restore, GoesAllTheWayWhereThatIsSafe) {
  EXPECT_EQ(restored().containers[0].spec, kGuaranteed);
  EXPECT_TRUE(restored({.never_lower = true}).changes.empty());
}

TEST_F(Restore, KeepsAMemoryLimitThatMayBeNeeded) {
  const Sizes cpu_alone{kGuaranteed.cpu, pod.containers[0].spec.memory};
  EXPECT_EQ(restored({.support = {.lower_memory_limit = false}}).containers[0].spec, cpu_alone);
  pod.containers[0].runtime.go.memory = 460 * kMi;
  EXPECT_THAT(obstacle(), HasSubstr("GOMEMLIMIT"));
  original.memory_usage.reset();
  EXPECT_THAT(obstacle(), HasSubstr("not known"));
  pod.containers[0].oom_killed_at = Instant();
  EXPECT_THAT(obstacle(), HasSubstr("OOM-killed"));
  pod.containers[0].oom_killed_at.reset();
  original.oom_floor = 356 * kMi;
  EXPECT_THAT(obstacle(), HasSubstr("OOM-killed"));
  EXPECT_EQ(restored().containers[0].spec, cpu_alone);
}

TEST_F(Restore, NeverRestartsAContainerNorAsksForWhatWouldBeRefused) {
  pod.containers[0].restarts_on_resize.memory = true;
  EXPECT_THAT(obstacle(), HasSubstr("RestartContainer"));
  original.sizes->cpu.request = 100;
  EXPECT_THAT(restored().changes.front().shortfall, HasSubstr("QoS"));
  original.sizes = Sizes();
  EXPECT_EQ(restored().containers, pod.containers);
}

}  // namespace
}  // namespace na::test
