#pragma once

#include "cluster/cluster.h"

// For commands, which have their user's rights and may look at any kind.

namespace na::cluster {

struct ServedKind {
  model::WorkloadKind kind;  ///< As owner references spell it.
  ApiResource resource;
};

/// Finds a custom kind by its name, plural or short name, in any case.
Result<ServedKind> discover_kind(kube::Client& client, const model::WorkloadKind& typed);

/// Lists each custom kind that stands above pods in `ns`, so that the walk over owners reaches the
/// top. A kind that the user may not list ends the walk, as it does for the operator.
void load_custom_owners(Cluster& cluster, kube::Client& client, const std::string& ns);

}  // namespace na::cluster
