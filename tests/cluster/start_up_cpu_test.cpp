#include "cluster/fixture.h"

namespace na::test {
namespace {

class StartUpCpu : public ClusterTest {
 protected:
  /// Its start would take 2 cores, for 8 CPU-seconds. Returns once the first start has been seen.
  void start_slowly(const std::string& resources,
                    const std::string& resize = "resources: {cpu: {}}") {
    set_usage({200, mebibytes(100)});
    start_operator({"--leader-elect=false"});
    autoscale("resize: {" + resize + "}");
    EVENTUALLY(condition("Ready").reason == "TargetNotFound");
    deploy({.containers = container("app", resources),
            .annotations = R"(start-cpu: "2", start-work: "8")"});
    EVENTUALLY(pods().at(0).ready && !app().is_boosted() && status().stored.boosts() &&
               !status().containers.empty());
  }

  model::Container app() const { return pods().at(0).containers[0]; }

  /// The start needs 2500m. The stored figure is found in steps, and stays once within a tenth.
  model::Amount learned_limit() const {
    const model::Amount limit = status().stored.start_ups.at(0).limit;
    EXPECT_THAT(limit, testing::AllOf(testing::Ge(2273), testing::Le(2750)));
    return limit;
  }

  void replace_pod() const {
    const std::string old = pods().at(0).uid;
    kubectl({"delete", "pod", pods().at(0).name});
    EVENTUALLY(pods().at(0).uid != old);
  }
};

TEST_F(StartUpCpu, ANewOrRestartedContainerHasTheLimitThatItsStartNeedsUntilItIsReady) {
  start_slowly("requests: {cpu: 240m, memory: 128Mi}, limits: {cpu: 700m}");
  EXPECT_EQ(app().spec.cpu, (Size{240, 700}));
  const model::Amount boost = learned_limit();
  EVENTUALLY(figures().cpu.forecast == "200m") << "the start is no part of it";

  replace_pod();
  EXPECT_FALSE(pods().at(0).ready);
  EXPECT_EQ(app().spec.cpu, (Size{240, boost}));
  EVENTUALLY(in_force().cpu == Size{240, 700});
  EXPECT_TRUE(pods().at(0).ready);

  kubectl({"annotate", "pod", pods().at(0).name, "crashes=1"});
  EVENTUALLY(in_force().cpu == Size{240, boost});
  EVENTUALLY(in_force().cpu == Size{240, 700});
  EXPECT_EQ(app().restarts, 1);
  EXPECT_THAT(na({"explain", "deploy/api", "-n", ns}).out,
              HasSubstr(fmt::format("needs a CPU limit of {}m", boost)));
}

TEST_F(StartUpCpu, ABoostEndsEvenIfTheOperatorDiedAndItsAutoscalerHasGone) {
  start_slowly("limits: {cpu: 700m, memory: 128Mi}");
  const model::Amount boost = learned_limit();
  replace_pod();
  stop_operator(SIGKILL);
  EXPECT_EQ(app().spec.cpu, (Size{boost, boost}))
      << "a Guaranteed pod's request goes with its limit";
  kubectl({"delete", "nas/api"});
  EVENTUALLY(pods().at(0).ready);
  start_operator({"--leader-elect=false"});
  EVENTUALLY(in_force().cpu == Size{700, 700});
}

TEST_F(StartUpCpu, AGuaranteedPodStartsWithItsTemplateAndComesDownOnceReady) {
  start_slowly("limits: {cpu: 2, memory: 128Mi}",
               "limits: Follow, nodeRoom: Release, resources: {cpu: {}}");
  EVENTUALLY(in_force().cpu == Size{250, 250});
  replace_pod();
  EXPECT_EQ(app().spec.cpu, (Size{2000, 2000})) << "whole cores are not boosted";
  EVENTUALLY(in_force().cpu == Size{250, 250});
  EXPECT_TRUE(pods().at(0).ready);
}

TEST_F(StartUpCpu, ALimitRangeCutsABoostShort) {
  apply(
      "{apiVersion: v1, kind: LimitRange, metadata: {name: small}, spec: {limits: [{type: "
      "Container, max: {cpu: 1500m}}]}}");
  start_slowly("requests: {cpu: 240m, memory: 128Mi}, limits: {cpu: 700m}");
  EXPECT_EQ(app().spec.cpu.limit, 700);
  replace_pod();
  EXPECT_EQ(app().spec.cpu.limit, 1500);
  EVENTUALLY(in_force().cpu.limit == 700);
}

}  // namespace
}  // namespace na::test
