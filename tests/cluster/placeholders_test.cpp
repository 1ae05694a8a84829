#include <csignal>

#include "cluster/placeholders_fixture.h"
#include "sandbox/gpu_cloud.h"

namespace na::test {
namespace {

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

TEST_F(Placeholders, PreferencesDoNotKeepPodsApartAndRequiredAntiAffinityDoes) {
  for (const std::string team : {"a", "b", "c"}) {
    const std::string term =
        "topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {team: " + team + "}}";
    create(
        {.annotations = "gpu-fraction: '0.1'",
         .more = fmt::format(
             "affinity: {{podAntiAffinity: {{preferredDuringSchedulingIgnoredDuringExecution: "
             "[{{weight: 1, podAffinityTerm: {{{0}}}}}]}}}}, "
             "topologySpreadConstraints: [{{maxSkew: 1, whenUnsatisfiable: ScheduleAnyway, {0}}}]",
             term),
         .labels = "team: " + team});
  }
  const std::string apart =
      "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "
      "[{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {team: d}}}]}}";
  create({.count = 3,
          .annotations = "gpu-fraction: '0.1'",
          .pool = "-b",
          .more = apart,
          .labels = "team: d"});
  start_operator();
  EVENTUALLY(shapes() == "1/3 " && shapes("-b") == "1/1 1/1 1/1 ");
  EXPECT_THAT(placeholders("-b").at(0)["spec"]["affinity"].dump(), HasSubstr(api::kPoolLabel));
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

TEST_F(Placeholders, AvoidSmallCardsByLabelsThatKarpenterKnows) {
  const auto add = [&](const char* name, const char* card, const char* type, const char* gpu) {
    add_full_node(name, {16'000, 64 * kGi},
                  {{"nvidia.com/gpu.memory", card},
                   {"node.kubernetes.io/instance-type", type},
                   {"karpenter.k8s.aws/instance-gpu-name", gpu}});
  };
  add("-a", "16106127360", "g4dn.xlarge", "t4");
  add("-b", "40960", "p4d.24xlarge", "a100");
  add("-c", "81920", "p4de.24xlarge", "a100");
  create({.annotations = "gpu-memory: '60000'"});
  start_operator();
  EVENTUALLY(shapes() == "1/1 ");
  EXPECT_THAT(
      placeholders().at(0)["spec"]["affinity"].dump(),
      testing::AllOf(
          HasSubstr(R"(gpu.memory","operator":"NotIn","values":["16106127360","40960"])"),
          HasSubstr(R"(instance-type","operator":"NotIn","values":["g4dn.xlarge","p4d.24xlarge"])"),
          HasSubstr(R"(instance-gpu-name","operator":"NotIn","values":["t4"])")));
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
