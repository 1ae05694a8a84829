#include "cluster/fixture.h"

namespace na::test {
namespace {

using testing::ContainsRegex;

constexpr model::Sizes kTemplate{{1000, 0}, {128 * kMi, 0}};

class Undo : public ClusterTest {
 protected:
  /// The operator cuts CPU and raises memory.
  void SetUp() override {
    ClusterTest::SetUp();
    set_usage({500, mebibytes(200)});
    deploy({.containers = container("app", "requests: {cpu: 1, memory: 128Mi}")});
    autoscale();
    start_operator();
    EVENTUALLY(in_force() == model::Sizes{{600, 0}, {240 * kMi, 0}});
  }
};

TEST_F(Undo, APauseStopsResizesAndTheWebhookUntilItIsResumed) {
  EXPECT_THAT(na({"pause", "deploy/apj", "-n", ns}).err, HasSubstr("nothing was done"));
  EXPECT_THAT(na({"pause", "pod/" + pods().at(0).name, "-n", ns}).err,
              HasSubstr("as part of ReplicaSet/"));
  EXPECT_THAT(na({"pause"}).err, HasSubstr("The operator has stopped"));
  set_usage({2000, mebibytes(200)});
  kubectl({"scale", "deployment/api", "--replicas=2"});
  EVENTUALLY(pods().size() == 2 && figures().cpu.highest == "2400m");
  pass_ticks();
  EXPECT_EQ(metric("resizes_total{outcome=\"applied"), 1);
  EXPECT_EQ(metric("admissions_total{outcome=\"sized"), 0);
  EXPECT_EQ(condition("Resized").reason, "SizingPaused");

  EXPECT_THAT(na({"resume", "-n", ns}).err, HasSubstr("still paused with the whole cluster"));
  EXPECT_EQ(na({"resume"}).exit_code, 0);
  EVENTUALLY(in_force().cpu.request >= 2400);
}

TEST_F(Undo, RestoresOneWorkloadAndKeepsALiveOperatorOffIt) {
  deploy({.name = "other"});
  autoscale("resize: {}", {.name = "other"});
  EXPECT_THAT(na({"undo", "--dry-run"}).out, ContainsRegex("app +cpu +600m -> 1"));
  EXPECT_EQ(kubectl({"get", "napause", "-o=name"}), "");
  EXPECT_EQ(pods().at(0).containers.at(0).spec.cpu.request, 600);

  EXPECT_EQ(na({"undo", "deploy/api", "-n", ns, "--never-lower"}).exit_code, 0);
  EVENTUALLY(in_force() == model::Sizes{{1000, 0}, {240 * kMi, 0}});
  const std::string uid = pods().at(0).uid;
  EXPECT_EQ(na({"undo", "deploy/api", "-n", ns}).exit_code, 0);
  EVENTUALLY(in_force() == kTemplate && in_force("other").cpu.request == 600);
  pass_ticks();
  EXPECT_EQ(in_force(), kTemplate);
  EXPECT_EQ(pods().at(0).uid, uid);
}

TEST_F(Undo, WorksWithTheOperatorDeadAndTouchesOnlyWhatItSized) {
  deploy({.name = "theirs"});
  kubectl({"patch", "pod", pods("theirs").at(0).name, "--subresource=resize", "-p",
           R"({"spec":{"containers":[{"name":"app","resources":{"requests":{"cpu":"3"}}}]}})"});
  stop_operator();
  kubectl({"delete", "nas", "api"});
  const Finished finished = na({"undo"});
  EXPECT_EQ(finished.exit_code, 0) << finished.out;
  EXPECT_THAT(finished.err, HasSubstr("No operator has answered"));
  EVENTUALLY(in_force() == kTemplate && in_force("theirs").cpu.request == 3000);

  autoscale();
  start_operator();
  EVENTUALLY(condition("Resized").reason == "SizingPaused");
}

TEST_F(Undo, GoesBackToAPodsOwnRevisionAndLeavesOtherContainersAlone) {
  const Workload db{.kind = "StatefulSet",
                    .name = "db",
                    .containers = container("app", "requests: {cpu: 1, memory: 256Mi}") +
                                  container("side", "requests: {cpu: 1}"),
                    .spec = "updateStrategy: {type: OnDelete}"};
  deploy(db);
  autoscale("resize: {}", db);
  EVENTUALLY(in_force("db").cpu.request == 600);
  stop_operator();
  kubectl({"set", "resources", "statefulset/db", "--requests=cpu=50m"});
  kubectl({"patch", "pod", "db-0", "--subresource=resize", "-p",
           R"({"spec":{"containers":[{"name":"side","resources":{"requests":{"cpu":"3"}}}]}})"});
  EXPECT_EQ(na({"undo", "sts/db", "-n", ns}).exit_code, 0);
  EVENTUALLY(in_force("db").cpu.request == 1000 && in_force("db", "side").cpu.request == 3000);
}

TEST_F(Undo, DoesNotLowerAMemoryLimitOntoItsUsage) {
  set_usage({100, mebibytes(250)});
  deploy({.name = "grown",
          .containers =
              container("app", "requests: {cpu: 1, memory: 128Mi}, limits: {memory: 256Mi}")});
  autoscale("resize: {}", {.name = "grown"});
  EVENTUALLY(in_force("grown").memory.limit > 256 * kMi && in_force("grown").cpu.request < 1000);
  const Finished finished = na({"undo", "deploy/grown", "-n", ns});
  EXPECT_EQ(finished.exit_code, 1);
  EXPECT_THAT(finished.out, HasSubstr("it uses 250Mi"));
  EVENTUALLY(in_force("grown").cpu.request == 1000);
  EXPECT_GT(in_force("grown").memory.limit, 256 * kMi);
}

TEST_F(Undo, ExplainGivesTheChainTheRuleAndWhatComesNext) {
  autoscale("resize: {resources: {cpu: {max: 400m}, memory: {}}}");
  deploy({.name = "fat", .containers = container("app", "requests: {cpu: 1, memory: 1Gi}")});
  autoscale("resize: {}", {.name = "fat"});
  EVENTUALLY(figures().cpu.current == "400m" && !status("fat").containers.empty());
  const std::string capped = na({"explain", "deploy/api", "-n", ns}).out;
  for (const char* line : {"Observed peak +500m", "Forecast +500m", "With margin +600m +\\+20%",
                           "Maximum +400m +this decides", "Recommendation +400m +capped at max"})
    EXPECT_THAT(capped, ContainsRegex(line));
  EXPECT_THAT(na({"explain", "deployment/fat", "-n", ns}).out,
              ContainsRegex("Next +1Gi +it stays; .*ShortHistory.*until 20.* \\(in 2[34]h"));
  EXPECT_THAT(na({"explain", "sts/api", "-n", ns}).err, HasSubstr("there is no StatefulSet"));
}

}  // namespace
}  // namespace na::test
