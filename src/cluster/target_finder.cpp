#include "cluster/target_finder.h"

#include <algorithm>

#include "base/text.h"

namespace na::cluster {
namespace {

using model::WorkloadKind;

const std::string& name_of_pod(const std::shared_ptr<const model::Pod>& pod) { return pod->name; }

/// "Kind/name" of everything through which another autoscaler could reach these pods.
std::vector<std::string> scalable_names(const model::Target& target) {
  std::vector<std::string> names = target.custom_owners;
  for (const model::WorkloadName& name : target.lineage) names.push_back(format(name));
  return names;
}

}  // namespace

TargetFinder::TargetFinder(const Cluster& cluster) : cluster_(cluster) {
  for (const auto& node : cluster.nodes->all()) {
    nodes_.emplace(node->name, node);
    for (const model::Resource resource : model::kResources)
      largest_node_[resource] = std::max(largest_node_[resource], node->allocatable[resource]);
  }
}

const TargetFinder::Index& TargetFinder::index_of(const std::string& ns) {
  const std::scoped_lock lock(mutex_);
  const auto [place, is_new] = indexes_.try_emplace(ns);
  Index& index = place->second;
  if (!is_new) return index;

  for (const auto& packed : cluster_.replica_sets->in(ns)) {
    model::Workload set = packed->unpack();
    // Nine in ten are old revisions without pods.
    if (cluster_.pods->has_any_of(ns, set.uid))
      index.replica_sets.emplace(std::move(set.owner_uid), std::move(set.uid));
  }
  index.limit_ranges = cluster_.limit_ranges(ns);
  const auto add = [&](const kube::Informer<model::Scaler>& from, Scalers& to) {
    for (const auto& scaler : from->in(ns)) {
      if (!scaler->target.empty()) to.emplace(scaler->target, scaler);
    }
  };
  add(cluster_.horizontal_scalers, index.horizontal);
  add(cluster_.vertical_scalers, index.vertical);
  return index;
}

std::optional<model::WorkloadName> TargetFinder::owner_of(const std::string& ns,
                                                          const model::Pod& pod) const {
  const auto among = [&](const Workloads& all,
                         WorkloadKind kind) -> std::optional<model::WorkloadName> {
    for (const auto& packed : all->in(ns)) {
      const model::Workload workload = packed->unpack();
      if (workload.uid == pod.owner_uid) return model::WorkloadName{kind, workload.name};
    }
    return std::nullopt;
  };
  if (pod.owner_uid.empty()) return std::nullopt;
  return among(cluster_.replica_sets, WorkloadKind::kReplicaSet)
      .or_else([&] { return among(cluster_.stateful_sets, WorkloadKind::kStatefulSet); })
      .or_else([&] { return among(cluster_.daemon_sets, WorkloadKind::kDaemonSet); });
}

Result<model::Target> TargetFinder::outline(const std::string& ns,
                                            const api::TargetRef& reference) const {
  model::Target target{.ns = ns, .kind = *reference.kind, .name = reference.name};
  target.lineage = {{target.kind, target.name}};
  auto workload = cluster_.workload(ns, target.lineage.front());
  const auto bare =
      target.kind == WorkloadKind::kPod ? cluster_.pods->find(ns, target.name) : nullptr;
  if (!workload && !bare) {
    return fail("there is no {} {} in namespace {}", name_of(target.kind), excerpt(target.name),
                printable(ns));
  }
  if (workload) {
    target.template_containers = std::move(workload->containers);
    target.uid = std::move(workload->uid);
    target.version = workload->version;
    target.update = workload->update;
    target.custom_owners = std::move(workload->custom_owners);
    target.quotas = cluster_.quotas(ns, workload->priority_class);
  } else {
    target.pods = {bare};
    if (!bare->custom_owner.empty()) target.custom_owners = {bare->custom_owner};
  }

  auto owner = workload ? workload->owner : owner_of(ns, *bare);
  while (owner && !std::ranges::contains(target.lineage, *owner)) {
    target.lineage.push_back(*owner);
    const auto above = cluster_.workload(ns, *owner);
    if (!above) break;
    target.custom_owners.append_range(above->custom_owners);
    if (bare && target.first_container.empty() && !above->containers.empty())
      target.first_container = above->containers.front().name;
    owner = above->owner;
  }
  return target;
}

void TargetFinder::add_pods(model::Target& target) {
  if (target.kind == WorkloadKind::kPod) return;
  const auto add = [&](const std::string& owner_uid) {
    target.pods.append_range(cluster_.pods->owned_by(target.ns, owner_uid));
    target.killed_and_gone.append_range(cluster_.pods->killed_and_gone(owner_uid));
  };
  add(target.uid);
  for (auto [at, end] = index_of(target.ns).replica_sets.equal_range(target.uid); at != end; ++at)
    add(at->second);
  std::ranges::sort(target.pods, {}, name_of_pod);
}

void TargetFinder::add_surroundings(model::Target& target) {
  const Index& index = index_of(target.ns);
  target.namesakes = cluster_.pods->names_beginning(target.ns, target.name + '-');
  std::erase_if(target.namesakes, [&](const std::string& name) {
    return std::ranges::binary_search(target.pods, name, {}, name_of_pod);
  });
  // A pod also shows a default class, which its template does not.
  if (!target.pods.empty())
    target.quotas = cluster_.quotas(target.ns, target.pods.front()->priority_class);
  target.limit_ranges = index.limit_ranges;
  apply_defaults(target.limit_ranges, target.template_containers);
  for (const std::string& name : scalable_names(target)) {
    for (auto [at, end] = index.horizontal.equal_range(name); at != end; ++at)
      target.utilisations.append_range(at->second->utilisations);
  }
  target.largest_node = largest_node_;
  for (const auto& pod : target.pods) {
    if (const auto node = nodes_.find(pod->node); node != nodes_.end())
      target.nodes.try_emplace(pod->node, cluster_.host(*node->second));
  }
}

Result<model::Target> TargetFinder::find(const std::string& ns, const api::TargetRef& reference) {
  model::Target target = NA_TRY(outline(ns, reference));
  add_pods(target);
  add_surroundings(target);
  return target;
}

std::optional<std::string> TargetFinder::vertical_scaler_of(const model::Target& target) {
  const Scalers& scalers = index_of(target.ns).vertical;
  for (const std::string& name : scalable_names(target)) {
    const auto found = scalers.find(name);
    if (found != scalers.end()) return found->second->name;
  }
  return std::nullopt;
}

}  // namespace na::cluster
