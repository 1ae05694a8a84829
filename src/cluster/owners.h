#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cluster/cluster.h"

// The one walk over owner references.

namespace na::cluster {

struct Owner {
  model::WorkloadName name;
  std::optional<model::Workload> workload;  ///< Unset if its kind is not watched, or it is gone.
};

/// `first`, then its controller, and so on. It ends with the first that is not in the cache, so an
/// owner of a kind that is not watched is the last.
std::vector<Owner> walk_owners(const Cluster& cluster, const std::string& ns,
                               std::optional<model::WorkloadName> first);

/// The same from a pod's controller, for a pod as the API server sends it.
std::vector<Owner> owners_of_pod(const Cluster& cluster, const std::string& ns, json::View pod);

/// The same for a cached pod.
std::vector<Owner> owners_of_pod(const Cluster& cluster, const std::string& ns,
                                 const model::Pod& pod);

std::vector<model::WorkloadName> names_of(const std::vector<Owner>& owners);

}  // namespace na::cluster
