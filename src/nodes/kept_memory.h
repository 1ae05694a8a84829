#pragma once

#include <map>

#include "estimate/week_of_peaks.h"
#include "nodes/claim.h"

namespace na::nodes {

/// Works out the memory that a node's pods need together: the highest that their peaks have added
/// up to in any half hour of the week, with room for the largest burst that is likely on top.
class KeptMemory {
 public:
  /// `week` is that of the typical replica of the pod's workload, and must outlive this.
  void add(WorkloadId workload, const Claim& claim, const estimate::WeekOfPeaks& week);

  double amount() const;

 private:
  /// A workload's pods on the node. They are taken to burst together.
  struct Replicas {
    const estimate::WeekOfPeaks* week = nullptr;
    float scale = 0;     ///< From `week` to the sum of these pods.
    float own_need = 0;  ///< With margins of their own.

    float at(size_t age) const { return week->by_age.at(age) * scale; }
  };

  std::map<WorkloadId, Replicas> workloads_;
  float without_history_ = 0;
};

}  // namespace na::nodes
