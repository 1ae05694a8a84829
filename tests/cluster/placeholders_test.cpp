#include <csignal>
#include <set>

#include "api/objects.h"
#include "api/scheduling.h"
#include "cluster/fixture.h"
#include "sandbox/gpu_cloud.h"

namespace na::test {
namespace {

struct Sharers {
  int count = 1;
  std::string annotations = "gpu-fraction: '0.5'";
  std::string pool;  ///< After the namespace's name.
  std::string requests = "cpu: 1, memory: 1Gi";
  std::string more;  ///< Further entries of the pods' spec.
  std::string labels;
  bool marked = true;  ///< Unschedulable.
};

class Placeholders : public ClusterTest {
 protected:
  void TearDown() override {
    ClusterTest::TearDown();
    // The next test's operator would count these as its own.
    must(client().send({"DELETE",
                        kube::kPods.in(sandbox::kOperatorNamespace),
                        {{"labelSelector", std::string(api::kPoolLabel)}}}));
    (void)client().send({.method = "DELETE", .path = "/apis/scheduling.run.ai/v2/queues"});
  }

  /// Their names are numbers, from 0.
  void create(const Sharers& pods) {
    for (int i = 0; i < pods.count; ++i) {
      const std::string name = std::to_string(created_++);
      const std::string pod = fmt::format(
          "{{metadata: {{name: '{}', annotations: {{{}}}, labels: {{app: api, {}}}}}, spec: "
          "{{schedulerName: kai-scheduler, nodeSelector: {{pool: {}{}}}, "
          "tolerations: [{{key: dedicated, operator: Exists}}], containers: [{}], {}}}}}",
          name, pods.annotations, pods.labels, ns, pods.pool,
          container("app", "requests: {" + pods.requests + "}"), pods.more);
      must(client().send(
          {.method = "POST", .path = kube::kPods.in(ns), .body = yaml(pod).root().dump()}));
      if (pods.marked) must(sandbox::mark_unschedulable(client(), ns, name));
    }
  }

