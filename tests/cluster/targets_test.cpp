#include "api/core/patches.h"
#include "cluster/fixture.h"

namespace na::test {
namespace {

using Targets = ClusterTest;

TEST_F(Targets, EveryKindIsResized) {
  set_usage({500, mebibytes(100)});
  start_operator();
  const std::vector<Workload> workloads{{"StatefulSet", "db", 2},
                                        {"ReplicaSet", "set", 2},
                                        {"DaemonSet", "agent", 2},
                                        {"Pod", "bare"}};
  for (const Workload& workload : workloads) {
    deploy(workload);
    autoscale("resize: {}", workload);
  }
  for (const Workload& workload : workloads) {
    EVENTUALLY(std::ranges::all_of(pods(workload.name), [](const model::Pod& pod) {
      return pod.containers[0].in_force->cpu.request == 600;
    })) << workload.kind;
  }
}

TEST_F(Targets, PodsAreFoundByOwnershipNotByNameOrLabel) {
  set_usage([](const std::string& pod, auto&, auto) {
    return Usage{pod.starts_with("api-worker") || pod == "api-stray" ? 4000.0 : 500.0,
                 mebibytes(100)};
  });
  deploy();
  deploy({.name = "api-worker", .replicas = 2});
  deploy({.kind = "Pod", .name = "api-stray"});
  kubectl({"label", "pod", "api-stray", "app=api", "--overwrite"});
  start_operator();
  autoscale();
  EVENTUALLY(status().recommendation == "600m/120Mi");
  EXPECT_EQ(status().last_resource_values.at("cpu"), "500");
  pass_ticks();
  EXPECT_EQ(metric(R"(resizes_total{outcome="applied"})"), 1);
}

TEST_F(Targets, PendingPodsDoNotDiluteTheRunningOnes) {
  must(box().nodes().add(ns, {700, kGi}));
  set_usage({500, mebibytes(100)});
  deploy({.containers = container("app", "requests: {cpu: 400m}"),
          .more = "nodeSelector: {kubernetes.io/hostname: " + ns + "}"});
  kubectl({"scale", "deploy/api", "--replicas=4"});
  start_operator();
  autoscale();
  EVENTUALLY(in_force().cpu.request == 600);
  EXPECT_EQ(pods().size(), 1);
  kubectl({"delete", "node", ns});
}

TEST_F(Targets, ABusyReplicaGetsItsDueWithoutInflatingItsSiblings) {
  set_usage([](const std::string& pod, auto&, auto) {
    return pod == "db-0" ? Usage{2000, mebibytes(8000)} : Usage{100, mebibytes(2000)};
  });
  const Workload db{"StatefulSet", "db", 3};
  deploy(db);
  start_operator();
  autoscale("resize: {}", db);
  EVENTUALLY(pods("db").at(0).containers[0].in_force == model::Sizes{{2400, 0}, {9600 * kMi, 0}});
  EVENTUALLY(pods("db").at(2).containers[0].in_force == model::Sizes{{120, 0}, {2400 * kMi, 0}});
  EVENTUALLY(!status("db").containers.empty());
  EXPECT_EQ(status("db").containers[0].cpu->lowest, "120m");
  EXPECT_EQ(status("db").containers[0].cpu->highest, "2400m");
}

TEST_F(Targets, HistoryOutlivesARollout) {
  set_usage({500, mebibytes(100)});
  deploy();
  start_operator();
  autoscale();
  EVENTUALLY(in_force().cpu.request == 600);
  const std::string old_uid = pods().at(0).uid;
  EVENTUALLY(condition("ForecastReady").status == "True");
  const api::Condition warmed_up = condition("ForecastReady");
  kubectl({"rollout", "restart", "deploy/api"});
  EVENTUALLY(pods().size() == 1 && pods().at(0).uid != old_uid && in_force().cpu.request == 600);
  pass_ticks();
  EXPECT_EQ(condition("ForecastReady"), warmed_up);
}

TEST_F(Targets, APatchForAReplacedPodIsRefused) {
  deploy({"StatefulSet", "db"});
  model::Pod stale = pods("db").at(0);
  // kubectl waits by name, and for ever if the next db-0 is there before it looks.
  kubectl({"delete", "pod", "db-0", "--wait=false"});
  EVENTUALLY(pods("db").at(0).uid != stale.uid);
  std::vector<model::Container> wanted = stale.containers;
  wanted[0].spec.cpu.request = 900;
  const auto send = [&] {
    return client().send({.method = "PATCH",
                          .path = kube::kPods.named(ns, "db-0") + "/resize",
                          .body = api::resize_patch(stale, wanted),
                          .content_type = kube::kStrategicPatch});
  };
  EXPECT_FALSE(send());
  stale.version = pods("db").at(0).version;
  EXPECT_THAT(error_of(send()), HasSubstr("metadata.uid"));
  EXPECT_EQ(pods("db").at(0).containers[0].spec.cpu.request, 100);
}

TEST_F(Targets, AnotherNamespaceNeedsTheOperatorsFlag) {
  set_usage({500, mebibytes(100)});
  deploy();
  const std::string victim = std::exchange(ns, new_namespace());
  create_autoscaler("api",
                    fmt::format("metrics: {{type: MetricsServer, metricsServer: {{namespace: {}, "
                                "targetRef: {{kind: Deployment, name: api}}}}}}, resize: {{}}",
                                victim));
  start_operator({"--leader-elect=false"});
  EVENTUALLY(condition("Ready").reason == "NamespaceNotAllowed");
  EXPECT_THAT(condition("Ready").message, HasSubstr("spec.metrics.metricsServer.namespace"));
  EXPECT_TRUE(status().last_resource_values.empty());

  start_operator({"--allow-cross-namespace"});
  ns = victim;
  EVENTUALLY(in_force().cpu.request == 600);
}

}  // namespace
}  // namespace na::test
