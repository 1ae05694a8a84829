// A workload that could start its pods without us can start them with us.

#include "api/core/admission.h"
#include "api/core/objects.h"
#include "cluster/cluster.h"
#include "cluster/fixture.h"

namespace na::test {
namespace {

constexpr const char* kMemoryCap =
    "object.spec.containers.all(c, "
    "!quantity(c.resources.requests.memory).isGreaterThan(quantity('256Mi')))";

class Starting : public ClusterTest {
 protected:
  void SetUp() override {
    ClusterTest::SetUp();
    set_usage({500, mebibytes(300)});
    start_operator();
  }

  /// Deletes every pod, and returns once there are `count` new ones.
  void drain(size_t count) const {
    // Gone at once, since kubectl waits by name and a StatefulSet uses its names again.
    kubectl({"delete", "pods", "--all", "--force", "--wait=false"});
    EVENTUALLY(pods().size() == count);
  }

  /// What new pods get of a resource, according to the status; 0 if they are left alone.
  Size for_new_pods(model::Resource resource) const {
    const model::StoredState stored = status().stored;
    const model::NewPodSize* entry = find_size(stored.new_pods, "app", resource, "");
    return entry != nullptr ? entry->size : Size();
  }

  /// A dry run of a pod like the first ReplicaSet's.
  Result<json::Document> admitted(const std::string& annotations = "{}") const {
    const json::Document sets =
        must(client().get(kube::Kind{"/apis/apps/v1", "replicasets"}.in(ns)));
    const json::View set = sets["items"].items().at(0);
    return client().send(
        {"POST",
         kube::kPods.in(ns),
         {{"dryRun", "All"}},
         fmt::format(
             R"({{"metadata": {{"name": "new", "annotations": {}, "ownerReferences": [{{"apiVersion": "apps/v1",
             "kind": "ReplicaSet", "name": {}, "uid": {}, "controller": true}}]}}, "spec": {}}})",
             annotations, set["metadata"]["name"].dump(), set["metadata"]["uid"].dump(),
             set["spec"]["template"]["spec"].dump())});
  }
  model::Sizes at_birth() const {
    return api::decode_pod(must(admitted()).root()).containers.at(0).spec;
  }
};

TEST_F(Starting, ALimitWrittenAsZeroKeepsNoPodAway) {
  deploy({.replicas = 2,
          .containers = container("app", "requests: {cpu: 0, memory: 128Mi}, limits: {cpu: 0}")});
  autoscale();
  EVENTUALLY(for_new_pods(model::Resource::kMemory).request == 360 * kMi);
  pass_ticks();
  EXPECT_EQ(at_birth(), (model::Sizes{{0, 0}, {360 * kMi, 0}}));
  drain(2);
  EXPECT_THAT(events(), Not(HasSubstr("FailedCreate")));
  EVENTUALLY(condition("Resized").reason == "ZeroLimit");
}

TEST_F(Starting, ASizeThatWasRefusedInPlaceIsNotGivenAtBirth) {
  require("pods", kMemoryCap, "at most 256Mi");
  require("pods/resize", kMemoryCap, "at most 256Mi");
  deploy({.replicas = 2});
  autoscale();
  EVENTUALLY(condition("Resized").message.contains("at most 256Mi"));
  EVENTUALLY(all_request(600, 2) && at_birth().cpu.request == 600);
  EXPECT_EQ(at_birth().memory.request, 128 * kMi);
  drain(2);
  EXPECT_THAT(events(), Not(HasSubstr("FailedCreate")));
}

TEST_F(Starting, RefusedCreationsWithdrawTheSizesAndAreQuoted) {
  require("pods", kMemoryCap, "at most 256Mi");
  const Workload db{.kind = "StatefulSet", .name = "db"};
  deploy({.replicas = 2});
  deploy(db);
  autoscale();
  autoscale("resize: {}", db);
  EVENTUALLY(!status().stored.new_pods.empty() && !status("db").stored.new_pods.empty());
  pass_ticks();
  drain(2);
  EVENTUALLY(pods("db").size() == 1);
  for (const char* name : {"api", "db"}) {
    EVENTUALLY(condition("Resized", name).reason == "NewPodsRefused");
    EXPECT_THAT(condition("Resized", name).message, HasSubstr("at most 256Mi"));
    EXPECT_THAT(status(name).stored.new_pods, ElementsAre());
  }
  EVENTUALLY(in_force().memory.request == 360 * kMi);
  EXPECT_THAT(na({"doctor", "-n", ns, "--prometheus-url=http://127.0.0.1:1"}).out,
              HasSubstr("could not start with our sizes"));
}

