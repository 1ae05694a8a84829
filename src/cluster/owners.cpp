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
  // A new ReplicaSet's or Job's first pod can reach the webhook before the watch shows its owner.
  if (owners.size() == 1 && !owners.front().workload)
    owners.append_range(walk_owners(cluster, ns, api::second_owner_by_name(pod)));
  return owners;
}

std::vector<Owner> owners_of_pod(const Cluster& cluster, const std::string& ns,
                                 const model::Pod& pod) {
  return walk_owners(cluster, ns, cluster.pods->controller_with(ns, pod.owner_uid));
}

std::vector<model::WorkloadName> names_of(const std::vector<Owner>& owners) {
  return owners | std::views::transform(&Owner::name) | std::ranges::to<std::vector>();
}

}  // namespace na::cluster
