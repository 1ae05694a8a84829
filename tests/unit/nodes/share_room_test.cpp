#include "nodes/share_room.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "nodes/choose_moves.h"
#include "unit/nodes/claims.h"

namespace na::test {
namespace {

using nodes::Claim;
using testing::ElementsAre;
using testing::IsEmpty;

/// Follows the shares until there are none, and returns how many rounds had any.
int settle(std::vector<Claim>& claims, double capacity, double kept) {
  for (int round = 0;; ++round) {
    double free = capacity;
    for (const Claim& claim : claims) free -= claim.request;
    const nodes::Sharing sharing = nodes::share_room(claims, {capacity, free, kept});
    bool any = false;
    for (auto&& [claim, share] : std::views::zip(claims, sharing.shares)) {
      if (share.request == 0) continue;
      free -= static_cast<double>(std::max<model::Amount>(share.request - claim.request, 0));
      claim.request = static_cast<int>(share.request);
      any = true;
    }
    EXPECT_GE(free, 0) << "growth counted on a cut that has not been made";
    if (!any || round == 10) return round;
  }
}

std::vector<int> requests_of(const std::vector<Claim>& claims) {
  return claims | std::views::transform(&Claim::request) | std::ranges::to<std::vector>();
}

TEST(ShareRoom, AtNightNothingIsWrittenSinceNothingWouldBeGained) {
  std::vector claims{claim_of(1500, 200, 1500), claim_of(1500, 200, 1500)};
  EXPECT_EQ(settle(claims, 4000, 3000), 0);
}

TEST(ShareRoom, WhatIsAboveTheKeptRoomGoesBackAndLeavesEachPodItsUsualPeak) {
  std::vector claims{claim_of(4000, 200, 2000), claim_of(4000, 200, 1000)};
  settle(claims, 8000, 3000);
  EXPECT_THAT(requests_of(claims), ElementsAre(2000, 1000));
}

TEST(ShareRoom, NothingGoesBackWhileClaimsMayBeMissing) {
  const std::vector claims{claim_of(4000, 200, 2000)};
  EXPECT_EQ(nodes::share_room(claims, {8000, 4000, 2000, false}).shares[0].request, 0);
}

TEST(ShareRoom, ANewPodIsCutOnlyToMakeRoom) {
  std::vector claims{claim_of(3000, 200, 1000), claim_of(1000, 200, 1000)};
  claims[0].newly_sized = true;
  EXPECT_EQ(settle(claims, 4000, 2000), 0);
  claims[1] = claim_of(1000, 2000, 2000);
  settle(claims, 4000, 2000);
  EXPECT_GE(claims[1].request, 2400);
}

TEST(ShareRoom, RoomPassesBetweenPodsWithTheCutFirst) {
  std::vector claims{claim_of(3000, 500, 3000), claim_of(1000, 2500, 3000)};
  const nodes::Sharing first = nodes::share_room(claims, {4000, 0, 4000});
  EXPECT_TRUE(first.waits_for_cuts);
  EXPECT_EQ(first.shares[1].request, 0);
  EXPECT_EQ(settle(claims, 4000, 4000), 2);
  EXPECT_NEAR(claims[0].request, 1000, 1);
  EXPECT_NEAR(claims[1].request, 3000, 1);
}

TEST(ShareRoom, AShortNodeTakesMarginsBeforeAnyForecast) {
  std::vector claims{claim_of(3600, 3000, 3000), claim_of(800, 1000, 1000)};
  settle(claims, 4400, 0);
  EXPECT_NEAR(claims[0].request, 3300, 1);
  EXPECT_NEAR(claims[1].request, 1100, 1);
}

/// Its request changes by a tenth or more, as before its margin is learned.
Claim in_steps_of_a_tenth(int request, float forecast) {
  Claim claim = claim_of(request, forecast, forecast);
  claim.wants.least_step = static_cast<float>(request) / 10;
  return claim;
}

TEST(ShareRoom, NeighboursThatAreEachWithinAStepOfTheirShareStillMakeRoomForAShortPod) {
  std::vector claims{in_steps_of_a_tenth(2850, 2500), in_steps_of_a_tenth(2850, 2500),
                     in_steps_of_a_tenth(2300, 2500)};
  EXPECT_EQ(settle(claims, 8000, 0), 2);
  EXPECT_THAT(requests_of(claims), testing::UnorderedElementsAre(2850, 2565, 2585));
}

TEST(ShareRoom, OnlyAsManyNeighboursAreCutAsAShortPodNeeds) {
  std::vector claims(20, in_steps_of_a_tenth(1200, 1000));
  claims.push_back(in_steps_of_a_tenth(500, 1000));
  settle(claims, 24'500, 0);
  EXPECT_EQ(claims.back().request, 1100);
  EXPECT_EQ(std::ranges::count(requests_of(claims), 1080), 5);
  EXPECT_EQ(std::ranges::count(requests_of(claims), 1200), 15);
}

TEST(ShareRoom, NoNeighbourGivesAStepThatTakesItBelowItsForecast) {
  std::vector claims{in_steps_of_a_tenth(2700, 2500), in_steps_of_a_tenth(2700, 2500),
                     in_steps_of_a_tenth(2300, 2500)};
  EXPECT_EQ(settle(claims, 7700, 0), 0);
}

TEST(ShareRoom, NoNeighbourGivesAStepThatTheShortPodCannotUse) {
  std::vector claims{in_steps_of_a_tenth(580, 500), in_steps_of_a_tenth(2300, 2500),
                     in_steps_of_a_tenth(2750, 2500), in_steps_of_a_tenth(2750, 2500)};
  EXPECT_EQ(settle(claims, 8380, 0), 0);
}

TEST(ShareRoom, APodFarAboveItsUsualPeakDoesNotTakeItsNeighboursForecast) {
  std::vector claims{claim_of(1000, 6000, 1000), claim_of(3000, 1000, 1000)};
  settle(claims, 4000, 0);
  EXPECT_NEAR(claims[0].request, 3000, 1);
  EXPECT_NEAR(claims[1].request, 1000, 1);
}

TEST(ShareRoom, APodThatIsSizedByItselfIsGivenRoomButNoSize) {
  std::vector claims{claim_of(3000, 500, 3000), claim_of(1000, 2000, 2400)};
  claims[1].keeps_room = claims[1].follows_share = false;
  settle(claims, 4000, 3000);
  EXPECT_LE(claims[0].request, 1600);
  EXPECT_EQ(claims[1].request, 1000);
}

TEST(ShareRoom, AFullNodesPodsAreReplacedWithTheRoomThatTheyShouldHave) {
  const std::vector claims{claim_of(1000, 200, 1500), claim_of(1000, 200, 1500)};
  EXPECT_EQ(nodes::share_room(claims, {2000, 0, 3000}).shares[0].new_pod_request, 1500);
  EXPECT_EQ(nodes::share_room(claims, {4000, 2000, 3000}).shares[0].new_pod_request, 0);
}

RC_GTEST_PROP(ShareRoom, ItComesToRestWithinTheNodeAndEachPodsBounds, ()) {
  const auto amount = [] { return *rc::gen::resize(100, rc::gen::inRange(10, 4000)); };
  std::vector<Claim> claims(*rc::gen::inRange(1, 12));
  double capacity = amount() - 10;
  for (Claim& claim : claims) {
    claim = claim_of(amount(), static_cast<float>(amount()), static_cast<float>(amount()));
    claim.wants.curve.clamp(static_cast<float>(std::min(amount(), claim.request)), INFINITY);
    if (*rc::gen::arbitrary<bool>())
      claim.wants.least_step = static_cast<float>(claim.request) / 10;
    capacity += claim.request;
  }
  RC_ASSERT(settle(claims, capacity, amount() * static_cast<double>(claims.size())) <= 4);
  for (const Claim& claim : claims) {
    RC_ASSERT(claim.request >= claim.wants.curve.at(0));
    capacity -= claim.request;
  }
  RC_ASSERT(capacity >= 0);
}

std::vector<Claim> movable(std::initializer_list<float> forecasts) {
  std::vector<Claim> claims;
  for (const float forecast : forecasts)
    claims.emplace_back(claim_of(100, forecast, forecast)).may_move_now = true;
  return claims;
}

TEST(ChooseMoves, NoneGoesWhileOnlyMarginsAreShort) {
  EXPECT_THAT(nodes::choose_moves(movable({2000, 2000}), 4100), IsEmpty());
}

TEST(ChooseMoves, TheSmallestPodThatIsEnoughGoesOrElseTheLargestFirst) {
  const std::vector claims = movable({200, 1000, 3000, 2000});
  EXPECT_THAT(nodes::choose_moves(claims, 6000), ElementsAre(1));
  EXPECT_THAT(nodes::choose_moves(claims, 3400), ElementsAre(2, 0));
}

TEST(ChooseMoves, StatelessPodsGoFirstAndAMoveThatHasBegunGoesOn) {
  std::vector claims = movable({1000, 3000, 2000});
  claims[0].stateful = true;
  EXPECT_THAT(nodes::choose_moves(claims, 5900), ElementsAre(2));
  claims[1].moving = true;
  EXPECT_THAT(nodes::choose_moves(claims, 5900), ElementsAre(1));
  EXPECT_THAT(nodes::choose_moves(claims, 8000), IsEmpty());
}

TEST(ChooseMoves, SmallPodsStayWhereTheirGoingWouldEndNoShortage) {
  std::vector claims = movable({20, 1000, 9000});
  claims[2].may_move_now = false;
  EXPECT_THAT(nodes::choose_moves(claims, 8000), ElementsAre(1));
}

TEST(ChooseMoves, OnePodAtATimeGoesForMemory) {
  std::vector claims = movable({1000, 500, 200});
  claims[0].lacks_memory = claims[1].lacks_memory = true;
  EXPECT_THAT(nodes::choose_moves(claims, 8000), ElementsAre(1));
}

}  // namespace
}  // namespace na::test
