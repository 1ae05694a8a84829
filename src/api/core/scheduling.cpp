#include "api/core/scheduling.h"

#include <algorithm>

#include "api/core/containers.h"
#include "api/core/placement.h"
#include "base/text.h"

namespace na::api {
namespace {

using model::GroupKind;

std::vector<model::Membership> memberships_of(json::View metadata) {
  const json::View labels = metadata["labels"];
  std::vector<model::Membership> memberships;
  const auto add = [&](GroupKind kind, json::View group, json::View subgroup) {
    if (!group.text().empty()) memberships.emplace_back(kind, group.string(), subgroup.string());
  };
  add(GroupKind::kKai, metadata["annotations"]["pod-group-name"],
      labels["kai.scheduler/subgroup-name"]);
  add(GroupKind::kSchedulerPlugins, labels["scheduling.x-k8s.io/pod-group"], {});
  add(GroupKind::kOurs, labels[kPodGroupKey], {});
  return memberships;
}

bool is_unschedulable(json::View condition) {
  return condition["type"].text() == "PodScheduled" && condition["status"].text() == "False" &&
         condition["reason"].text() == "Unschedulable";
}

/// Generic ephemeral volumes are made where the pod lands, so they tie it to no zone.
std::vector<std::string> claims_of(json::View spec) {
  std::vector<std::string> claims;
  for (const json::View volume : spec["volumes"].items()) {
    if (const json::View name = volume["persistentVolumeClaim"]["claimName"])
      claims.push_back(name.string());
  }
  return claims;
}

/// Older device plugins label a card in bytes, and KAI tells so by the size.
model::Amount card_mib_of(json::View labels) {
  const model::Amount size = parse_integer(labels[kCardLabel].text()).value_or(0);
  return size >= model::kMi ? size / model::kMi : std::max<model::Amount>(size, 0);
}

bool takes_pods(json::View node) {
  return !node["spec"]["unschedulable"].boolean().value_or(false) &&
         std::ranges::none_of(node["status"]["conditions"].items(), [](json::View condition) {
           return condition["type"].text() == "Ready" && condition["status"].text() != "True";
         });
}

}  // namespace

std::shared_ptr<const model::Scheduling> decode_scheduling(json::View pod) {
  const json::View metadata = pod["metadata"];
  const json::View spec = pod["spec"];
  model::Scheduling s{.bound = !spec["nodeName"].text().empty(),
                      .memberships = memberships_of(metadata)};
  for (const json::View gate : spec["schedulingGates"].items()) {
    const bool ours = gate["name"].text() == kPodGroupKey;
    s.has_our_gate = s.has_our_gate || ours;
    if (!ours) s.other_gates.push_back(gate["name"].string());
  }
  // A pod whose label has been taken off is in a group that cannot exist, and so gets released.
  if (s.has_our_gate && metadata["labels"][kPodGroupKey].text().empty())
    s.memberships.emplace_back(GroupKind::kOurs);
  s.gpu = decode_gpu_request(pod);
  s.shape = metadata["labels"][kShapeLabel].text();
  if (s.shape.empty()) s.shape = metadata["labels"][kGuardLabel].text();
  const bool shares = s.gpu && *s.gpu;
  if (s.gpu && !shares && s.memberships.empty() && s.shape.empty()) return nullptr;

  const std::string_view phase = pod["status"]["phase"].text();
  s.ns = metadata["namespace"].text();
  s.scheduler = spec["schedulerName"].text();
  s.unschedulable = std::ranges::any_of(pod["status"]["conditions"].items(), is_unschedulable);
  s.live = (phase == "Pending" || phase == "Running") && !metadata["deletionTimestamp"];
  s.pool = metadata["labels"][kPoolLabel].text();

  s.queue = metadata["labels"]["kai.scheduler/queue"].text();
  if (shares && !s.bound) {
    s.placement = placement_of(pod);
    s.claims = claims_of(spec);
  }
  return std::make_shared<const model::Scheduling>(std::move(s));
}

GpuNode decode_gpu_node(json::View object) {
  const json::View labels = object["metadata"]["labels"];
  GpuNode node{{object["metadata"]["name"].string()}};
  for (const auto& [key, value] : labels.members()) node.labels.emplace(key, value.text());
  for (const json::View taint : object["spec"]["taints"].items()) {
    node.taints.emplace_back(taint["key"].string(), taint["value"].string(),
                             taint["effect"].string());
  }
  node.card_mib = card_mib_of(labels);
  const model::Amount gpus =
      decode_amount(model::Resource::kMemory, object["status"]["allocatable"][kGpuResource])
          .value_or(0);
  node.has_gpus = node.card_mib > 0 || gpus > 0;
  node.usable_gpus = takes_pods(object) ? gpus : 0;
  return node;
}

}  // namespace na::api
