#include "cluster/node_pool_fixture.h"
#include "sandbox/past_usage.h"

namespace na::test {
namespace {

class KeptRoom : public NodePoolTest {
 protected:
  double advised_cores() const {
    return Quantity::parse(figures().cpu.request).transform(&Quantity::real).value_or(NAN);
  }

  /// Eight pods on two nodes, which have used 1500m each for the twelve hours since they were
  /// installed.
  void reach_the_first_evening(std::string_view resize) {
    use_cpu(1500);
    deploy_on_pool(8, "1900m");
    autoscale_quickly(resize);
    must(sandbox::give_history(box().plane(), ns, "api", 12h,
                               [](auto&&...) { return Usage{1500, mebibytes(100)}; }));
    start_operator();
    EVENTUALLY(pool->nodes() == 2 && condition("Ready").status == "True");
    use_cpu(200);
    EVENTUALLY(advised_cores() < 0.5);
  }
};

TEST_F(KeptRoom, TheFirstEveningGivesBackNothingThatTheMorningNeeds) {
  reach_the_first_evening("");
  const std::set<std::string> before = pod_names();
  EVENTUALLY(figures().cpu.held_by == "RoomKept");
  EVENTUALLY(metric("workload_room_kept") > 10);
  pass_ticks(30);
  EXPECT_EQ(resizes(), 0);
  EXPECT_EQ(pool->nodes(), 2);
  EXPECT_THAT(na({"explain", "deploy/api", "-n", ns}).out,
              HasSubstr("as room for their nodes' peaks"));

  use_cpu(1500);
  EVENTUALLY(advised_cores() > 1.5);
  EXPECT_TRUE(all_have(8, 1500));
  EXPECT_EQ(pod_names(), before);
}

TEST_F(KeptRoom, ReleaseLetsTheNodeGoAndSaysWhatThePodsLack) {
  reach_the_first_evening("nodeRoom: Release");
  EVENTUALLY(pool->nodes() == 1 && all_have(8, 0, 500));
  use_cpu(1500);
  EVENTUALLY(condition("Resized").reason == "NodeFull" && metric("workload_growth_blocked") > 4);
  EVENTUALLY(na({"doctor", "-n", ns}).out.contains("full nodes stop the growth of 1 workload"));
  EXPECT_EQ(pool->nodes(), 1);
}

TEST_F(KeptRoom, WithHistoryANodeGoesAndWhatIsLeftCarriesTheDayWithoutTheOperator) {
  use_cpu(300);
  deploy_on_pool(8, "2500m");
  ASSERT_EQ(pool->nodes(), 3);
  autoscale_quickly("");
  const auto past = [dusk = wall_clock() - 3h - 9 * kDay](const auto&, const auto&, Instant at) {
    return Usage{(at - dusk) % kDay < 12h ? 300.0 : 1500.0, mebibytes(100)};
  };
  must(sandbox::give_history(box().plane(), ns, "api", 8 * kDay, past));
  start_operator();
  EVENTUALLY(pool->nodes() == 2 && all_have(8, 1500, 2000));
  pass_ticks(30);
  stop_operator(SIGKILL);
  EXPECT_TRUE(all_have(8, 1500, 2000));
  EXPECT_EQ(pool->nodes(), 2);
}

TEST_F(KeptRoom, AShortNodeIsSharedFairlyAndAReleaseCallsForAnother) {
  use_cpu(2500);
  deploy_on_pool(4, "1500m");
  autoscale_quickly("");
  start_operator();
  EVENTUALLY(all_have(4, 1900, 2000) && condition("Resized").reason == "NodeFull");
  EVENTUALLY(metric(R"(nodes{state="short"})") == 1);
  EXPECT_EQ(pool->nodes(), 1);

  EVENTUALLY(status().stored.new_pods.at(0).size.request > 2500);
  kubectl({"rollout", "restart", "deploy/api"});
  EVENTUALLY(all_have(4, 2500) && pool->nodes() == 2);
}

}  // namespace
}  // namespace na::test
