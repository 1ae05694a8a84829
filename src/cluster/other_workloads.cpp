#include "cluster/other_workloads.h"

#include <algorithm>

#include "base/text.h"
#include "cluster/owners.h"

namespace na::cluster {
namespace {

std::optional<model::WorkloadName> group_of(const model::LabelSet& labels,
                                            std::span<const std::string> group_by) {
  for (const std::string& item : group_by) {
    std::vector<std::string_view> keys = split(item, ',');
    std::ranges::sort(keys);
    if (!std::ranges::all_of(keys,
                             [&](std::string_view key) { return labels.find(key).has_value(); }))
      continue;
    model::LabelSet selector;
    for (const std::string_view key : keys) selector.add(key, *labels.find(key));
    return model::WorkloadName{model::kSelector, std::string(selector.text())};
  }
  return std::nullopt;
}

}  // namespace

std::vector<OtherWorkload> other_workloads(const Cluster& cluster, const std::string& ns,
                                           std::span<const std::string> group_by) {
  std::map<model::WorkloadName, model::PolicyMetadata> found;
  const auto add = [&](const model::Pod& pod, const Owner* custom) {
    model::LabelSet labels = cluster.pods->labels_of(ns, pod.name);
    std::optional<model::WorkloadName> name = group_of(labels, group_by);
    if (!name && custom != nullptr && !pod.runs_to_completion) name = custom->name;
    if (!name) return;
    model::PolicyMetadata& metadata = found.try_emplace(*name, std::move(labels)).first->second;
    metadata.opted_out = metadata.opted_out || pod.opted_out;
  };
  // An owner of a known kind that is not in the cache has just been made or deleted.
  const auto speaks_for_itself = [](const Owner& owner) {
    const model::KindTraits& kind = owner.name.kind.traits();
    return kind.has_template &&
           (!owner.workload || (kind.top_level && owner.name.kind != model::kJob));
  };
  for (const auto& [uid, controller] : cluster.pods->controllers_in(ns)) {
    const std::vector<Owner> owners = walk_owners(cluster, ns, controller);
    // A static pod's mirror is owned by its node.
    if (std::ranges::any_of(owners, speaks_for_itself) ||
        controller.kind.qualified_name() == "Node.v1")
      continue;
    const auto custom =
        std::ranges::find_if(owners, [](const Owner& one) { return !one.name.kind.is_known(); });
    for (const auto& pod : cluster.pods->owned_by(ns, uid))
      add(*pod, custom != owners.end() ? &*custom : nullptr);
  }
  if (!group_by.empty()) {
    for (const auto& pod : cluster.pods->without_owner(ns)) add(*pod, nullptr);
  }
  const auto is_taken = [&](const auto& pod) {
    return std::ranges::any_of(owners_of_pod(cluster, ns, *pod), [&](const Owner& owner) {
      return owner.workload && speaks_for_itself(owner);
    });
  };
  std::vector<OtherWorkload> workloads;
  workloads.reserve(found.size());
  for (auto& [name, metadata] : found) {
    const std::optional<model::LabelSet> selector = name.selector();
    workloads.emplace_back(
        name, std::move(metadata),
        selector && std::ranges::any_of(cluster.pods->selected(ns, *selector), is_taken));
  }
  return workloads;
}

}  // namespace na::cluster
