// We override nobody, and leave no pod starved when we let go of it.

#include "api/core/admission.h"
#include "api/core/objects.h"
#include "cluster/cluster.h"
#include "cluster/fixture.h"

namespace na::test {
namespace {

class LettingGo : public ClusterTest {
 protected:
  void SetUp() override {
    ClusterTest::SetUp();
    set_usage({200, mebibytes(200)});
    start_operator();
  }

  static Workload large(const std::string& name = "api", const std::string& kind = "Deployment") {
    return {.kind = kind,
            .name = name,
            .containers = container("app", "requests: {cpu: 1, memory: 240Mi}")};
  }

  void add_hpa(const std::string& reference) const {
    apply(
        fmt::format("{{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: "
                    "{{name: api}}, spec: {{maxReplicas: 1, scaleTargetRef: {}}}}}",
                    reference));
  }

  /// As an injector does that puts its proxy first: the pod is adopted by a ReplicaSet whose
  /// template has only the app.
  void deploy_with_proxy_first() const {
    const std::string app = container("app", "requests: {cpu: 1, memory: 240Mi}");
    deploy({.kind = "Pod",
            .containers = container("proxy", "requests: {cpu: 2, memory: 240Mi}") + app});
    deploy({.kind = "ReplicaSet", .containers = app});
    EVENTUALLY(pods().size() == 1 && !pods().at(0).owner_uid.empty());
  }
};

TEST_F(LettingGo, AnHpaOrVpaOnACustomOwnerIsYieldedTo) {
  apply_foreign("{apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {name: web}}");
  const Workload set = large("api", "ReplicaSet");
  deploy(set);
  kubectl(
      {"patch", "rs/api", "-p",
       fmt::format("metadata: {{ownerReferences: [{{apiVersion: argoproj.io/v1alpha1, kind: "
                   "Rollout, name: web, controller: true, uid: '{}'}}]}}",
                   kubectl({"get", "rollouts.argoproj.io/web", "-o=jsonpath={.metadata.uid}"}))});
  const std::string rollout = "{apiVersion: argoproj.io/v1alpha1, kind: Rollout, name: web}";
  add_hpa(rollout);
  autoscale("resize: {}", set);
  EVENTUALLY(!status().containers.empty());
  pass_ticks();
  ASSERT_EQ(resizes(), 0);
  EXPECT_EQ(condition("Resized").reason, "HorizontalAutoscaler");
  apply_foreign(
      "{apiVersion: autoscaling.k8s.io/v1, kind: VerticalPodAutoscaler, metadata: {name: web}, "
      "spec: {targetRef: " +
      rollout + "}}");
  EVENTUALLY(condition("Resized").reason == "VerticalPodAutoscaler");
}

TEST_F(LettingGo, WhatWasCutIsGivenBackHoweverWeLetGo) {
  const std::map<std::string, std::string> specs{
      {"api", "resize: {}"},
      {"excluded", "resize: {containers: [{name: app, cpu: {enabled: false}}]}"},
      {"unlisted", "resize: {resources: {memory: {}}}"},
      {"advised", ""}};
  for (const auto& [name, spec] : specs) {
    deploy(large(name));
    autoscale("resize: {}", large(name));
  }
  for (const auto& [name, spec] : specs) EVENTUALLY(all_request(240, 1, name));
  add_hpa("{apiVersion: apps/v1, kind: Deployment, name: api}");
  for (const auto& [name, spec] : specs) autoscale(spec, large(name));
  for (const auto& [name, spec] : specs) EVENTUALLY(all_request(1000, 1, name));
}

TEST_F(LettingGo, WhatAPauseKeptFromBeingGivenBackOutlivesTheOperator) {
  deploy(large());
  autoscale();
  EVENTUALLY(all_request(240, 1) && !status().stored.baselines.empty());
  ASSERT_EQ(na({"pause", "-n", ns}).exit_code, 0);
  autoscale("");
  EVENTUALLY(condition("Resized").reason == "RecommendOnly");
  stop_operator();
  ASSERT_TRUE(all_request(240, 1));
  kubectl({"delete", "neuralautoscalerpauses", "--all"});
  start_operator();
  EVENTUALLY(all_request(1000, 1) && status().stored.baselines.empty());
}

TEST_F(LettingGo, ARaiseOfAnInjectedSidecarStands) {
  deploy_with_proxy_first();
  autoscale("resize: {containerName: '*', scaleDown: {interval: 0s}}", large("api", "ReplicaSet"));
  EVENTUALLY(find_size(status().stored.new_pods, "proxy", model::Resource::kCpu, "") != nullptr &&
             in_force("api", "proxy").cpu.request == 240);
  pass_ticks();
  // The ReplicaSet's next pod, as an injector with new settings makes it.
  const auto proxy_at_birth = [&](const std::string& cpu) {
    const std::string pod = fmt::format(
        "{{metadata: {{name: next, ownerReferences: [{{apiVersion: apps/v1, kind: ReplicaSet, "
        "name: api, controller: true, uid: '{}'}}]}}, spec: {{containers: [{}{}]}}}}",
        pods().at(0).owner_uid, container("proxy", "requests: {memory: 240Mi, cpu: " + cpu + "}"),
        large().containers);
    const json::Document created = must(
        client().send({"POST", kube::kPods.in(ns), {{"dryRun", "All"}}, yaml(pod).root().dump()}));
    return api::decode_pod(created.root()).containers.at(0).spec.cpu.request;
  };
  EXPECT_EQ(proxy_at_birth("2"), 240);
  EXPECT_EQ(proxy_at_birth("3"), 3000);
}

TEST_F(LettingGo, AWorkloadThatOptsOutOfAPolicyIsRaisedFirst) {
  deploy(large());
  apply(
      fmt::format("{{apiVersion: {}, kind: NeuralAutoscalerPolicy, metadata: {{name: fleet}}, "
                  "spec: {{namespaceSelector: {{matchLabels: {{kubernetes.io/metadata.name: "
                  "{}}}}}, template: {{resize: {{}}}}}}}}",
                  api::kApiVersion, ns));
  EVENTUALLY(all_request(240, 1) && !status("api-deployment").stored.baselines.empty());
  pass_ticks();
  kubectl({"annotate", "deployment/api", "autoscaling.plural.sh/opt-out=true"});
  EVENTUALLY(kubectl({"get", "nas", "-o=name"}).empty());
  EXPECT_TRUE(all_request(1000, 1));
}

TEST_F(LettingGo, DeletingAnAutoscalerRestoresItsPodsOnlyIfAsked) {
  deploy(large());
  deploy(large("kept"));
  autoscale("resize: {onDelete: Restore}");
  autoscale("resize: {}", large("kept"));
  EVENTUALLY(all_request(240, 1) && all_request(240, 1, "kept"));
  kubectl({"delete", "nas", "--all"});
  EVENTUALLY(all_request(1000, 1));
  pass_ticks();
  EXPECT_TRUE(all_request(240, 1, "kept"));
}

TEST_F(LettingGo, ARaiseByAnyoneElseStands) {
  deploy(large());
  autoscale("resize: {scaleDown: {interval: 0s}}");
  EVENTUALLY(all_request(240, 1));
  resize_by_hand(pods().at(0).name, "requests: {cpu: 3}");
  pass_ticks(20);
  ASSERT_TRUE(all_request(3000, 1));
  EVENTUALLY(figures().cpu.held_by == "ManualRaise");

  kubectl({"set", "resources", "deploy/api", "--requests=cpu=2"});
  EVENTUALLY(all_request(2000, 1));
  pass_ticks(30);
  EXPECT_TRUE(all_request(2000, 1));
  autoscale("resize: {scaleDown: {interval: 0s}, keepManualRaise: 0s}");
  EVENTUALLY(all_request(240, 1));
}

TEST_F(LettingGo, UndoKnowsPodsThatNoTemplateDescribes) {
  deploy_with_proxy_first();
  deploy(large("bare", "Pod"));
  autoscale("resize: {containerName: '*'}", large("api", "ReplicaSet"));
  autoscale("resize: {}", large("bare", "Pod"));
  EVENTUALLY(in_force("api", "proxy").cpu.request == 240 && all_request(240, 1, "bare"));
  kubectl({"delete", "nas", "--all"});
  const Finished finished = na({"undo", "-n", ns});
  ASSERT_EQ(finished.exit_code, 0) << finished.out;
  EVENTUALLY(in_force("api", "proxy").cpu.request == 2000 && in_force().cpu.request == 1000 &&
             all_request(1000, 1, "bare"));
}

TEST_F(LettingGo, TheFirstContainerIsTheTemplatesFirst) {
  deploy_with_proxy_first();
  autoscale("resize: {}", large("api", "ReplicaSet"));
  EVENTUALLY(resizes() > 0);
  const model::Pod pod = pods().at(0);
  EXPECT_EQ(pod.containers.at(0).spec.cpu.request, 2000);
  EXPECT_EQ(pod.containers.at(1).spec.cpu.request, 240);
}

}  // namespace
}  // namespace na::test
