#include "cluster/cluster.h"
#include "cluster/fixture.h"

namespace na::test {
namespace {

class Owners : public ClusterTest {
 protected:
  std::string make_owner(const std::string& version, const std::string& kind,
                         const std::string& name, const std::string& above = "") const {
    return apply_foreign(
        fmt::format("{{apiVersion: {}, kind: {}, metadata: {{name: {}, ownerReferences: [{}]}}}}",
                    version, kind, name, above));
  }

  /// With the label `app: api`.
  void add_pod(const std::string& name, const std::string& owner = "",
               const std::string& labels = "") const {
    apply(
        fmt::format("{{apiVersion: v1, kind: Pod, metadata: {{name: {}, labels: {{app: api, {}}}, "
                    "ownerReferences: [{}]}}, "
                    "spec: {{containers: [{}]}}}}",
                    name, labels, owner, large));
  }

  void remove_pod(const std::string& name) const { kubectl({"delete", "pod", name}); }

  void size(const std::string& what, const std::string& resize = "",
            const std::string& name = "api") const {
    create_autoscaler(
        name, fmt::format(
                  "metrics: {{type: MetricsServer, metricsServer: {{{}}}}}, "
                  "resize: {{nodeRoom: Release, scaleDown: {{interval: 0s, minHistory: 0s}}, {}}}",
                  what, resize));
  }

