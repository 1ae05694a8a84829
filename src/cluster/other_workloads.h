#pragma once

#include <span>

#include "cluster/cluster.h"

namespace na::cluster {

/// A selector or a custom owner that some pods would be sized as.
struct OtherWorkload {
  model::WorkloadName name;
  model::PolicyMetadata metadata;  ///< Of one of its pods, since nothing else can be read.
  bool overlaps =
      false;  ///< Its selector also takes pods of another workload, so it must not be sized.
};

/// What stands for the pods of a namespace that have no Deployment, StatefulSet, DaemonSet or
/// CronJob: their labels, if they have those of an item of `group_by`, or else their nearest custom
/// owner. A pod that runs to completion has only the first way, as its owner ends with it.
std::vector<OtherWorkload> other_workloads(const Cluster& cluster, const std::string& ns,
                                           std::span<const std::string> group_by);

}  // namespace na::cluster
