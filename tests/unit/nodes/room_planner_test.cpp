#include "nodes/room_planner.h"

#include <gmock/gmock.h>

#include "support/traces.h"
#include "unit/nodes/claims.h"

namespace na::test {
namespace {

/// One node of four cores, on which each workload has one pod. No room is kept beyond their needs.
class RoomPlanner : public testing::Test {
 protected:
  void post(nodes::WorkloadId id, const nodes::Claim& claim) {
    pods[id] = std::make_shared<model::Pod>(model::Pod{.uid = std::to_string(id), .node = "node"});
    planner.post(id, std::array{nodes::PostedClaim{pods[id].get(), claim}}, now);
  }
  std::vector<nodes::WorkloadId> plan(model::Amount free,
                                      model::PerResource<model::Amount> leaving = {}) {
    return planner.plan({[&](const std::string&) {
                           return nodes::RoomPlanner::Host{{{"node", "", {4000}}, {free}}, leaving};
                         },
                         [](auto&&...) { return estimate::WeekOfPeaks(); }},
                        now);
  }
  model::NodeShare share(nodes::WorkloadId id) {
    model::Target target{.pods = {pods.at(id)}};
    planner.give_shares(target);
    return target.node_shares.front();
  }

  nodes::RoomPlanner planner;
  std::map<nodes::WorkloadId, std::shared_ptr<const model::Pod>> pods;
  Instant now = kMonday;
};

TEST_F(RoomPlanner, GrowthFollowsOnceTheKubeletHasMadeTheCutAndNoSecondCutIsAskedFor) {
  post(1, claim_of(1500, 500, 500));
  post(2, claim_of(1500, 1000, 1000));
  post(3, claim_of(1000, 1500, 1500));
  EXPECT_THAT(plan(0), testing::ElementsAre(1, 2));
  for (const nodes::WorkloadId id : {1, 2}) {
    nodes::Claim cut =
        claim_of(static_cast<int>(share(id).request), 500.0F * static_cast<float>(id), 500);
    cut.settling = true;
    post(id, cut);
  }
  EXPECT_THAT(plan(0), testing::IsEmpty());
  EXPECT_THAT(plan(1200), testing::ElementsAre(3));
  EXPECT_EQ(share(3).request, 1800);
}

TEST_F(RoomPlanner, GrowthIntoTheRoomOfAnEvictedPodIsNotTakenBackWhileANeighbourSettles) {
  for (const nodes::WorkloadId id : {1, 2}) post(id, claim_of(1000, 1500, 1500));
  post(3, claim_of(2000, 1500, 1500));
  plan(0);
  planner.post(3, {}, now);
  nodes::Claim grown = claim_of(1800, 1500, 1500);
  post(1, grown);
  grown.settling = true;
  post(2, grown);
  plan(400);
  EXPECT_EQ(share(1).request, 0);
}

TEST_F(RoomPlanner, ACutThatIsRefusedIsNotWaitedForAndIsTriedAgainLater) {
  nodes::Claim stuck = claim_of(2500, 500, 500);
  stuck.refused_cut = true;
  post(1, stuck);
  post(2, claim_of(1000, 2000, 2000));
  plan(500);
  EXPECT_EQ(share(2).request, 1500);
  post(1, claim_of(2500, 500, 500));
  plan(500);
  EXPECT_EQ(share(1).request, 0);
  now += 10min;
  post(1, claim_of(2500, 500, 500));
  plan(500);
  EXPECT_EQ(share(1).request, 600);
}

TEST_F(RoomPlanner, NoOtherPodIsMovedWhileAnEvictedOneTerminates) {
  nodes::Claim claim = claim_of(2000, 2500, 2500);
  claim.may_move_now = true;
  post(1, claim);
  plan(0, {2000, 0});
  EXPECT_FALSE(share(1).move);
  post(1, claim);
  plan(0);
  EXPECT_TRUE(share(1).move);
}

TEST_F(RoomPlanner, TheClaimsOfAWorkloadThatHasGoneAreDropped) {
  post(1, claim_of(1000, 500, 500));
  plan(0);
  ASSERT_EQ(planner.counts().planned, 1);
  planner.keep_only([](auto&&...) { return false; });
  plan(0);
  EXPECT_EQ(planner.counts().planned, 0);
}

TEST(PackedClaim, KeepsWholeAmountsUpToFourCoresAndTheRestClosely) {
  for (const float amount : {0.0F, 1.0F, 4095.0F, 0.37F, 123'456.0F, 2e6F}) {
    const nodes::Claim claim =
        nodes::PackedClaim({{.moving = true}, {.slack = amount}, 123'457, 1e-4F}).unpack();
    EXPECT_NEAR(claim.wants.slack, amount,
                amount <= 4096 && amount == std::floor(amount) ? 0 : 3e-4 * amount);
    EXPECT_NEAR(claim.risk, 1e-4, 1e-7);
    EXPECT_TRUE(claim.moving && claim.request == 123'457);
  }
}

}  // namespace
}  // namespace na::test
