#include "cluster/owners.h"

#include <algorithm>
#include <ranges>

#include "api/core/admission.h"
#include "api/core/containers.h"

namespace na::cluster {

std::vector<Owner> walk_owners(const Cluster& cluster, const std::string& ns,
                               std::optional<model::WorkloadName> first) {
  std::vector<Owner> owners;
  // Nothing keeps references from forming a ring.
  for (auto next = std::move(first); next && !std::ranges::contains(owners, *next, &Owner::name);) {
    const Owner& owner = owners.emplace_back(*next, cluster.workload(ns, *next));
    next = owner.workload ? owner.workload->owner : std::nullopt;
  }
  return owners;
}

std::vector<Owner> owners_of_pod(const Cluster& cluster, const std::string& ns, json::View pod) {
  std::vector<Owner> owners =
      walk_owners(cluster, ns, api::decode_reference(api::controller_of(pod["metadata"])));
  // A new ReplicaSet's first pod can reach the webhook before the watch shows that ReplicaSet.
  if (owners.size() == 1 && !owners.front().workload &&
      owners.front().name.kind == model::kReplicaSet)
    owners.append_range(walk_owners(cluster, ns, api::deployment_by_name(pod)));
  return owners;
}

std::vector<Owner> owners_of_pod(const Cluster& cluster, const std::string& ns,
                                 const model::Pod& pod) {
  if (pod.owner_uid.empty()) return {};
  for (const auto& [kind, workloads] : cluster.workloads()) {
    for (const auto& packed : workloads->in(ns)) {
      const model::Workload workload = packed->unpack();
      if (workload.uid == pod.owner_uid) return walk_owners(cluster, ns, {{kind, workload.name}});
    }
  }
  return {};
}

std::vector<model::WorkloadName> names_of(const std::vector<Owner>& owners) {
  return owners | std::views::transform(&Owner::name) | std::ranges::to<std::vector>();
}

}  // namespace na::cluster
