#include "api/core/mobility.h"
#include "moves/plan.h"
#include "support/results.h"
#include "support/traces.h"

namespace na::test {
namespace {

using model::Mobility;
using moves::Obstacle;

/// Eight ready pods, all of whose nodes want them gone.
class MovePlan : public testing::Test {
 protected:
  MovePlan() { scale_to(8); }

  void scale_to(int replicas) {
    target.update = {
        .wanted = replicas, .existing = replicas, .updated = replicas, .available = replicas};
    target.pods.clear();
    for (int i = 0; i < replicas; ++i) target.pods.push_back(new_pod());
    target.node_shares.assign(replicas, {.planned = true, .move = true});
  }
  std::shared_ptr<model::Pod> new_pod() {
    const std::string name = std::to_string(++created);
    return std::make_shared<model::Pod>(model::Pod{
        .name = name, .uid = name, .running = true, .ready = true, .mobility = mobility});
  }
  moves::MovePlan plan() {
    moves::MovePlan made = moves::plan_moves({target, settings, stored, may_evict, now});
    stored.moves = made.stored;
    return made;
  }
  size_t move_once() {
    const moves::MovePlan made = plan();
    for (const auto& pod : made.evict) *std::ranges::find(target.pods, pod) = new_pod();
    return made.evict.size();
  }

  int created = 0;
  Mobility mobility = Mobility::kStateless;
  model::Target target{.template_containers = {{"app"}}};
  model::Settings settings{.strategy = model::Strategy::kInPlaceOrMove, .moves_per_day = 0.625};
  model::StoredState stored;
  bool may_evict = true;
  Instant now = kMonday + 8h;
};

TEST_F(MovePlan, AQuarterGoAtOnceUntilTheDaysBudgetIsSpent) {
  EXPECT_THAT((std::vector{move_once(), move_once(), move_once(), move_once()}),
              ElementsAre(2, 2, 1, 0));
  EXPECT_EQ(plan().obstacle, Obstacle::kBudgetSpent);
  now += 16h;
  EXPECT_EQ(move_once(), 2);
}

TEST_F(MovePlan, NoOtherStrategyEvictsAndAChangeOfStrategyEndsAMove) {
  ASSERT_EQ(plan().evict.size(), 2);
  settings.strategy = model::Strategy::kInPlace;
  EXPECT_TRUE(plan().evict.empty());
  EXPECT_FALSE(stored.moving());
  EXPECT_EQ(stored.moves->count, 0);
}

TEST_F(MovePlan, SomePodsAreNeverMoved) {
  const auto obstacle = [&] {
    const moves::MovePlan made = plan();
    EXPECT_TRUE(made.evict.empty());
    return made.obstacle;
  };
  for (const model::KindTraits* kind : {&model::kPod, &model::kDaemonSet}) {
    target.kind = *kind;
    EXPECT_EQ(obstacle(), Obstacle::kNoReplacement);
  }
  target.kind = model::kStatefulSet;
  may_evict = false;
  EXPECT_EQ(obstacle(), Obstacle::kEvictionRefused);
  may_evict = true;
  scale_to(1);
  EXPECT_EQ(obstacle(), Obstacle::kSingleReplica);
  mobility = Mobility::kLocalData;
  scale_to(8);
  EXPECT_EQ(obstacle(), Obstacle::kLocalData);
  mobility = Mobility::kProtected;
  scale_to(8);
  EXPECT_EQ(obstacle(), Obstacle::kProtected);
}

TEST_F(MovePlan, NoneGoesIfAnotherPodFailsWhileItWaitsForRoom) {
  ASSERT_EQ(plan().evict.size(), 2);
  const auto failed = new_pod();
  failed->ready = false;
  target.pods.back() = failed;
  EXPECT_TRUE(plan().evict.empty());
  EXPECT_EQ(plan().obstacle, Obstacle::kUnavailable);
}

TEST_F(MovePlan, ANewLeaderWaitsForItsNodesPlanAndThenGoesOnOrGivesUp) {
  const auto named = plan().evict;
  target.node_shares.assign(8, {});
  EXPECT_TRUE(plan().evict.empty());
  target.node_shares.assign(8, {.planned = true, .move = true});
  EXPECT_EQ(plan().evict, named);
  EXPECT_EQ(stored.moves->count, 2);

  now += settings.move_timeout;
  EXPECT_TRUE(plan().timed_out);
  EXPECT_EQ(plan().obstacle, Obstacle::kNoRoom);
  EXPECT_EQ(stored.moves->count, 0);
  now += 1h;
  EXPECT_EQ(plan().evict.size(), 2);
}

TEST(Mobility, MarksAndVolumesDecideIt) {
  const auto of = [](std::string_view annotations, std::string_view spec = "") {
    return api::mobility_of(
        yaml(fmt::format("{{metadata: {{annotations: {{{}}}}}, spec: {{{}}}}}", annotations, spec))
            .root());
  };
  EXPECT_EQ(of("karpenter.sh/do-not-disrupt: 'false'",
               "volumes: [{secret: {}}, {emptyDir: {medium: Memory}}]"),
            Mobility::kStateless);
  EXPECT_EQ(of("", "volumes: [{persistentVolumeClaim: {claimName: a}}]"), Mobility::kHasVolumes);
  for (const char* mark :
       {"karpenter.sh/do-not-disrupt: 'true'", "karpenter.sh/do-not-disrupt: 30m",
        "cluster-autoscaler.kubernetes.io/safe-to-evict: 'false'",
        "descheduler.alpha.kubernetes.io/prefer-no-eviction: ''"})
    EXPECT_EQ(of(mark), Mobility::kProtected) << mark;
  EXPECT_EQ(of("", "priorityClassName: system-cluster-critical"), Mobility::kProtected);

  const char* scratch = "volumes: [{name: a, emptyDir: {}}, {name: b, hostPath: {path: /}}]";
  EXPECT_EQ(of("", scratch), Mobility::kLocalData);
  EXPECT_EQ(of("cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes: a", scratch),
            Mobility::kLocalData);
  EXPECT_EQ(of("cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes: 'a,b'", scratch),
            Mobility::kStateless);
  EXPECT_EQ(of("cluster-autoscaler.kubernetes.io/safe-to-evict: 'true'", scratch),
            Mobility::kStateless);
}

}  // namespace
}  // namespace na::test