TEST_F(Starting, APodWithNoRoomForOurAnnotationIsAdmittedUnsized) {
  deploy();
  autoscale();
  EVENTUALLY(at_birth().cpu.request == 600);
  const auto full = admitted(fmt::format(R"({{"a": "{}"}})", std::string(256 * 1024 - 20, 'x')));
  ASSERT_EQ(error_of(full), "(no error)");
  EXPECT_EQ(api::decode_pod(full->root()).containers.at(0).spec.cpu.request, 100);
}

TEST_F(Starting, ANewPodHasItsTemplatesCpuLimitAndWholeCores) {
  deploy({.containers = container("app", "limits: {cpu: 2, memory: 1Gi}")});
  autoscale("resize: {limits: Follow}");
  EVENTUALLY(in_force().cpu.limit == 625 && !status().stored.new_pods.empty());
  pass_ticks();
  EXPECT_EQ(at_birth().cpu, (Size{2000, 2000}));
  set_usage({2100, mebibytes(300)});
  EVENTUALLY(at_birth().cpu.request > 2000);
  EXPECT_EQ(at_birth().cpu, (Size{3000, 3000}));
}

TEST_F(Starting, NothingIsCutBeforeAPodIsReady) {
  deploy({.containers = container("app", "requests: {cpu: 2, memory: 1Gi}", "args: [unready]")});
  autoscale("resize: {scaleDown: {minHistory: 1s, interval: 0s, maxPercent: 90}}");
  EVENTUALLY(figures().memory.held_by == "NotReady");
  pass_ticks();
  EXPECT_EQ(resizes(), 0);
  EXPECT_EQ(figures().memory.request, "360Mi");
  EXPECT_FALSE(status().containers.at(0).cpu) << "the CPU of a start makes no forecast";
  kubectl({"annotate", "pods", "--all", "unready=false"});
  EVENTUALLY(in_force().cpu.request == 600 && in_force().memory.request == 360 * kMi);
}

TEST_F(Starting, AMinThatFitsNoNodeChangesNothingAndALowerOneFreesAtOnce) {
  deploy();
  autoscale("resize: {resources: {cpu: {min: 500M}}}");
  EVENTUALLY(!status().containers.empty());
  pass_ticks();
  ASSERT_EQ(resizes(), 0);
  EVENTUALLY(condition("Ready").reason == "MinimumTooLarge");
  EXPECT_EQ(at_birth().cpu.request, 100);
  autoscale("resize: {resources: {memory: {min: 4Gi}}}");
  EVENTUALLY(in_force().memory.request == 4 * kGi);
  autoscale("resize: {resources: {memory: {min: 128Mi}}}");
  EVENTUALLY(in_force().memory.request == 360 * kMi && at_birth().memory.request == 360 * kMi);
}

TEST_F(Starting, TheWebhookHoldsAnEditedStatusToTheSpec) {
  deploy();
  autoscale("resize: {resources: {memory: {max: 1Gi}}}");
  EVENTUALLY(at_birth().memory.request == 360 * kMi);
  // With no leader to correct it, the edit stays.
  must(box().plane().kubectl({"patch", "lease", "neural-autoscaler", "-n",
                              std::string(sandbox::kOperatorNamespace), "-p",
                              "spec: {holderIdentity: another, leaseDurationSeconds: 600}"}));
  EVENTUALLY(metric("leader") == 0);
  const std::string edit =
      "status: {newPods: [{container: app, resource: memory, request: 50Gi}, {container: app, "
      "resource: cpu, request: '9'}]}";
  kubectl({"patch", "nas", "api", "--subresource=status", "--type=merge", "-p", edit});
  EXPECT_TRUE(comes_true([&] { return at_birth().memory.request > 360 * kMi; }));
  EXPECT_EQ(at_birth(), (model::Sizes{{100, 0}, {kGi, 0}}));
  // The standby makes a Lease of the same name, which kubectl would wait on.
  must(box().plane().kubectl({"delete", "lease", "neural-autoscaler", "--wait=false", "-n",
                              std::string(sandbox::kOperatorNamespace)}));
}

