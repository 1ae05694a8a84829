#include "cluster/inferred_target.h"

#include <algorithm>
#include <set>

#include "cluster/owners.h"

namespace na::cluster {
namespace {

using model::Container;
using model::Pod;

/// The owners of a target's pods, by the UID of the first.
using OwnerChains = std::map<std::string, std::vector<Owner>>;

bool shows_originals(const Pod& pod) {
  return std::ranges::none_of(pod.containers, [](const Container& one) {
    return !one.original && (one.resized_by_us.cpu || one.resized_by_us.memory);
  });
}

/// As the pod came, with its main container first.
std::vector<Container> template_from(const Pod& pod) {
  std::vector<Container> containers;
  containers.reserve(pod.containers.size());
  for (const Container& one : pod.containers) {
    containers.push_back({.name = one.name,
                          .role = one.role,
                          .spec = one.original.value_or(one.spec),
                          .restarts_on_resize = one.restarts_on_resize,
                          .from_pod = one.from_pod,
                          .runtime = one.runtime,
                          .zero_limit = one.zero_limit,
                          .is_default = one.is_default});
  }
  std::ranges::stable_partition(containers, &Container::is_default);
  return containers;
}

void add_template(const OwnerChains& chains, model::Target& target) {
  const Pod* newest = nullptr;
  const model::Workload* maker = nullptr;
  for (const auto& pod : target.pods) {
    // A database's operator makes Jobs for backups too.
    if (pod->runs_to_completion && !target.runs_to_completion) continue;
    const std::vector<Owner>& owners = chains.at(pod->owner_uid);
    const bool has_template =
        !owners.empty() && owners.front().workload && !owners.front().workload->containers.empty();
    if ((newest != nullptr && pod->created_at < newest->created_at) ||
        (!has_template && !shows_originals(*pod)))
      continue;
    newest = pod.get();
    maker = has_template ? &*owners.front().workload : nullptr;
  }
  if (newest == nullptr) return;
  target.template_is_from_pod = maker == nullptr;
  target.template_containers = maker != nullptr ? maker->containers : template_from(*newest);
}

void add_members(const OwnerChains& chains, model::Target& target) {
  std::set<model::WorkloadName> members;
  for (const auto& [uid, owners] : chains) {
    for (const Owner& owner : owners) {
      if (!std::ranges::contains(target.lineage, owner.name)) members.insert(owner.name);
    }
  }
  target.members.assign_range(members);
}

void add_counts(const OwnerChains& chains, model::Target& target) {
  model::Update& update = target.update;
  std::map<model::WorkloadName, std::set<std::string_view>> revisions;
  for (const auto& pod : target.pods) {
    if (pod->finished || pod->deleting) continue;
    ++update.existing;
    update.available += pod->ready ? 1 : 0;
    const std::vector<Owner>& owners = chains.at(pod->owner_uid);
    if (owners.size() > 1 && owners.front().name.kind == model::kReplicaSet)
      revisions[owners[1].name].insert(pod->owner_uid);
  }
  target.has_two_revisions =
      std::ranges::any_of(revisions, [](const auto& entry) { return entry.second.size() > 1; });
  update.wanted = update.existing;
  update.updated = target.has_two_revisions ? 0 : update.existing;
  // The default of a Deployment and of an Argo Rollout, which quotas must have room for.
  if (!revisions.empty()) update.surge = model::scale_up(update.wanted, 1, 4);
}

}  // namespace

void infer_from_pods(const Cluster& cluster, model::Target& target) {
  OwnerChains chains;
  for (const auto& pod : target.pods) {
    if (!chains.contains(pod->owner_uid))
      chains.emplace(pod->owner_uid, owners_of_pod(cluster, target.ns, *pod));
  }
  target.runs_to_completion =
      !target.pods.empty() && std::ranges::all_of(target.pods, &Pod::runs_to_completion);
  add_template(chains, target);
  add_members(chains, target);
  add_counts(chains, target);
}

}  // namespace na::cluster
