#include "cluster/fixture.h"

namespace na::test {
namespace {

class Guards : public ClusterTest {
 protected:
  void SetUp() override {
    ClusterTest::SetUp();
    set_usage({500, mebibytes(200)});
    start_operator();
  }

  void expect_no_refusal() const {
    pass_ticks();
    EXPECT_EQ(metric(R"(resizes_total{outcome="refused"})"), 0);
    EXPECT_THAT(events(), Not(HasSubstr("FailedCreate")));
  }
};

TEST_F(Guards, AnOomKillRaisesThePodAndItsSuccessorsWithoutSamples) {
  deploy(
      {.containers = container(
           "app", "requests: {cpu: 600m, memory: 32Mi}, limits: {memory: 128Mi}", "args: [slow]")});
  box().metrics().set_fault([](auto&) { return http::Response{503, "down"}; });
  EVENTUALLY(kubectl({"get", "pods", "-o=jsonpath={..restartCount}"}) == "1" &&
             !pods().at(0).ready);
  autoscale();
  // A raise during the back-off takes effect only with another once the container runs.
  EVENTUALLY(pods().at(0).ready && wall_clock() - *pods().at(0).containers[0].started_at > 6s);
  EXPECT_EQ(in_force().memory.request, 228 * kMi);
  EXPECT_THAT(in_force().memory.limit, testing::AnyOf(228 * kMi, 229 * kMi));
  EXPECT_EQ(figures().memory.rule, "OOMKill");
  kubectl({"scale", "deploy/api", "--replicas=2"});
  EVENTUALLY(pods().size() == 2);
  EXPECT_EQ(kubectl({"get", "pods", "-o=jsonpath={..spec..requests.memory}"}), "228Mi 228Mi");
}

TEST_F(Guards, OomKillsStopAtMax) {
  deploy({.containers =
              container("app", "requests: {cpu: 600m, memory: 32Mi}, limits: {memory: 64Mi}")});
  autoscale("resize: {resources: {memory: {max: 128Mi}}}");
  EVENTUALLY(condition("Resized").reason == "OOMAtMaximum");
  EVENTUALLY(status().stored.oom_floors.at(0).amount > 164 * kMi);
  EXPECT_EQ(in_force().memory, (Size{128 * kMi, 128 * kMi}));
}

TEST_F(Guards, ALimitRangeBindsRunningAndNewPods) {
  apply(
      "{apiVersion: v1, kind: LimitRange, metadata: {name: small}, spec: {limits: [{type: "
      "Container, max: {cpu: 530m}, "
      "default: {memory: 2Gi}, maxLimitRequestRatio: {memory: 4}}]}}");
  deploy({.containers = container("app", "requests: {cpu: 100m, memory: 1Gi}")});
  autoscale("resize: {scaleDown: {minHistory: 0s, maxPercent: 100}}");
  EVENTUALLY(in_force() == model::Sizes{{530, 530}, {512 * kMi, 2 * kGi}});
  EVENTUALLY(condition("Resized").message.contains("LimitRange small"));
  pass_ticks();
  kubectl({"scale", "deploy/api", "--replicas=2"});
  EVENTUALLY(pods().size() == 2);
  EXPECT_TRUE(std::ranges::any_of(pods(), &model::Pod::sized_at_creation));
  expect_no_refusal();
}

TEST_F(Guards, AQuotaKeepsRoomForASurge) {
  apply(
      "{apiVersion: v1, kind: ResourceQuota, metadata: {name: team}, spec: {hard: {requests.cpu: "
      "1200m}}}");
  EVENTUALLY(kubectl({"get", "quota/team", "-o=jsonpath={.status.used}"}).contains("cpu"));
  deploy({.replicas = 2, .containers = container("app", "requests: {cpu: 100m, memory: 240Mi}")});
  autoscale();
  const auto requests = [&] {
    return kubectl({"get", "pods", "-o=jsonpath={..spec..requests.cpu}"});
  };
  EVENTUALLY(requests() == "400m 400m" &&
             condition("Resized").message.contains("ResourceQuota team"));
  expect_no_refusal();
  kubectl({"rollout", "restart", "deploy/api"});
  EVENTUALLY(std::ranges::all_of(pods(), &model::Pod::sized_at_creation) &&
             requests() == "400m 400m");
}

TEST_F(Guards, AResourceThatAnHpaScalesOnIsLeftAlone) {
  deploy();
  apply(R"(
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: keda-hpa-api}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: api}
  maxReplicas: 1
  metrics: [{type: ContainerResource, containerResource: {name: cpu, container: app, target: {type: Utilization, averageUtilization: 70}}}])");
  autoscale();
  EVENTUALLY(in_force() == model::Sizes{{100, 0}, {240 * kMi, 0}});
  EVENTUALLY(condition("Resized").message.contains("keda-hpa-api"));
  EXPECT_EQ(figures().cpu.request, "600m");
  EXPECT_EQ(status().stored.new_pods.size(), 1);
  kubectl({"delete", "hpa", "--all"});
  EVENTUALLY(in_force().cpu.request == 600);
}

TEST_F(Guards, AWorkloadWithAnActiveVpaIsOnlyAdvised) {
  const auto set_mode = [&](std::string_view mode) {
    apply_foreign(
        fmt::format("{{apiVersion: autoscaling.k8s.io/v1, kind: VerticalPodAutoscaler, metadata: "
                    "{{name: old}}, spec: {{targetRef: {{kind: Deployment, name: api}}, "
                    "updatePolicy: {{updateMode: '{}'}}}}}}",
                    mode));
  };
  set_mode("Auto");
  deploy({.containers = container("app", "requests: {cpu: 600m, memory: 240Mi}")});
  autoscale();
  EVENTUALLY(condition("Resized").reason == "VerticalPodAutoscaler");
  set_usage({1000, mebibytes(200)});
  EVENTUALLY(status().recommendation == "1200m/240Mi");
  EXPECT_EQ(metric("resizes_total"), 0);
  EXPECT_THAT(status().stored.new_pods, ElementsAre());
  set_mode("Off");
  EVENTUALLY(in_force().cpu.request >= 1200);
}

TEST_F(Guards, TheEarlierOfTwoAutoscalersWins) {
  deploy();
  autoscale("resize: {containers: [{name: app, cpu: {max: 300m}, memory: {enabled: false}}]}");
  EVENTUALLY(in_force() == model::Sizes{{300, 0}, {128 * kMi, 0}});
  create_autoscaler("a-later", fmt::format("metrics: {{type: MetricsServer, metricsServer: "
                                           "{{targetRef: {{kind: Pod, name: {}}}}}}}, resize: {{}}",
                                           pods().at(0).name));
  EVENTUALLY(status("a-later").recommendation == "600m/240Mi");
  EXPECT_EQ(condition("Resized", "a-later").reason, "OtherNeuralAutoscaler");
  EXPECT_EQ(in_force().cpu.request, 300);
  kubectl({"delete", "nas", "api"});
  EVENTUALLY(in_force().cpu.request == 600);
}

}  // namespace
}  // namespace na::test