  std::vector<json::View> placeholders(const std::string& pool = "") {
    list_ = must(client().send({.path = kube::kPods.in(sandbox::kOperatorNamespace),
                                .parameters = {{"labelSelector", std::string(api::kShapeLabel)}}}));
    std::vector<json::View> found = (*list_)["items"].items();
    std::erase_if(found, [&](json::View pod) {
      return pod["spec"]["nodeSelector"]["pool"].text() != ns + pool;
    });
    return found;
  }
  /// "GPUs/CPU" for each, sorted and run together.
  std::string shapes(const std::string& pool = "") {
    std::multiset<std::string> all;
    for (const json::View pod : placeholders(pool)) {
      const json::View requests = pod["spec"]["containers"].items().at(0)["resources"]["requests"];
      all.insert(fmt::format("{}/{} ", requests[api::kGpuResource].text(), requests["cpu"].text()));
    }
    return std::ranges::fold_left(all, std::string(), std::plus());
  }
  std::set<std::string> uids(const std::string& pool = "") {
    std::set<std::string> all;
    for (const json::View pod : placeholders(pool)) all.insert(pod["metadata"]["uid"].string());
    return all;
  }
  /// A node of the pool whose GPU no placeholder can take.
  void add_full_node(const std::string& name, sandbox::Amounts size,
                     std::map<std::string, std::string, std::less<>> labels) const {
    labels.insert({{"pool", ns}, {"nvidia.com/gpu.memory", "24576"}});
    must(box().nodes().add({ns + name, labels, {{"dedicated", "", "NoSchedule"}}}, size));
  }
  void add_gpu_node(const std::string& name, int gpus = 1) const {
    must(box().nodes().add({ns + name, {{"pool", ns}}, {{"dedicated", "", "NoSchedule"}}},
                           {16'000, 64 * kGi}));
    kubectl({"patch", "node", ns + name, "--subresource=status", "-p",
             fmt::format(R"({{"status":{{"allocatable":{{"nvidia.com/gpu":"{}"}}}}}})", gpus)});
  }
  /// As KAI's reservation pod does, or any other pod with whole GPUs.
  void take_gpu(const std::string& node) {
    apply(
        fmt::format("{{apiVersion: v1, kind: Pod, metadata: {{name: holder-{}}}, spec: {{nodeName: "
                    "{}, containers: [{}]}}}}",
                    ++holders_, ns + node, container("hold", "limits: {nvidia.com/gpu: 1}")));
  }
  void bind(int pod, const std::string& node) const {
    must(client().send(
        {.method = "POST",
         .path = kube::kPods.named(ns, std::to_string(pod)) + "/binding",
         .body = fmt::format(R"({{"metadata": {{"name": "{}"}}, "target": {{"name": "{}"}}}})", pod,
                             ns + node)}));
  }
  size_t guards(const std::string& node) const {
    return must(client().send(
        {.path = kube::kPods.in(sandbox::kOperatorNamespace),
         .parameters = {{"labelSelector", std::string(api::kGuardLabel)},
                        {"fieldSelector", "spec.nodeName=" + ns + node}}}))["items"]
        .items()
        .size();
  }
  bool all_unschedulable(size_t count) {
    const std::vector<json::View> all = placeholders();
    return all.size() == count && std::ranges::all_of(all, [](json::View pod) {
             return api::decode_pod(pod).scheduling->unschedulable;
           });
  }
  double freed() const { return metric(R"(placeholders_total{event="bound"})"); }

  /// `rest` is flow YAML for all but the metadata.
  void create_kai(const std::string& kind, const std::string& name, const std::string& rest) {
    const bool is_queue = kind == "Queue";
    const std::string manifest =
        fmt::format("{{apiVersion: scheduling.run.ai/{}, kind: {}, metadata: {{name: {}}}, {}}}",
                    is_queue ? "v2" : "v2alpha2", kind, name, rest);
    if (kinds_.insert(kind).second) {
      apply_foreign(manifest, !is_queue);
      return;
    }
    const std::string path =
        is_queue ? "/apis/scheduling.run.ai/v2/queues"
                 : kube::Kind{"/apis/scheduling.run.ai/v2alpha2", "podgroups"}.in(ns);
    must(client().send({.method = "POST", .path = path, .body = yaml(manifest).root().dump()}));
  }
  /// Half a GPU each, in the pool `-QUEUE`, with a group each as a Deployment's pods have.
  void create_in_queue(const std::string& queue, int count, const std::string& group_spec = "") {
    for (int i = 0; i < count; ++i) {
      const std::string group = fmt::format("pg-{}", created_);
      create_kai("PodGroup", group, fmt::format("spec: {{queue: {}, {}}}", queue, group_spec));
      create({.annotations = "gpu-fraction: '0.5', pod-group-name: " + group, .pool = "-" + queue});
    }
  }

 private:
  std::set<std::string> kinds_;
  int holders_ = 0;
  int created_ = 0;
  std::optional<json::Document> list_;
};

TEST_F(Placeholders, FromPendingPodsThroughANodeTooSmallToAllPlaced) {
  // Two of these fit the card that is assumed, but only one fits the card that comes.
  const sandbox::GpuCloud cloud(box().plane(), box().nodes(), ns, 12'000, 1s);
  create({.count = 2, .annotations = "gpu-memory: '8000'", .marked = false});
  start_operator({"--placeholder-settle-time=1s"});
  EVENTUALLY(shapes() == "1/2 ");
  EVENTUALLY(pods().size() == 1 && shapes() == "1/1 ");
  EVENTUALLY(pods().size() == 2 && placeholders().empty());
  EXPECT_NE(pods()[0].node, pods()[1].node);
  EXPECT_GT(metric(R"(placeholders_total{event="bound"})"), 0);
}

TEST_F(Placeholders, PackEachPoolAndAreFitForBothAutoscalers) {
  create({.count = 2});
  create({.count = 10, .annotations = "gpu-fraction: '0.6'", .pool = "-b"});
  create(
      {.count = 20, .annotations = "gpu-fraction: '0.1'", .pool = "-c", .requests = "cpu: 100m"});
  create({.count = 2,
          .annotations = "gpu-fraction: '0.5', gpu-fraction-num-devices: '3'",
          .pool = "-d"});
  create({.count = 4,
          .annotations = "nvidia.com/container.app.gpu-memory.request: 3Gi",
          .pool = "-e"});
  start_operator({"--placeholder-image=example.invalid/pause"});
  EVENTUALLY(shapes() == "1/2 " && placeholders("-b").size() == 10 && shapes("-c") == "1/1 1/1 " &&
             shapes("-d") == "3/2 " && shapes("-e") == "1/4 ");
  EVENTUALLY(api::decode_pod(placeholders().at(0)).scheduling->unschedulable);
  const json::View spec = placeholders().at(0)["spec"];
  EXPECT_EQ(spec["preemptionPolicy"].text(), "Never");
  EXPECT_GE(spec["priority"].integer(), -10);
  EXPECT_EQ(spec["containers"].items().at(0)["image"].text(), "example.invalid/pause");
  EXPECT_EQ(spec["containers"].items().at(0)["resources"]["requests"]["memory"].text(), "2Gi");
  EXPECT_THAT(spec["tolerations"].dump(), HasSubstr("dedicated"));
  EXPECT_EQ(metric(R"(placeholder_gpus{state="asked"})"), 17);
}

TEST_F(Placeholders, TakeTheCardAndTheRoomOfMatchingNodes) {
  add_full_node("-a", {16'000, 64 * kGi}, {});
  create({.count = 10, .annotations = "gpu-fraction: '0.1'", .requests = "cpu: 4"});
  start_operator();
  EVENTUALLY(shapes() == "1/16 1/16 1/8 ");
  kubectl({"delete", "pods", "--all"});
  create({.count = 4, .annotations = "gpu-memory: '12000'"});
  create({.annotations = "gpu-memory: '30000'"});
  EVENTUALLY(shapes() == "1/2 1/2 " && events().contains("GpuTooSmall"));
  add_full_node("-b", {16'000, 64 * kGi}, {{"nvidia.com/gpu.memory", "81920"}});
  EVENTUALLY(std::ranges::any_of(placeholders(), [](json::View pod) {
    return pod.dump().contains(R"("NotIn","values":["24576"])");
  }));
}

TEST_F(Placeholders, UnchangedOnesStayThroughChangesAndARestart) {
  create({.count = 4});
  start_operator();
  EVENTUALLY(shapes() == "1/2 1/2 ");
  const std::set<std::string> first = uids();
  create({});
  create({.pool = "-b"});
  EVENTUALLY(shapes() == "1/1 1/2 1/2 " && shapes("-b") == "1/1 ");
  const std::set<std::string> before = uids();
  EXPECT_TRUE(std::ranges::includes(before, first));

  running->process.signal(SIGTERM);
  EXPECT_EQ(running->process.wait(30s), 0);
  kubectl({"delete", "pod", "5"});
  start_operator();
  EVENTUALLY(placeholders("-b").empty());
  pass_ticks();
  EXPECT_EQ(uids(), before);
  kubectl({"delete", "pods", "--all"});
  EVENTUALLY(placeholders().empty());
}

TEST_F(Placeholders, APoolThatCannotGrowTimesOutAndStarvesNoOther) {
  create({.count = 6, .annotations = "gpu-fraction: '0.9'"});
  start_operator({"--placeholder-max-gpus=4", "--placeholder-timeout=8s"});
  EVENTUALLY(placeholders().size() == 4);
  create({.pool = "-b"});
  EVENTUALLY(placeholders().size() == 3 && placeholders("-b").size() == 1);
  EVENTUALLY(placeholders().empty() &&
             events().contains("Warning PlaceholderTimedOut no node with 1 GPU"));
}

TEST_F(Placeholders, ANodeUsesUpOneForEachOfItsGpusAndTheRestKeepTheirAge) {
  create({.count = 8, .annotations = "gpu-fraction: '0.6'"});
  start_operator({"--placeholder-settle-time=500ms"});
  EVENTUALLY(all_unschedulable(8));
  const std::set<std::string> first = uids();
  const auto remain = [&](size_t count) {
    const std::set<std::string> now = uids();
    return now.size() == count && std::ranges::includes(first, now);
  };

  add_gpu_node("-a");
  EVENTUALLY(freed() > 0);
  pass_ticks(20);
  ASSERT_TRUE(remain(7));
  take_gpu("-a");
  bind(0, "-a");
  EVENTUALLY(guards("-a") == 0);

  add_gpu_node("-b", 4);
  EVENTUALLY(remain(3));
  stop_operator();
  start_operator({"--placeholder-settle-time=500ms"});
  pass_ticks();
  EXPECT_TRUE(remain(3));
  for (int pod = 1; pod <= 4; ++pod) {
    take_gpu("-b");
    bind(pod, "-b");
  }
  EVENTUALLY(guards("-b") == 0 && remain(3));
}

TEST_F(Placeholders, AGpuThatKaiLeavesIdleIsNotAskedForAgainUntilItIsGone) {
  create({.count = 3, .annotations = "gpu-fraction: '0.6'"});
  add_gpu_node("-a");
  start_operator({"--placeholder-settle-time=200ms"});
  EVENTUALLY(events().contains("Warning PlaceholderFutile"));
  ASSERT_EQ(metric(R"(placeholders_total{event="created"})"), 3);
  EXPECT_EQ(freed(), 1);
  EXPECT_EQ(metric(R"(placeholder_gpus{state="asked"})"), 2);

  // Another tenant takes the GPU, and a change of the pods gives them a new try.
  take_gpu("-a");
  create({.annotations = "gpu-fraction: '0.6'"});
  EVENTUALLY(guards("-a") == 0 && all_unschedulable(4));
}

TEST_F(Placeholders, OneWhoseGuardIsRefusedStillFreesItsGpu) {
  apply(fmt::format(R"(
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {{name: {0}}}
spec:
  matchConstraints: {{resourceRules: [{{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}}]}}
  validations: [{{expression: "!has(object.spec.nodeName) || object.spec.nodeName != '{0}-a'"}}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {{name: {0}}}
spec: {{policyName: {0}, validationActions: [Deny]}})",
                    ns));
  const std::string pinned =
      fmt::format("{{metadata: {{name: pinned}}, spec: {{nodeName: {}-a, containers: [{}]}}}}", ns,
                  container("app", ""));
  EVENTUALLY(!client().send(
      {"POST", kube::kPods.in(ns), {{"dryRun", "All"}}, yaml(pinned).root().dump()}));
  create({});
  add_gpu_node("-a");
  start_operator();
  EVENTUALLY(freed() == 1 && placeholders().empty());
  EXPECT_GT(metric(R"(placeholders_total{event="failed"})"), 0);
  kubectl({"delete", "validatingadmissionpolicybinding,validatingadmissionpolicy", ns});
}

TEST_F(Placeholders, AGangThatOneIdleGpuCannotHoldKeepsAskingForMore) {
  add_gpu_node("-a");
  apply_foreign(
      "{apiVersion: scheduling.x-k8s.io/v1alpha1, kind: PodGroup, metadata: {name: pair}, spec: "
      "{minMember: 2}}");
  create({.count = 2,
          .annotations = "gpu-fraction: '0.6'",
          .labels = "scheduling.x-k8s.io/pod-group: pair"});
  start_operator({"--placeholder-settle-time=100ms"});
  EVENTUALLY(freed() == 1 && all_unschedulable(1));
  const std::set<std::string> waiting = uids();
  pass_ticks(20);
  EXPECT_EQ(uids(), waiting);
  EXPECT_THAT(events(), Not(HasSubstr("PlaceholderFutile")));
  add_gpu_node("-b");
  EVENTUALLY(placeholders().empty());
  EXPECT_EQ(metric(R"(placeholders_total{event="created"})"), 2);
}

TEST_F(Placeholders, OneThatIsSlowToGoBlocksNothing) {
  create({});
  start_operator();
  EVENTUALLY(placeholders().size() == 1);
  const std::string path = kube::kPods.named(sandbox::kOperatorNamespace,
                                             placeholders().at(0)["metadata"]["name"].text());
  const auto set_finalizers = [&](const std::string& list) {
    must(client().send({.method = "PATCH",
                        .path = path,
                        .body = R"({"metadata":{"finalizers":)" + list + "}}",
                        .content_type = kube::kMergePatch}));
  };
  set_finalizers(R"(["example.com/stuck"])");
  must(client().send({.method = "DELETE", .path = path}));
  EVENTUALLY(placeholders().size() == 2);
  set_finalizers("null");
}

TEST_F(Placeholders, NoneForPodsThatNodesWouldNotHelp) {
  create({.count = 2, .marked = false});
  create({.count = 5, .more = "schedulingGates: [{name: example.com/data}]"});
  create({.annotations = "gpu-fraction: half"});
  create({.annotations = "gpu-fraction: '0.3'"});
  create({.more = "volumes: [{name: data, persistentVolumeClaim: {claimName: missing}}]"});
  start_operator();
  EVENTUALLY(shapes() == "1/1 " &&
             events().contains(R"(Warning InvalidGpuRequest gpu-fraction: "half")"));
  pass_ticks();
  EXPECT_EQ(shapes(), "1/1 ");
  EXPECT_EQ(kubectl({"get", "events", "--field-selector=reason=InvalidGpuRequest",
                     "-o=jsonpath={..involvedObject.name}"}),
            "7");
}

TEST_F(Placeholders, HonourGroupsAndQueuesWhoseCrdsComeLater) {
  start_operator();
  const auto kai_group = [&](const std::string& name, const std::string& rest) {
    apply_foreign(fmt::format(
        "{{apiVersion: scheduling.run.ai/v2alpha2, kind: PodGroup, metadata: {{name: {}}}, {}}}",
        name, rest));
  };
  const std::string in_tree = "gpu-fraction: '0.5', pod-group-name: tree";
  create({.count = 3, .annotations = in_tree, .labels = "kai.scheduler/subgroup-name: workers"});
  create({.annotations = in_tree,
          .more = "schedulingGates: [{name: example.com/data}]",
          .labels = "kai.scheduler/subgroup-name: leader"});
  create({.pool = "-plugins", .labels = "scheduling.x-k8s.io/pod-group: pair"});
  create({.annotations = "gpu-fraction: '0.5', pod-group-name: over", .pool = "-quota"});
  create({.count = 10, .pool = "-queue", .labels = "kai.scheduler/queue: " + ns});
  EVENTUALLY(placeholders().size() == 2 && placeholders("-queue").size() == 5);

  kai_group("tree",
            "spec: {minMember: 1, subGroups: [{name: all, minMember: 9}, {name: leader, parent: "
            "all}, {name: workers, parent: all, minMember: 2}]}");
  kai_group(
      "over",
      "spec: {minMember: 1}, status: {schedulingConditions: [{reasons: [{reason: OverLimit}]}]}");
  apply_foreign(
      "{apiVersion: scheduling.x-k8s.io/v1alpha1, kind: PodGroup, metadata: {name: pair}, spec: "
      "{minMember: 2}}");
  apply_foreign(fmt::format("{{apiVersion: scheduling.run.ai/v2, kind: Queue, metadata: {{name: "
                            "{}}}, spec: {{resources: {{gpu: {{limit: 1}}}}}}}}",
                            ns),
                false);
  EVENTUALLY(placeholders().empty() && placeholders("-plugins").empty() &&
             placeholders("-quota").empty() && shapes("-queue") == "1/2 ");

  kubectl({"patch", "pod", "3", "--type=json", "-p",
           R"([{"op":"remove","path":"/spec/schedulingGates"}])"});
  EVENTUALLY(shapes() == "1/2 1/2 ");
}

TEST_F(Placeholders, NoneForPodsThatTheirQueueWouldHoldBack) {
  apply(
      "{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: inference}, value: "
      "125}");
  const auto queue = [&](const std::string& name, const std::string& resources,
                         const std::string& more = "") {
    create_kai("Queue", name, fmt::format("spec: {{resources: {{{}}}, {}}}", resources, more));
  };
  queue("quota", "gpu: {quota: 1, limit: -1}");
  create_in_queue("quota", 8, "priorityClassName: inference");
  queue("borrows", "gpu: {quota: 1, limit: -1}");
  create_in_queue("borrows", 4, "priorityClassName: inference, preemptibility: preemptible");
  queue("cpu", "cpu: {quota: -1, limit: 2000}");
  create_in_queue("cpu", 6);
  queue("parent", "memory: {quota: -1, limit: 2200}");
  queue("child", "", "parentQueue: parent");
  create_in_queue("child", 4);
  create_in_queue("parent", 1);
  create_in_queue("missing", 1);
  queue("gang", "gpu: {quota: -1, limit: 2}");
  for (const std::string gang : {"first", "second"}) {
    create_kai("PodGroup", gang, "spec: {queue: gang, minMember: 3}");
    create({.count = 3,
            .annotations = "gpu-fraction: '0.5', pod-group-name: " + gang,
            .pool = "-gang"});
  }
  start_operator();
  EVENTUALLY(placeholders("-borrows").size() == 2);
  pass_ticks();
  EXPECT_EQ(shapes("-quota"), "1/2 ");
  EXPECT_EQ(shapes("-cpu"), "1/2 ");
  EXPECT_EQ(shapes("-child"), "1/2 ");
  EXPECT_EQ(shapes("-parent") + shapes("-missing"), "");
  ASSERT_EQ(shapes("-gang"), "1/1 1/2 ");
  EVENTUALLY(events().contains(
      R"(HeldByQueue no GPU is asked for it, as queue "quota" would exceed its GPU quota)"));

  // The queue's status does not show these two yet.
  add_full_node("-a", {16'000, 64 * kGi}, {});
  bind(0, "-a");
  bind(1, "-a");
  EVENTUALLY(placeholders("-quota").empty());
  kubectl({"patch", "queue", "quota", "--type=merge", "-p",
           R"({"spec":{"resources":{"gpu":{"quota":3}}}})"});
  EVENTUALLY(shapes("-quota") == "1/2 1/2 ");
}

TEST_F(Placeholders, CarryAVolumesZoneAnAffinitysNamespaceAndASpreadsVerdict) {
  for (const char* zone : {"east", "west"})
    add_full_node(fmt::format("-{}", zone), {16'000, 64 * kGi}, {{"zone", zone}});
  apply(fmt::format(R"(
apiVersion: v1
kind: PersistentVolume
metadata: {{name: {0}}}
spec:
  capacity: {{storage: 1Gi}}
  accessModes: [ReadWriteOnce]
  csi: {{driver: example.com, volumeHandle: a}}
  nodeAffinity: {{required: {{nodeSelectorTerms: [{{matchExpressions: [{{key: zone, operator: In, values: [north]}}]}}]}}}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {{name: data}}
spec: {{volumeName: {0}, accessModes: [ReadWriteOnce], resources: {{requests: {{storage: 1Gi}}}}}})",
                    ns));
  create({.pool = "-b",
          .more = "volumes: [{name: data, persistentVolumeClaim: {claimName: data}}], affinity: "
                  "{podAntiAffinity: "
                  "{requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone, "
                  "labelSelector: {}, matchLabelKeys: [app]}]}}"});
  create({.more = "nodeName: " + ns + "-east", .marked = false});
  create({.more = "topologySpreadConstraints: [{topologyKey: zone, maxSkew: 1, whenUnsatisfiable: "
                  "DoNotSchedule, labelSelector: {matchLabels: {app: api}}}]"});
  start_operator();
  EVENTUALLY(placeholders().size() == 1 && placeholders("-b").size() == 1);
  const std::string with_volume = placeholders("-b").at(0)["spec"]["affinity"].dump();
  EXPECT_THAT(with_volume, HasSubstr(R"({"key":"zone","operator":"In","values":["north"]})"));
  EXPECT_THAT(with_volume, HasSubstr(fmt::format(R"("namespaces":["{}"])", ns)));
  EXPECT_THAT(placeholders().at(0)["spec"]["affinity"].dump(),
              HasSubstr(R"({"key":"zone","operator":"NotIn","values":["east"]})"));
}

}  // namespace
}  // namespace na::test