TEST_F(Starting, APodThatFindsNoNodeForOurSizeGoesBackToItsOwn) {
  stop_operator();
  start_operator({"--resize-timeout=2s"});
  must(box().nodes().add(ns, {800, 2 * kGi}, true));
  deploy({.more = fmt::format(
              "nodeSelector: {{kubernetes.io/hostname: {}}}, tolerations: [{{operator: Exists}}]",
              ns)});
  autoscale();
  EVENTUALLY(in_force().cpu.request == 600 && at_birth().cpu.request == 600);
  kubectl({"scale", "deploy/api", "--replicas=2"});
  EVENTUALLY(pods().size() == 2);
  EVENTUALLY(condition("Resized").reason == "NewPodsRefused");
}

TEST_F(Starting, SoDoesOneThatAKillHasMadeTooLargeForAnyNode) {
  stop_operator();
  start_operator({"--resize-timeout=2s"});
  must(box().nodes().add(ns, {4000, 1100 * kMi}, true));
  deploy({.containers = container("app", "limits: {cpu: 1, memory: 1Gi}"),
          .more = fmt::format(
              "nodeSelector: {{kubernetes.io/hostname: {}}}, tolerations: [{{operator: Exists}}]",
              ns)});
  autoscale();
  set_usage({500, mebibytes(1050)});
  EVENTUALLY(!status().stored.oom_floors.empty());
  set_usage({500, mebibytes(300)});
  kubectl({"scale", "deploy/api", "--replicas=0"});
  EVENTUALLY(pods().empty() && at_birth().memory.request > 1100 * kMi);
  kubectl({"scale", "deploy/api", "--replicas=1"});
  EVENTUALLY(pods().size() == 1 && condition("Resized").reason == "NewPodsRefused");
}

TEST_F(Starting, GrowthLeavesQuotaForReplicasThatAreStillToCome) {
  apply(
      "{apiVersion: v1, kind: ResourceQuota, metadata: {name: team}, spec: {hard: "
      "{requests.memory: 512Mi}}}");
  // An unready pod keeps a StatefulSet from making the next.
  const Workload db{
      .kind = "StatefulSet",
      .containers = container("app", "requests: {cpu: 100m, memory: 128Mi}", "args: [unready]")};
  deploy(db);
  kubectl({"scale", "statefulset/api", "--replicas=3"});
  autoscale("resize: {}", db);
  EVENTUALLY(in_force().memory.request > 128 * kMi);
  EXPECT_EQ(in_force().memory.request, 256 * kMi);
  for (const size_t count : {2, 3}) {
    kubectl({"annotate", "pods", "--all", "--overwrite", "unready=false"});
    EVENTUALLY(pods().size() == count);
  }
}

TEST_F(Starting, ButNotWhereTheyWaitForAKilledPod) {
  apply(
      "{apiVersion: v1, kind: ResourceQuota, metadata: {name: team}, spec: {hard: "
      "{requests.memory: 768Mi}}}");
  const Workload db{
      .kind = "StatefulSet",
      .containers = container("app", "limits: {cpu: 1, memory: 256Mi}", "args: [unready]")};
  deploy(db);
  kubectl({"scale", "statefulset/api", "--replicas=3"});
  autoscale("resize: {}", db);
  EVENTUALLY(in_force().memory.limit > 300 * kMi);
}

TEST_F(Starting, ASidecarThatIsKilledBeforeItsPodRunsIsRescued) {
  // No kubelet takes this pod, so it keeps the status that it is given.
  apply(
      fmt::format("{{apiVersion: v1, kind: Pod, metadata: {{name: api}}, spec: {{schedulerName: "
                  "none, containers: [{}], initContainers: [{}]}}}}",
                  container("app", "requests: {cpu: 100m}"),
                  container("proxy", "limits: {memory: 128Mi}", "restartPolicy: Always")));
  kubectl(
      {"patch", "pod/api", "--subresource=status", "-p",
       fmt::format(
           "status: {{initContainerStatuses: [{{name: proxy, resources: {{limits: {{memory: "
           "128Mi}}}}, state: {{running: {{}}}}, "
           "lastState: {{terminated: {{exitCode: 137, reason: OOMKilled, finishedAt: '{}'}}}}}}]}}",
           format_rfc3339(wall_clock()))});
  autoscale("resize: {containerName: '*'}", {.kind = "Pod"});
  EVENTUALLY(kubectl({"get", "pod/api",
                      "-o=jsonpath={.spec.initContainers[0].resources.limits.memory}"}) == "228Mi");
}

}  // namespace
}  // namespace na::test
