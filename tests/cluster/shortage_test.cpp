// Every sign of shortage is answered, whatever else is pending, refused or down.

#include "cluster/prometheus_fixture.h"

namespace na::test {
namespace {

constexpr const char* kCutAtOnce =
    "resize: {limits: Follow, scaleDown: {minHistory: 0s, maxPercent: 100}}";

class Shortage : public ClusterTest {
 protected:
  void SetUp() override {
    ClusterTest::SetUp();
    set_usage({500, mebibytes(300)});
  }

  void set_status(const std::string& pod, const std::string& status) const {
    kubectl({"patch", "pod", pod, "--subresource=status", "-p", "status: " + status});
  }
  bool has_read_usage() const { return status().last_metrics_count > 0; }
};

TEST_F(Shortage, AKillOnAFullNodeRaisesTheLimit) {
  must(box().nodes().add(ns, {1000, 396 * kMi}, true));
  set_usage({50, mebibytes(540)});
  deploy(
      {.containers = container(
           "app", "requests: {cpu: 100m, memory: 128Mi}, limits: {memory: 512Mi}", "args: [slow]"),
       .more = "nodeName: " + ns});
  autoscale();
  box().metrics().set_fault([](auto&) { return http::Response{503, "down"}; });
  start_operator();
  EVENTUALLY(in_force().memory.limit >= 615 * kMi);
  EXPECT_EQ(in_force().memory.request, 396 * kMi);
}

TEST_F(Shortage, ARefusedCutHoldsUpNoRescue) {
  require("pods/resize", "object.spec.containers[0].resources.requests.cpu == '2'", "CPU is fixed");
  deploy({.containers =
              container("app", "requests: {cpu: 2, memory: 360Mi}, limits: {memory: 400Mi}")});
  start_operator();
  autoscale();
  EVENTUALLY(condition("Resized").reason == "Refused");
  set_usage({500, mebibytes(410)});
  // The back-off is a minute at least.
  EXPECT_TRUE(sandbox::wait_until([&] { return in_force().memory.limit >= 500 * kMi; }, 40s));
  EXPECT_EQ(metric(R"(resizes_total{outcome="refused"})"), 1);
}

TEST_F(Shortage, AKillCountsThoughItsPodIsGoneBeforeTheNextTick) {
  deploy({.containers =
              container("app", "requests: {cpu: 600m, memory: 360Mi}, limits: {memory: 500Mi}")});
  autoscale();
  start_operator({"--sample-interval=4s"});
  EVENTUALLY(has_read_usage());
  const std::string path = kube::kPods.named(ns, pods().at(0).name);
  must(client().send(
      {"PATCH",
       path + "/status",
       {},
       fmt::format(R"([{{"op": "add", "path": "/status/containerStatuses/0/lastState", "value":
           {{"terminated": {{"reason": "OOMKilled", "exitCode": 137, "finishedAt": "{}"}}}}}}])",
                   format_rfc3339(wall_clock())),
       kube::kJsonPatch}));
  must(client().send({"DELETE", path, {{"gracePeriodSeconds", "0"}}}));
  EVENTUALLY(in_force().memory == Size{600 * kMi, 600 * kMi});
}

TEST_F(Shortage, AnEvictionForMemoryCountsAsAKill) {
  set_usage({500, mebibytes(165)});
  deploy({.containers = container("app", "requests: {cpu: 600m, memory: 200Mi}")});
  autoscale();
  start_operator();
  EVENTUALLY(condition("Resized").reason == "UpToDate");
  set_status(pods().at(0).name,
             "{phase: Failed, reason: Evicted, message: 'The node was low on resource: memory. "
             "Threshold quantity: "
             "100Mi, available: 60Mi. Container app was using 921600Ki, request is 200Mi, has "
             "larger consumption of memory. '}");
  EVENTUALLY(in_force().memory.request == 1080 * kMi);
  EVENTUALLY(status().stored.new_pods.at(1).size.request == 1080 * kMi);
}

TEST_F(Shortage, UnderAnHpaOnMemoryAKillRaisesTheLimitAlone) {
  deploy({.containers =
              container("app", "requests: {cpu: 600m, memory: 128Mi}, limits: {memory: 256Mi}")});
  apply(R"(
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: api}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: api}
  maxReplicas: 1
  metrics: [{type: Resource, resource: {name: memory, target: {type: Utilization, averageUtilization: 70}}}])");
  autoscale();
  start_operator();
  EVENTUALLY(in_force().memory.limit >= 356 * kMi);
  EXPECT_EQ(in_force().memory.request, 128 * kMi);
}

