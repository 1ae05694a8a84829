#include <csignal>

#include "api/core/objects.h"
#include "cluster/fixture.h"

namespace na::test {
namespace {

using Phase = model::Rollout::Phase;

constexpr const char* kRollout = "resize: {strategy: Rollout}";

class Rollouts : public ClusterTest {
 protected:
  void SetUp() override {
    ClusterTest::SetUp();
    set_usage({500, mebibytes(200)});
  }

  bool all_have(model::Amount cpu, size_t count, const std::string& app = "api") const {
    const std::vector<model::Pod> all = pods(app);
    return all.size() == count && std::ranges::all_of(all, [&](const model::Pod& pod) {
             return pod.ready && pod.containers[0].spec.cpu.request == cpu;
           });
  }
  bool is(Phase phase, const std::string& name = "api") const {
    const auto rollout = status(name).stored.rollout;
    return rollout && rollout->phase == phase;
  }
  double started() const { return metric(R"(rollouts_total{outcome="started"})"); }
  std::string stamp(const std::string& workload) const {
    return kubectl({"get", workload, "-o=jsonpath={.spec.template.metadata.annotations}"});
  }
  /// More than any node has.
  void outgrow_the_nodes() const { set_usage({100'000, mebibytes(100)}); }
};

TEST_F(Rollouts, ADeploymentNeverDropsBelowThreeReadyPods) {
  start_operator();
  deploy({.replicas = 3, .spec = "strategy: {rollingUpdate: {maxUnavailable: 0, maxSurge: 1}}"});
  EVENTUALLY(all_have(100, 3));

  // A watch sees every state that the pods go through, which polling would not.
  std::map<std::string, bool> ready;
  const json::Document list = must(client().get(kube::kPods.in(ns)));
  for (const json::View pod : list["items"].items()) ready[pod["metadata"]["uid"].string()] = true;
  autoscale(kRollout);
  EVENTUALLY(is(Phase::kDone) && all_have(600, 3));
  std::ptrdiff_t fewest = 3;
  int deleted = 0;
  const auto on_event = [&](std::string_view line) {
    const json::Document event = must(json::Document::parse(line));
    const model::Pod pod = api::decode_pod(event["object"]);
    ready[pod.uid] = pod.ready;
    fewest = std::min(fewest,
                      std::ranges::count_if(ready, [](const auto& entry) { return entry.second; }));
    if (event["type"].text() == "DELETED") ++deleted;
    return deleted < 3;
  };
  must(client().stream(
      {.path = kube::kPods.in(ns),
       .parameters = {{"watch", "true"},
                      {"resourceVersion", list["metadata"]["resourceVersion"].string()}}},
      on_event, {}));
  EXPECT_EQ(fewest, 3);

  pass_ticks(20);
  EXPECT_EQ(ready.size(), 6);
  EXPECT_EQ(started(), 1);
  EXPECT_EQ(metric("resizes_total"), 0);
  EXPECT_EQ(kubectl({"get", "deploy/api", "-o=jsonpath={..requests.cpu}"}), "100m");
  EXPECT_THAT(events(), HasSubstr("RolloutStarted app cpu 100m -> 600m"));
  EXPECT_EQ(condition("Resized").status, "True");
}

TEST_F(Rollouts, StatefulSetsAndDaemonSetsRollTooButOneAtATimeUnderTheCap) {
  const Workload set{"StatefulSet", "db", 2, Workload().containers, "", "minReadySeconds: 1"};
  const Workload daemon{"DaemonSet", "agent", 2, Workload().containers, "", "minReadySeconds: 1"};
  deploy(set);
  deploy(daemon);
  autoscale(kRollout, set);
  autoscale(kRollout, daemon);
  start_operator({"--max-concurrent-rollouts=1"});
  EVENTUALLY(condition("Resized", "db").reason == "RolloutCap" ||
             condition("Resized", "agent").reason == "RolloutCap");
  EVENTUALLY(is(Phase::kDone, "db") && is(Phase::kDone, "agent"));
  EXPECT_TRUE(all_have(600, 2, "db") && all_have(600, 2, "agent"));
  EXPECT_EQ(started(), 2);
}

TEST_F(Rollouts, ADaemonThatSurgesIsBornToFitBesideTheOldOne) {
  must(box().nodes().add(ns, {1000, kGi}, true));
  const Workload daemon{
      "DaemonSet",
      "agent",
      1,
      Workload().containers,
      fmt::format(
          "nodeSelector: {{kubernetes.io/hostname: {}}}, tolerations: [{{operator: Exists}}]", ns),
      "updateStrategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}"};
  start_operator();
  deploy(daemon);
  autoscale("resize: {}", daemon);
  EVENTUALLY(all_have(600, 1, "agent") && !status("agent").stored.new_pods.empty());
  kubectl({"rollout", "restart", "daemonset/agent"});
  EVENTUALLY(all_have(600, 1, "agent") && pods("agent").at(0).sized_at_creation);
}

TEST_F(Rollouts, ACutTakesOneStepAndWaits) {
  start_operator();
  deploy({.containers = container("app", "requests: {cpu: 2, memory: 240Mi}")});
  autoscale(kRollout);
  EVENTUALLY(figures().cpu.held_by == "ShortHistory");
  autoscale("resize: {strategy: Rollout, scaleDown: {minHistory: 0s}}");
  EVENTUALLY(is(Phase::kDone) && all_have(1600, 1) && figures().cpu.held_by == "CoolingDown");
  EXPECT_EQ(started(), 1);
}

TEST_F(Rollouts, NeverWhereItWouldNotBeSafe) {
  const std::string app = Workload().containers;
  const std::vector<std::pair<std::string, Workload>> cases{
      {"Recreate", {"Deployment", "a", 2, app, "", "strategy: {type: Recreate}"}},
      {"SingleReplica",
       {"Deployment", "b", 1, app, "",
        "strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}"}},
      {"SingleReplica", {"StatefulSet", "c"}},
      {"Partitioned",
       {"StatefulSet", "d", 2, app, "", "updateStrategy: {rollingUpdate: {partition: 1}}"}},
      {"OnDelete", {"DaemonSet", "e", 2, app, "", "updateStrategy: {type: OnDelete}"}},
      {"NotRollable", {"ReplicaSet", "f"}},
      {"Paused", {"Deployment", "g"}},
      {"MidRollout", {"Deployment", "h"}}};
  for (const auto& one : cases) deploy(one.second);
  kubectl({"rollout", "pause", "deploy/g"});
  kubectl({"patch", "deploy/h", "-p",
           R"({"spec":{"template":{"spec":{"nodeSelector":{"no":"where"}}}}})"});
  start_operator();
  for (const auto& one : cases) autoscale(kRollout, one.second);
  for (const auto& one : cases)
    EVENTUALLY(condition("Resized", one.second.name).reason == one.first) << one.first;
  EXPECT_EQ(started(), 0);

  kubectl({"rollout", "resume", "deploy/g"});
  EVENTUALLY(all_have(600, 1, "g"));
}

TEST_F(Rollouts, NeverWhileTheApiServerCannotReachTheWebhook) {
  start_operator({"--webhook-bind-address=127.0.0.1:0"});
  deploy();
  autoscale(kRollout);
  EVENTUALLY(condition("Resized").reason == "WebhookNotServing");
  pass_ticks();
  EXPECT_EQ(stamp("deploy/api"), "");
}

TEST_F(Rollouts, NotAgainAfterAStripOrARestartOfTheOperator) {
  start_operator();
  deploy({.replicas = 2});
  autoscale(kRollout);
  EVENTUALLY(is(Phase::kRolling) || is(Phase::kDone));
  running->process.signal(SIGTERM);
  EXPECT_EQ(running->process.wait(30s), 0);
  start_operator();
  kubectl({"patch", "deploy/api", "--type=json", "-p",
           R"([{"op":"remove","path":"/spec/template/metadata/annotations"}])"});
  EVENTUALLY(is(Phase::kDone) && metric("tick_duration_seconds_count") > 40);
  EXPECT_EQ(started(), 0);
  EXPECT_EQ(stamp("deploy/api"), "");
}

TEST_F(Rollouts, AStalledDeploymentGoesBackToItsOldPods) {
  outgrow_the_nodes();
  start_operator();
  deploy({.replicas = 2, .spec = "progressDeadlineSeconds: 2"});
  const std::string survivor = pods().at(0).uid;
  autoscale(kRollout);
  EVENTUALLY(is(Phase::kReverted));
  EVENTUALLY(kubectl({"get", "pods", "-o=jsonpath={..phase}"}) == "Running Running");
  EXPECT_EQ(pods().at(0).uid, survivor);
  EXPECT_EQ(condition("Resized").reason, "RolloutStalled");
  EXPECT_THAT(events(), HasSubstr("Warning RolloutStalled"));
  kubectl({"scale", "deploy/api", "--replicas=3"});
  EVENTUALLY(all_have(100, 3));
  EXPECT_EQ(started(), 1);

  autoscale("resize: {strategy: Rollout, resources: {cpu: {max: 2}}}");
  EVENTUALLY(all_have(2000, 3));
}

TEST_F(Rollouts, AStalledStatefulSetLosesOnlyItsStuckPod) {
  outgrow_the_nodes();
  start_operator({"--rollout-timeout=2s"});
  const Workload set{"StatefulSet", "db", 2};
  deploy(set);
  const std::string survivor = pods("db").at(0).uid;
  autoscale(kRollout, set);
  EVENTUALLY(is(Phase::kReverted, "db") && all_have(100, 2, "db"));
  EXPECT_EQ(pods("db").at(0).uid, survivor);
  EXPECT_THAT(events(), HasSubstr("StuckPodDeleted pod db-1"));
}

TEST_F(Rollouts, InPlaceOrRolloutFallsBackOnlyWhereInPlaceFails) {
  const std::string prefer = fmt::format(
      "tolerations: [{{operator: Exists}}], affinity: {{nodeAffinity: "
      "{{preferredDuringSchedulingIgnoredDuringExecution: "
      "[{{weight: 100, preference: {{matchExpressions: [{{key: kubernetes.io/hostname, operator: "
      "In, values: [{}]}}]}}}}]}}}}",
      ns);
  must(box().nodes().add(ns, {400, kGi}, true));
  const std::vector<Workload> workloads{
      {.name = "fine"},
      {.name = "cramped", .more = prefer},
      {.name = "bare", .containers = container("app", "")},
      {.name = "policy",
       .containers =
           container("app", "requests: {cpu: 100m, memory: 240Mi}",
                     "resizePolicy: [{resourceName: cpu, restartPolicy: RestartContainer}]")}};
  start_operator();
  for (const Workload& workload : workloads) deploy(workload);
  ASSERT_EQ(pods("cramped").at(0).node, ns);
  for (const Workload& workload : workloads)
    autoscale("resize: {strategy: InPlaceOrRollout}", workload);
  for (const Workload& workload : workloads)
    EVENTUALLY(all_have(600, 1, workload.name)) << workload.name;
  pass_ticks(20);
  EXPECT_EQ(started(), 3);
  EXPECT_EQ(stamp("deploy/fine"), "");
}

TEST_F(Rollouts, ALongDeferredResizeIsWithdrawnAndThenLeftToARollout) {
  must(box().nodes().add(ns, {1000, kGi}, true));
  overstate_node(ns);
  deploy({.kind = "Pod",
          .name = "neighbour",
          .containers = container("app", "requests: {cpu: 800m}"),
          .more = "nodeName: " + ns});
  deploy({.containers = container("app", "requests: {cpu: 100m, memory: 240Mi}"),
          .more = "nodeName: " + ns});
  start_operator({"--resize-timeout=2s"});
  autoscale();
  EVENTUALLY(pods().at(0).resize == model::ResizeState::kDeferred);
  EVENTUALLY(pods().at(0).resize == model::ResizeState::kNone && all_have(100, 1));
  EXPECT_EQ(condition("Resized").reason, "Deferred");
  EXPECT_EQ(stamp("deploy/api"), "");
  autoscale("resize: {strategy: InPlaceOrRollout}");
  EVENTUALLY(is(Phase::kDone) && all_have(600, 1));
}

}  // namespace
}  // namespace na::test
