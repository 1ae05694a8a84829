#include "sandbox/demo/side_show.h"

#include <set>
#include <utility>

#include "api/core/scheduling.h"
#include "api/crd/gated_group.h"
#include "base/text.h"

namespace na::sandbox {
namespace {

constexpr int kSharingPods = 5;
constexpr int kMembers = 4;
constexpr Duration kCreateGroupAt = 3s;
constexpr Duration kLiftGateAt = 18s;

constexpr std::string_view kNamespaces = R"(
{apiVersion: v1, kind: Namespace, metadata: {name: gpu}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: training}}
)";

constexpr std::string_view kSharing = R"(
apiVersion: apps/v1
kind: Deployment
metadata: {{name: inference}}
spec:
  replicas: {}
  selector: {{matchLabels: {{app: inference}}}}
  template:
    metadata: {{labels: {{app: inference}}, annotations: {{gpu-fraction: "0.4"}}}}
    spec:
      schedulerName: kai-scheduler
      nodeSelector: {{pool: gpu}}
      tolerations: [{{key: dedicated, operator: Exists}}]
      containers: [{{name: app, image: example.invalid/simulated, resources: {{requests: {{cpu: "1"}}}}}}]
)";

constexpr std::string_view kGroup = R"(
{{apiVersion: autoscaling.plural.sh/v1alpha1, kind: GatedPodGroup, metadata: {{name: train}}, spec: {{minMember: {}}}}}
)";

constexpr std::string_view kMember = R"(---
apiVersion: v1
kind: Pod
metadata: {{name: train-{}, labels: {{autoscaling.plural.sh/pod-group: train}}}}
spec: {{containers: [{{name: app, image: example.invalid/simulated}}], schedulingGates: [{}]}}
)";

struct Placed {
  size_t pods = 0;
  size_t bound = 0;
  std::set<std::string> nodes;
};

Result<Placed> placed(kube::Client& client, std::string_view ns, std::string_view selector) {
  const json::Document list = NA_TRY(client.send(
      {.path = kube::kPods.in(ns), .parameters = {{"labelSelector", std::string(selector)}}}));
  Placed found;
  for (const json::View pod : list["items"].items()) {
    ++found.pods;
    if (!pod["spec"]["nodeName"]) continue;
    ++found.bound;
    found.nodes.insert(pod["spec"]["nodeName"].string());
  }
  return found;
}

}  // namespace

SideShow::SideShow(Sandbox& sandbox)
    : sandbox_(sandbox), cloud_(sandbox.plane(), sandbox.nodes(), "gpu", 24'000, 6s) {}

Result<std::unique_ptr<SideShow>> SideShow::start(Sandbox& sandbox) {
  NA_TRY(sandbox.plane().apply(std::string(kNamespaces)));
  NA_TRY(sandbox.plane().apply(fmt::format(kSharing, kSharingPods), "gpu"));
  return std::unique_ptr<SideShow>(new SideShow(sandbox));
}

Result<std::string> SideShow::render(Duration elapsed) {
  const std::string first = NA_TRY(gpus());
  return '\n' + first + NA_TRY(group(elapsed));
}

Result<std::string> SideShow::gpus() {
  kube::Client& client = sandbox_.plane().client();
  const Placed sharing = NA_TRY(placed(client, "gpu", "app=inference"));
  const Placed placeholders = NA_TRY(placed(client, kOperatorNamespace, api::kShapeLabel));
  gpus_placed_ = sharing.bound == kSharingPods && placeholders.pods == 0;
  return fmt::format(
      "Shared GPUs (KAI and the node autoscaler are simulated):\n  {} of {} pods at 0.4 GPU placed "
      "on {}; {}\n",
      sharing.bound, kSharingPods, counted(sharing.nodes.size(), "node"),
      counted(placeholders.pods, "placeholder"));
}

Result<std::string> SideShow::group(Duration elapsed) {
  ControlPlane& plane = sandbox_.plane();
  if (elapsed < kCreateGroupAt) return "";
  if (!std::exchange(group_created_, true)) {
    std::string manifests = fmt::format(kGroup, kMembers);
    for (int i = 0; i < kMembers; ++i)
      manifests += fmt::format(kMember, i, i == 0 ? "{name: example.com/dataset}" : "");
    NA_TRY(plane.apply(manifests, "training"));
  }
  if (elapsed >= kLiftGateAt && !std::exchange(gate_lifted_, true)) {
    NA_TRY(plane.kubectl(
        {"patch", "pod", "train-0", "-n", "training", "-p",
         R"({"spec":{"schedulingGates":[{"$patch":"delete","name":"example.com/dataset"}]}})"}));
  }
  const Placed members = NA_TRY(placed(plane.client(), "training", api::kPodGroupKey));
  const json::Document object = NA_TRY(plane.client().get(
      "/apis/autoscaling.plural.sh/v1alpha1/namespaces/training/gatedpodgroups/train"));
  const std::vector<api::Condition> conditions =
      api::decode_gated_group(object.root()).status.conditions;
  group_placed_ = members.bound == kMembers;
  return fmt::format("Gated group, {} of {} placed:\n  {}\n", members.bound, kMembers,
                     conditions.empty() ? "just created" : conditions.front().message);
}

}  // namespace na::sandbox