TEST_F(Shortage, AnInfeasibleCutIsWithdrawnAndTheOtherResourceGoesOn) {
  deploy({.containers =
              container("app", "requests: {cpu: 100m, memory: 1Gi}", "args: [fixed-memory]")});
  autoscale(kCutAtOnce);
  start_operator();
  EVENTUALLY(in_force() == model::Sizes{{600, 0}, {kGi, 0}} &&
             pods().at(0).resize == model::ResizeState::kNone);
  pass_ticks();
  EXPECT_EQ(resizes(), 3);
}

TEST_F(Shortage, ALimitThatTheKubeletWillNotLowerIsWithdrawn) {
  deploy(
      {.containers = container("app", "requests: {cpu: 600m, memory: 1Gi}, limits: {memory: 2Gi}",
                               "args: [file-cache]")});
  autoscale(kCutAtOnce);
  start_operator();
  EVENTUALLY(resizes() > 0);
  set_usage({1000, mebibytes(300)});
  EVENTUALLY(in_force().cpu.request >= 1200);
  EXPECT_EQ(pods().at(0).containers[0].spec.memory.limit, 2 * kGi);
}

TEST_F(Shortage, ANewPodIsNotBornToFitAFullNode) {
  must(box().nodes().add(ns, {2000, 2 * kGi}, true));
  deploy({.containers = container("app", "requests: {cpu: 1800m, memory: 360Mi}"),
          .more = "nodeName: " + ns});
  autoscale("resize: {nodeRoom: Release}");
  start_operator();
  EVENTUALLY(in_force().cpu.request == 600);
  deploy({.kind = "Pod",
          .name = "neighbour",
          .containers = container("app", "requests: {cpu: 1400m}"),
          .more = "nodeName: " + ns});
  set_usage({1500, mebibytes(300)});
  EVENTUALLY(status().stored.new_pods.at(0).size.request == 1800);
  EXPECT_EQ(in_force().cpu.request, 600);
}

TEST_F(Shortage, RoomIsCountedAsTheSchedulerCountsIt) {
  must(box().nodes().add(ns, {3000, 2 * kGi}, true));
  apply(
      fmt::format("{{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {{name: {}}}, "
                  "handler: kata, overhead: {{podFixed: {{cpu: 300m}}}}}}",
                  ns));
  deploy({.kind = "Pod",
          .name = "sandboxed",
          .containers = container("app", "requests: {cpu: 100m}"),
          .more = fmt::format("nodeName: {0}, runtimeClassName: {0}", ns)});
  deploy({.kind = "Pod",
          .name = "whole",
          .containers = container("app", ""),
          .more = "resources: {requests: {cpu: 500m}}, nodeName: " + ns});
  deploy({.more = fmt::format("nodeName: {}, initContainers: [{}]", ns,
                              container("setup", "requests: {cpu: 2}"))});
  autoscale();
  start_operator();
  EVENTUALLY(in_force().cpu.request == 600);
  EVENTUALLY(status().totals && status().totals->requested.cpu == 2000 &&
             status().totals->recommended.cpu == 2000);
  set_usage({2500, mebibytes(300)});
  EVENTUALLY(condition("Resized").reason == "NodeFull" && in_force().cpu.request == 2100);
}

class PrometheusDown : public PrometheusTest {};

TEST_F(PrometheusDown, PodsGrowFromMetricsServerAndHistoryIsReadWhenItIsBack) {
  set_usage({2500, mebibytes(100)});
  record(pods().at(0).name, {500, mebibytes(100)}, 80min);
  meddle([](const http::Incoming& /*request*/, http::Response& response) {
    response = {503, "down"};
  });
  start_operator();
  autoscale_from(proxy_url());
  EVENTUALLY(in_force().cpu.request == 3000);
  EVENTUALLY(condition("MetricsReady").message.contains("metrics-server"));
  EXPECT_EQ(condition("MetricsReady").reason, "FetchFailed");

  meddle(nullptr);
  EVENTUALLY(condition("MetricsReady").status == "True");
  EVENTUALLY(status().last_metrics_count >= 55 && figures().cpu.forecast == "500m");
}

}  // namespace
}  // namespace na::test
