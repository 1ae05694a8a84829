// `make test-versions` runs these on older versions of Kubernetes too.

#include "cluster/fixture.h"

namespace na::test {
namespace {

class Resize : public ClusterTest {
 protected:
  void SetUp() override {
    ClusterTest::SetUp();
    set_usage({500, mebibytes(200)});
    start_operator();
  }

  static int minor() { return box().plane().minor_version(); }
  std::string of_pod(const std::string& path) const {
    return kubectl({"get", "pods", "-o=jsonpath={.items[0]" + path + "}"});
  }
  /// The operator says why it holds still, and makes no attempt.
  void expect_held(const std::string& reason) const {
    EVENTUALLY(condition("Resized").reason == reason);
    pass_ticks();
    EXPECT_EQ(condition("Resized").status, "False");
    EXPECT_EQ(metric("resizes_total"), 0);
  }
};

std::string cut_at_once(std::string_view limits) {
  return fmt::format(
      "resize: {{limits: {}, scaleDown: {{interval: 0s, maxPercent: 100, minHistory: 0s}}}}",
      limits);
}

TEST_F(Resize, GrowsEveryPodInPlace) {
  deploy({.replicas = 2});
  const std::vector<model::Pod> before = pods();
  autoscale();
  for (size_t i = 0; i < before.size(); ++i) {
    EVENTUALLY(pods().at(i).containers[0].in_force == model::Sizes{{600, 0}, {240 * kMi, 0}});
    EXPECT_EQ(pods().at(i).uid, before[i].uid);
  }
  EXPECT_EQ(of_pod(".status.containerStatuses[0].restartCount"), "0");
  EXPECT_EQ(kubectl({"get", "deploy/api", "-o=jsonpath={..requests.cpu}"}), "100m");
  EVENTUALLY(events().contains("app cpu 100m -> 600m"));
  EVENTUALLY(condition("Resized").status == "True");
  pass_ticks();
  EXPECT_EQ(metric(R"(resizes_total{outcome="applied"})"), 2);
}

TEST_F(Resize, CutsCpuAtOnceButMemoryOnlyWithHistory) {
  deploy({.containers =
              container("app", "requests: {cpu: 2, memory: 1Gi}, limits: {cpu: 4, memory: 2Gi}")});
  autoscale();
  EVENTUALLY(in_force().cpu == Size{600, 4000});
  EXPECT_EQ(in_force().memory, (Size{kGi, 2 * kGi}));
  EVENTUALLY(figures().memory.held_by == "ShortHistory");

  autoscale("resize: {scaleDown: {minHistory: 1s}}");
  EVENTUALLY(in_force().memory == Size{820 * kMi, 2 * kGi});
  EVENTUALLY(figures().memory.held_by == "CoolingDown");
}

TEST_F(Resize, ClampsToBoundsAndTouchesOnlyListedResources) {
  deploy();
  autoscale("resize: {resources: {cpu: {max: 300m}}}");
  EVENTUALLY(in_force().cpu.request == 300);
  EXPECT_EQ(in_force().memory.request, 128 * kMi);
  autoscale("resize: {resources: {cpu: {min: 1}, memory: {min: 1Gi}}}");
  EVENTUALLY(in_force() == model::Sizes{{1000, 0}, {kGi, 0}});
}

TEST_F(Resize, SkipsSmallChanges) {
  deploy({.containers = container("app", "requests: {cpu: 560m, memory: 230Mi}")});
  autoscale("resize: {minChangePercent: 10}");
  EVENTUALLY(condition("Resized").reason == "UpToDate");
  EXPECT_EQ(metric("resizes_total"), 0);
  autoscale("resize: {minChangePercent: 10, resources: {cpu: {minChangePercent: 5}, memory: {}}}");
  EVENTUALLY(in_force() == model::Sizes{{600, 0}, {230 * kMi, 0}});
}

TEST_F(Resize, PicksContainersByNameAndSizesEachFromItsOwnUsage) {
  set_usage([](auto&, const std::string& name, auto) {
    return Usage{name == "app" ? 500.0 : 200.0, mebibytes(50)};
  });
  const std::string small = "requests: {cpu: 100m, memory: 64Mi}";
  deploy({.containers =
              container("app", small) + container("middle", small) + container("last", small)});
  autoscale("resize: {containerName: middle}");
  EVENTUALLY(in_force("api", "middle").cpu.request == 240);
  EXPECT_EQ(in_force().cpu.request, 100);
  autoscale("resize: {}");
  EVENTUALLY(in_force().cpu.request == 600);
  EXPECT_EQ(in_force("api", "last").cpu.request, 100);
  autoscale("resize: {containerName: '*'}");
  EVENTUALLY(in_force("api", "last").cpu.request == 240);
  autoscale("resize: {containerName: absent}");
  EVENTUALLY(condition("Ready").message.contains("spec.resize.containerName"));
}

TEST_F(Resize, SizesNativeSidecarsButNotInitContainers) {
  set_usage([](auto&, const std::string& name, auto) {
    return Usage{name == "app" ? 500.0 : 20.0, mebibytes(50)};
  });
  deploy({.more = fmt::format(
              "initContainers: [{}{}]", container("setup", "requests: {cpu: 70m}"),
              container("proxy", "requests: {cpu: 100m, memory: 64Mi}", "restartPolicy: Always"))});
  autoscale("resize: {containerName: '*'}");
  EVENTUALLY(in_force().cpu.request == 600);
  if (minor() >= 33) {
    EVENTUALLY(in_force("api", "proxy").cpu.request == 24);
  } else {
    EVENTUALLY(condition("Resized").reason == "SidecarUnsupported");
  }
  EXPECT_EQ(pods().at(0).containers.at(1).spec.cpu.request, 70);
}

TEST_F(Resize, GrowsAThrottledGuaranteedPodUntilItsDemandShows) {
  deploy({.containers = container("app", "limits: {cpu: 200m, memory: 220Mi}")});
  autoscale();
  EVENTUALLY(in_force().cpu.request >= 556 && in_force().memory.request >= 250 * kMi);
  EXPECT_EQ(in_force().cpu.limit, in_force().cpu.request);
  EXPECT_LE(in_force().cpu.limit, 667);
  EXPECT_EQ(of_pod(".status.qosClass"), "Guaranteed");
  EXPECT_EQ(metric(R"(resizes_total{outcome="refused"})"), 0);
}

TEST_F(Resize, ShrinksAGuaranteedPodOnlyWhenLimitsFollow) {
  deploy({.containers = container("app", "limits: {cpu: 2, memory: 1Gi}")});
  autoscale(cut_at_once("Keep"));
  expect_held("GuaranteedQoS");
  autoscale(cut_at_once("Follow"));
  EVENTUALLY(in_force().cpu == Size{625, 625});
  const model::Amount memory = minor() >= 34 ? 250 * kMi : kGi;
  EXPECT_EQ(in_force().memory, (Size{memory, memory}));
}

TEST_F(Resize, KeepsABurstablePodBurstable) {
  deploy({.containers = container(
              "app", "requests: {cpu: 100m, memory: 64Mi}, limits: {cpu: 580m, memory: 230Mi}")});
  autoscale();
  EVENTUALLY(in_force() == model::Sizes{{600, 601}, {250 * kMi, 250 * kMi}});
  EXPECT_EQ(qos_of(pods().at(0).containers), model::Qos::kBurstable);
}

TEST_F(Resize, LimitsFollowTheTemplatesRatio) {
  deploy({.containers =
              container("app", "requests: {cpu: 2, memory: 1Gi}, limits: {cpu: 4, memory: 2Gi}")});
  autoscale(cut_at_once("Follow"));
  EVENTUALLY(in_force().cpu == Size{600, 1200});
  EXPECT_EQ(in_force().memory, (Size{240 * kMi, minor() >= 34 ? 480 * kMi : 2 * kGi}));
}

TEST_F(Resize, NeverRestartsAContainer) {
  deploy({.containers = container(
              "app", "requests: {cpu: 100m, memory: 128Mi}",
              "resizePolicy: [{resourceName: memory, restartPolicy: RestartContainer}]")});
  autoscale();
  EVENTUALLY(in_force() == model::Sizes{{600, 0}, {128 * kMi, 0}});
  EVENTUALLY(condition("Resized").reason == "RestartPolicy");
  EXPECT_EQ(of_pod(".status.containerStatuses[0].restartCount"), "0");
}

TEST_F(Resize, ExplainsABestEffortPod) {
  deploy({.containers = container("app", "")});
  autoscale();
  expect_held("BestEffort");
  EXPECT_EQ(status().recommendation, "600m/240Mi");
}

TEST_F(Resize, DoesNotLetANewLimitRangeAddALimit) {
  deploy();
  apply(
      "{apiVersion: v1, kind: LimitRange, metadata: {name: small}, spec: {limits: [{type: "
      "Container, default: {memory: 250Mi}}]}}");
  autoscale();
  expect_held("LimitRangeDefault");
}

TEST_F(Resize, ReportsARefusalAndDoesNotRepeatIt) {
  if (minor() < 32) GTEST_SKIP() << "there is no resize subresource for a policy to judge";
  deploy();
  require("pods/resize", "false", "not here");
  autoscale();
  EVENTUALLY(condition("Resized").reason == "Refused");
  EXPECT_THAT(condition("Resized").message, HasSubstr("not here"));
  pass_ticks(20);
  EXPECT_EQ(metric(R"(resizes_total{outcome="refused"})"), 1);
  EXPECT_THAT(events(), HasSubstr("Warning Refused"));
}

TEST_F(Resize, AsksForWhatFitsOnTheNodeAndReportsTheShortfall) {
  must(box().nodes().add(ns, {1000, kGi}, true));
  deploy({.kind = "Pod",
          .name = "neighbour",
          .containers = container("app", "requests: {cpu: 800m}"),
          .more = "nodeName: " + ns});
  deploy({.more = "nodeName: " + ns});
  autoscale();
  EVENTUALLY(condition("Resized").reason == "NodeFull" && in_force().cpu.request == 200 &&
             figures().cpu.shortfall == "400m");
  kubectl({"delete", "pod", "neighbour"});
  EVENTUALLY(in_force().cpu.request == 600 && condition("Resized").status == "True");
  EXPECT_EQ(metric(R"(resizes_total{outcome="applied"})"), 2);
}

TEST_F(Resize, WithdrawsWhatTheKubeletFindsInfeasibleAndDoesNotRepeatIt) {
  must(box().nodes().add(ns, {400, kGi}, true));
  overstate_node(ns);
  deploy({.more = "nodeName: " + ns});
  autoscale();
  EVENTUALLY(condition("Resized").reason == "Infeasible" && in_force().memory.request == 240 * kMi);
  pass_ticks();
  EXPECT_EQ(pods().at(0).containers[0].spec.cpu.request, 100);
  EXPECT_EQ(metric(R"(resizes_total{outcome="applied"})"), 3);
}

}  // namespace
}  // namespace na::test