  std::string large = container("app", "requests: {cpu: 2, memory: 1Gi}");
};

constexpr const char* kRolloutRef = "targetRef: {apiGroup: argoproj.io, kind: Rollout, name: api}";
constexpr const char* kPostgresRef =
    "targetRef: {apiGroup: postgresql.cnpg.io, kind: Cluster, name: db}";
constexpr const char* kPodSetRef = "targetRef: {apiGroup: example.com, kind: PodSet, name: api}";

TEST_F(Owners, AnArgoRolloutKeepsItsHistoryAndIsNotCutDuringACanary) {
  const std::string rollout = make_owner("argoproj.io/v1alpha1", "Rollout", "api");
  set_usage({1000, mebibytes(900)});
  deploy({.kind = "ReplicaSet",
          .name = "api-1",
          .replicas = 2,
          .containers = large,
          .owner = rollout});
  start_operator();
  size(kRolloutRef, "headroomPercent: 20");
  EVENTUALLY(all_request(1200, 2, "api-1") && !status().stored.new_pods.empty() &&
             status().stored.new_pods[0].size.request == 1200);
  const auto warmed_up_at = condition("ForecastReady").last_transition_time;

  deploy({.kind = "ReplicaSet", .name = "api-2", .containers = large, .owner = rollout});
  EXPECT_TRUE(pods("api-2").at(0).sized_at_creation);
  EXPECT_TRUE(all_request(1200, 1, "api-2"));
  size(kRolloutRef, "headroomPercent: 0");
  EVENTUALLY(figures().cpu.held_by == "MidRollout");
  pass_ticks();
  EXPECT_TRUE(all_request(1200, 2, "api-1"));

  kubectl({"scale", "rs/api-1", "--replicas=0"});
  EVENTUALLY(all_request(1000, 1, "api-2"));
  EXPECT_EQ(condition("ForecastReady").last_transition_time, warmed_up_at);
  EXPECT_THAT(na({"explain", "rollout/api", "-n", ns}).out, HasSubstr("NeuralAutoscaler api"));
  EXPECT_EQ(na({"undo", "rollouts.argoproj.io/api", "-n", ns}).exit_code, 0);
  EXPECT_TRUE(all_request(2000, 1, "api-2"));
}

TEST_F(Owners, ADatabasesMemoryIsOnlyAdvisedUnlessItIsListed) {
  const std::string database = make_owner("postgresql.cnpg.io/v1", "Cluster", "db");
  set_usage({500, mebibytes(2000)});
  add_pod("db-1", database);
  start_operator();
  size(kPostgresRef);
  EVENTUALLY(all_request(600, 1) && figures().memory.held_by == "DatabaseMemory");
  EXPECT_EQ(figures().memory.request, "2400Mi");
  EXPECT_EQ(in_force().memory.request, kGi);
  EXPECT_THAT(na({"explain", "cluster.postgresql.cnpg.io/db", "-n", ns}).out,
              HasSubstr("DatabaseMemory"));

  size(kPostgresRef, "resources: {cpu: {}, memory: {}}");
  EVENTUALLY(in_force().memory.request == 2400 * kMi);
}

TEST_F(Owners, OneThatResizesItsPodsBackIsReportedAndNotFought) {
  const std::string set = make_owner("example.com/v1", "PodSet", "api");
  set_usage({3000, mebibytes(900)});
  add_pod("api-0", set);
  start_operator();
  size(kPodSetRef, "resources: {cpu: {}}");
  EVENTUALLY(in_force().cpu.request == 3600);
  resize_by_hand("api-0", "requests: {cpu: 2}");
  EVENTUALLY(condition("Resized").reason == "OwnerReverts");
  EXPECT_THAT(condition("Resized").message, HasSubstr("pod api-0 of PodSet/api was resized back"));

  // It is remembered through a restart, and after the pod that showed it has gone.
  EVENTUALLY(status().stored.new_pods.empty());
  stop_operator();
  remove_pod("api-0");
  start_operator();
  add_pod("api-0", set);
  pass_ticks(40);
  EXPECT_TRUE(all_request(2000, 1));
}

TEST_F(Owners, OneThatReplacesEachResizedPodIsLeftAloneToo) {
  const std::string set = make_owner("example.com/v1", "PodSet", "api");
  set_usage({3000, mebibytes(900)});
  add_pod("api-0", set);
  start_operator();
  size(kPodSetRef, "resources: {cpu: {}}");
  for (int round = 0; round < 2; ++round) {
    EVENTUALLY(in_force().cpu.request == 3600);
    pass_ticks();
    remove_pod("api-0");
    add_pod("api-0", set);
  }
  EVENTUALLY(condition("Resized").reason == "OwnerReverts" && status().stored.new_pods.empty());
  remove_pod("api-0");
  add_pod("api-0", set);
  pass_ticks(40);
  EXPECT_TRUE(all_request(2000, 1));
}

TEST_F(Owners, ABackupJobOfADatabaseIsNotItsTemplate) {
  const std::string database = make_owner("postgresql.cnpg.io/v1", "Cluster", "db");
  set_usage({500, mebibytes(900)});
  add_pod("db-1", database);
  EVENTUALLY(wall_clock() > pods().at(0).created_at + 1s);
  deploy({.kind = "Pod",
          .name = "backup",
          .containers = container("dump", "requests: {cpu: 1}"),
          .more = "restartPolicy: Never",
          .owner = database});
  start_operator();
  size(kPostgresRef, "containerName: '*'");
  EVENTUALLY(all_request(600, 1) && status().stored.baselines.at(0).container == "app");
  EXPECT_TRUE(all_request(1000, 1, "backup"));
}

TEST_F(Owners, OneAboveAnotherCustomKindNeedsThatToBeWatched) {
  const std::string top = make_owner("example.com/v1", "Platform", "api");
  set_usage({500, mebibytes(900)});
  add_pod("api-0", make_owner("example.com/v1", "PodSet", "brokers", top));
  const std::string reference = "targetRef: {apiGroup: example.com, kind: Platform, name: api}";
  start_operator();
  size(reference);
  EVENTUALLY(condition("Ready").reason == "TargetNotFound");
  EXPECT_THAT(condition("Ready").message, HasSubstr("ownerResources"));
  stop_operator();

  const auto upgrade = [&](const std::string& resources) {
    must(box().helm({"upgrade", "neural-autoscaler",
                     sandbox::source_file("charts/neural-autoscaler"), "--reuse-values",
                     "--set-json=ownerResources=" + resources}));
    must(box().adopt_release());
  };
  upgrade(R"(["example.com/v1/podsets"])");
  start_operator();
  EXPECT_TRUE(comes_true([&] { return all_request(600, 1); }));
  EXPECT_EQ(na({"undo", "platform.example.com/api", "-n", ns}).exit_code, 0);
  EXPECT_TRUE(all_request(2000, 1));
  stop_operator();
  upgrade("[]");
}

TEST_F(Owners, ASelectorSizesPodsThatShareNoOwner) {
  set_usage({500, mebibytes(900)});
  add_pod("one", "", "pool: a");
  add_pod("other", "", "pool: b");
  start_operator();
  size("selector: {matchLabels: {pool: a, app: api}}", "resources: {cpu: {}}");
  EVENTUALLY(in_force().cpu.request == 600 && status().stored.new_pods.at(0).size.request == 600);

  // Its sizes outlast its pods.
  remove_pod("one");
  EVENTUALLY(condition("MetricsReady").reason == "NoRunningPods");
  add_pod("again", "", "pool: a");
  EVENTUALLY(pods().size() == 2);
  EXPECT_EQ(pods().at(0).containers[0].spec.cpu.request, 600);
  EXPECT_TRUE(pods().at(0).sized_at_creation);
  EXPECT_EQ(pods().at(1).containers[0].spec.cpu.request, 2000);

  EXPECT_THAT(na({"explain", "selector/app=api,pool=a", "-n", ns}).out,
              HasSubstr("NeuralAutoscaler api"));
  // A wider selector pauses it too.
  EXPECT_EQ(na({"undo", "selector/app=api", "-n", ns}).exit_code, 0);
  EVENTUALLY(condition("Resized").reason == "SizingPaused");
  EXPECT_TRUE(all_request(2000, 2));
}

TEST_F(Owners, APodBelongsToOneAutoscaler) {
  set_usage({500, mebibytes(900)});
  deploy({.containers = large});
  start_operator();
  size("selector: {matchLabels: {app: api}}", "resources: {cpu: {}}", "first");
  EVENTUALLY(all_request(600, 1) && !status("first").stored.baselines.empty());
  const std::string more = "resources: {cpu: {min: 3}}";
  size("targetRef: {kind: Deployment, name: api}", more, "by-owner");
  size(fmt::format("targetRef: {{kind: Pod, name: {}}}", pods().at(0).name), more, "by-name");
  kubectl({"label", "pod", pods().at(0).name, "tier=web"});
  size("selector: {matchLabels: {tier: web}}", more, "by-label");
  for (const char* name : {"by-owner", "by-name", "by-label"})
    EVENTUALLY(condition("Resized", name).reason == "OtherNeuralAutoscaler") << name;
  EXPECT_TRUE(all_request(600, 1));
}

TEST_F(Owners, ABadTargetIsNamed) {
  start_operator();
  for (const auto& [what, message] : std::vector<std::pair<std::string, std::string>>{
           {"targetRef: {kind: Rollout, name: api}", "targetRef.apiGroup: is required"},
           {"targetRef: {kind: Selector, name: api}", "targetRef.kind"},
           {"selector: {matchLabels: {}}", "selector.matchLabels"},
           {R"(selector: {matchLabels: {a: "b,c=d"}})", "one or more valid labels"},
           {"targetRef: {kind: Pod, name: api}, selector: {matchLabels: {a: b}}",
            "cannot be set beside"},
           {"resources: [cpu]", "is required unless selector is set"}}) {
    size(what);
    EVENTUALLY(condition("Ready").message.contains(message)) << what;
  }
}

TEST_F(Owners, APolicyCoversThemOnlyWhenAskedAndKeepsThoseWithoutPods) {
  deploy({.kind = "ReplicaSet",
          .name = "web-1",
          .owner = make_owner("argoproj.io/v1alpha1", "Rollout", "web")});
  deploy();
  kubectl({"label", "pod", pods().front().name, "ci/pool=shared"});
  add_pod("runner", "", "ci/pool: Linux_x64");
  add_pod("shares-its-label", "", "ci/pool: shared");
  kubectl(
      {"create", "cronjob", "report", "--image=example.invalid/simulated", "--schedule=0 0 1 1 *"});
  kubectl({"create", "job", "report-now", "--from=cronjob/report"});
  const auto set_policy = [&](const std::string& more) {
    apply(fmt::format(
        "{{apiVersion: {}, kind: NeuralAutoscalerPolicy, metadata: {{name: all}}, spec: "
        "{{namespaceSelector: {{matchLabels: {{kubernetes.io/metadata.name: {}}}}}, {}}}}}",
        api::kApiVersion, ns, more));
  };
  const auto targets = [&] {
    std::set<std::string> keys;
    const json::Document list = must(client().get(cluster::kAutoscalers.in(ns)));
    for (const json::View item : list["items"].items())
      keys.insert(api::decode_autoscaler(item).workload.substr(ns.size() + 1));
    return keys;
  };
  const std::set<std::string> by_default{"Deployment/api"};
  const std::set<std::string> all{"CronJob/report", "Deployment/api", "Rollout.argoproj.io/web",
                                  "Selector/ci/pool=Linux_x64"};
  start_operator();
  set_policy("");
  EVENTUALLY(targets() == by_default);
  pass_ticks();
  EXPECT_EQ(targets(), by_default);

  set_policy(R"(kinds: ["*"], groupBy: [ci/pool])");
  EVENTUALLY(targets() == all && condition("MetricsReady", "web-rollout").status == "True");
  remove_pod("runner");
  kubectl({"scale", "rs/web-1", "--replicas=0"});
  EVENTUALLY(condition("MetricsReady", "web-rollout").reason == "NoRunningPods");
  pass_ticks();
  EXPECT_EQ(targets(), all);

  set_policy("");
  EVENTUALLY(targets() == by_default);
}

}  // namespace
}  // namespace na::test
