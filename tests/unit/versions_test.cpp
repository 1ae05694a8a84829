// What newer and older Kubernetes say in their objects. tests/scenarios has what follows from it.

#include "api/core/admission.h"
#include "api/core/objects.h"
#include "api/core/patches.h"
#include "model/pod_level.h"
#include "sizing/undo.h"
#include "support/printers.h"
#include "support/results.h"

namespace na::test {
namespace {

/// As a 1.36 kubelet shows a pod with 100m of overhead, whose CPU was raised from 500m.
model::Pod pod_level_pod(std::string_view conditions, std::string_view more = "") {
  return api::decode_pod(yaml(fmt::format(R"(
metadata:
  generation: 2
  managedFields:
    - {{manager: neural-autoscaler, subresource: resize, fieldsV1: {{"f:spec": {{"f:resources": {{"f:requests": {{"f:cpu": {{}}}}}}}}}}}}
spec:
  overhead: {{cpu: 100m}}
  resources: {{requests: {{cpu: "1", memory: 1Gi}}, limits: {{memory: 2Gi}}}}
  containers: [{{name: app, {}}}]
status:
  phase: Running
  observedGeneration: 2
  conditions: [{}]
  allocatedResources: {{cpu: 600m, memory: 1Gi}}
  resources: {{requests: {{cpu: 587m, memory: 1Gi}}, limits: {{memory: 2Gi}}}}
  containerStatuses: [{{name: app, resources: {{}}, state: {{running: {{}}}}}}])",
                                          more, conditions))
                             .root());
}

TEST(PodLevel, TheKubeletsFiguresCountOnlyDuringAResize) {
  const model::Pod settled = pod_level_pod("");
  EXPECT_EQ(settled.containers[0].in_force, settled.containers[0].spec);
  EXPECT_EQ(settled.containers[0].resized_by_us, (model::PerResource<bool>{true, false}));
  EXPECT_EQ(held_by(settled, model::Resource::kCpu).request, 1100);

  const model::Pod refused =
      pod_level_pod("{type: PodResizePending, status: 'True', reason: Infeasible}");
  EXPECT_EQ(refused.containers[0].granted(model::Resource::kCpu).request, 500);
  EXPECT_EQ(held_by(refused, model::Resource::kCpu).request, 600);
}

TEST(PodLevel, ALimitThatWouldRestartAContainerIsFixed) {
  const model::Pod pod =
      pod_level_pod("", "resizePolicy: [{resourceName: memory, restartPolicy: RestartContainer}]");
  EXPECT_EQ(pod.resources->fixed, (model::PerResource<bool>{false, true}));
}

TEST(PodLevel, UndoGoesBackThroughThePod) {
  const model::Pod pod = pod_level_pod("");
  const std::array originals{
      sizing::Original{model::Sizes{{500, 0}, pod.containers[0].spec.memory}}};
  EXPECT_THAT(api::resize_patch(pod, sizing::restore(pod, originals, {}).containers),
              testing::EndsWith(R"("spec":{"resources":{"requests":{"cpu":"500m"}}}})"));
}

TEST(PodLevel, ASidecarThatIsInjectedAfterOurCutStillFits) {
  const json::Document pod = yaml(R"(
metadata: {annotations: {autoscaling.plural.sh/original-resources: '{"app":{"requests":{"cpu":"2"}}}'}}
spec:
  resources: {requests: {cpu: 50m}}
  containers: [{name: app}, {name: proxy, resources: {requests: {cpu: 100m}}}])");
  EXPECT_THAT(api::new_pod_patch(pod.root(), api::decode_pod(pod.root()).containers),
              HasSubstr(R"("path":"/spec/resources","value":{"requests":{"cpu":"100m"}})"));
}

TEST(NodeVersion, IsReadAsVendorsWriteItAndOnlyNarrowsTheServers) {
  const auto on = [](std::string_view version) {
    return model::ResizeSupport::of_version(34).on(api::decode_node(
        yaml(fmt::format("status: {{nodeInfo: {{kubeletVersion: '{}'}}}}", version)).root()));
  };
  EXPECT_FALSE(on("v1.33.5-eks-113cf36").lower_memory_limit);
  EXPECT_TRUE(on("v1.33.5-gke.1080000").sidecars);
  EXPECT_FALSE(on("v1.32.9+k3s1").sidecars);
  EXPECT_TRUE(on("").lower_memory_limit);
  EXPECT_FALSE(on("v1.36.0").pod_level);
}

}  // namespace
}  // namespace na::test
