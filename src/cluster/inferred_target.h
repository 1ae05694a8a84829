#pragma once

#include "cluster/cluster.h"

namespace na::cluster {

/// For a selector or a custom owner, whose own spec we cannot read: works out its template, its
/// counts and its members from `target.pods` and their owners. `target.lineage` must be set.
void infer_from_pods(const Cluster& cluster, model::Target& target);

}  // namespace na::cluster
