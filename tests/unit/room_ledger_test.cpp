#include "nodes/room_ledger.h"

#include <gtest/gtest.h>

#include "support/now.h"

namespace na::test {
namespace {

using model::Amount;
using model::Reason;
using nodes::Priority;

/// Pods of 500m, on a node that has a core free.
class RoomLedger : public testing::Test {
 protected:
  RoomLedger() { target.nodes["node"] = {{"node", "", {4000, 0}}, {1000, 0}}; }

  static sizing::PodPlan resize(const std::string& uid, Amount to, Reason why = Reason::kForecast,
                                const std::string& node = "node") {
    sizing::PodPlan plan{std::make_shared<model::Pod>(
        model::Pod{.uid = uid, .containers = {{"app", {}, {{500}}}}, .node = node})};
    plan.items.push_back(
        {plan.pod->containers.data(), model::Resource::kCpu, {{to, why}, {to}, why}});
    return plan;
  }

  static nodes::Room with_free(Amount cpu) { return {{{cpu, 0}}}; }

  model::Target target{.ns = "shop"};
  nodes::RoomLedger ledger;
};

TEST_F(RoomLedger, ANodesRoomIsPromisedOnce) {
  EXPECT_TRUE(ledger.reserve(target, resize("a", 1200), with_free(1000)));
  EXPECT_FALSE(ledger.reserve(target, resize("b", 1200), with_free(1000)));
  EXPECT_TRUE(ledger.reserve(target, resize("b", 800), with_free(1000)));
  EXPECT_TRUE(ledger.reserve(target, resize("c", 100), with_free(1000))) << "a cut needs none";

  ledger.release("a");
  EXPECT_FALSE(ledger.reserve(target, resize("c", 1200), with_free(300))) << "it was written";
  EXPECT_TRUE(ledger.reserve(target, resize("c", 1200), with_free(1000))) << "it was refused";
}

TEST_F(RoomLedger, SoIsAQuotasWhicheverNodesThePodsAreOn) {
  target.quotas = {{"compute"}};
  target.quotas[0].free.cpu.request = 1000;
  const nodes::Room room{.quotas = target.quotas};
  EXPECT_TRUE(ledger.reserve(target, resize("a", 1200, {}, "one"), room));
  EXPECT_FALSE(ledger.reserve(target, resize("b", 1200, {}, "two"), room));
  target.ns = "other";
  EXPECT_TRUE(ledger.reserve(target, resize("b", 1200, {}, "two"), room));
}

TEST_F(RoomLedger, ACutGoesBeforeGrowthOnlyWhereRoomIsWanted) {
  const auto priority = [&](const sizing::PodPlan& plan, Duration later = 0s) {
    return ledger.priority_of(target, plan, kNow + later);
  };
  EXPECT_EQ(priority(resize("a", 900, Reason::kNearLimit)), Priority::kRescue);
  EXPECT_EQ(priority(resize("a", 900)), Priority::kGrowth);
  EXPECT_EQ(priority(resize("a", 100)), Priority::kRoutine);

  ledger.note_shortages(target, {resize("b", 500, Reason::kNodeFull)}, kNow);
  EXPECT_EQ(priority(resize("a", 100)), Priority::kMakesRoom);
  EXPECT_EQ(priority(resize("a", 100, {}, "elsewhere")), Priority::kRoutine);
  EXPECT_EQ(priority(resize("a", 100), 1h), Priority::kRoutine);
}

}  // namespace
}  // namespace na::test
