#include "nodes/kept_room.h"

#include <gtest/gtest.h>

#include "support/traces.h"
#include "unit/nodes/claims.h"

namespace na::test {
namespace {

/// 1000m for eight hours of each day, and otherwise 100m. It is midnight now.
estimate::WeekOfPeaks busy_from(Duration start, Duration history = 14 * kDay) {
  history::Series series(model::Resource::kCpu);
  for (Instant at = kMonday - history; at <= kMonday; at += 5min)
    series.add(at, (at - start).time_since_epoch() % kDay < 8h ? 1000 : 100, 1min);
  estimate::WeekOfPeaks week;
  week.add(series, kMonday);
  return week;
}

double kept_for(const nodes::Claim& claim, std::initializer_list<estimate::WeekOfPeaks> weeks) {
  nodes::KeptRoom kept;
  for (const estimate::WeekOfPeaks& week : weeks) kept.add(claim, week);
  return kept.amount();
}

TEST(KeptRoom, PodsThatPeakAtDifferentTimesShareIt) {
  const nodes::Claim claim = claim_of(1000, 100, 1000);
  EXPECT_NEAR(kept_for(claim, {busy_from(9h), busy_from(9h)}), 2050, 50);
  EXPECT_NEAR(kept_for(claim, {busy_from(2h), busy_from(12h)}), 1150, 50);
}

TEST(KeptRoom, ALowerRiskKeepsMore) {
  nodes::Claim claim = claim_of(1000, 800, 1000);
  const double usual = kept_for(claim, {busy_from(9h)});
  claim.risk = 0.001F;
  EXPECT_GT(kept_for(claim, {busy_from(9h)}), usual + 50);
}

TEST(KeptRoom, APodThatCanMoveKeepsItOnlyForTheNextHours) {
  nodes::Claim claim = claim_of(1000, 100, 1000);
  claim.movable = true;
  EXPECT_LT(kept_for(claim, {busy_from(9h)}), 150);
  EXPECT_GT(kept_for(claim, {busy_from(2h)}), 950);

  nodes::KeptRoom mixed;
  mixed.add(claim, busy_from(9h));
  mixed.add(claim_of(1000, 100, 1000), busy_from(9h));
  EXPECT_NEAR(mixed.amount(), 1030, 30) << "the other pod's day must fit once this one has left";
}

TEST(KeptRoom, ABusierReplicaCountsForMoreAndOneWithoutSamplesAsATypicalOne) {
  EXPECT_NEAR(kept_for(claim_of(1000, 100, 3000), {busy_from(9h)}), 3040, 40);
  EXPECT_NEAR(kept_for({{}, {}, 200, 0.01F}, {busy_from(9h)}), 1020, 20);
  EXPECT_NEAR(kept_for({{}, {}, 700, 0.01F}, {{}}), 700, 5);
}

TEST(KeptRoom, DaysThatWereNotSeenAreTakenToBeLikeThoseThatWere) {
  const nodes::Claim claim = claim_of(1000, 100, 1000);
  EXPECT_NEAR(kept_for(claim, {busy_from(2h, 25h), busy_from(12h)}), 1180, 50);
}

}  // namespace
}  // namespace na::test
