#pragma once

#include "estimate/week_of_peaks.h"
#include "nodes/claim.h"

namespace na::nodes {

/// Works out the CPU that a node's pods will need together, from the sum of their past peaks. Pods
/// that peak at different times need less than their own peaks add up to.
class KeptRoom {
 public:
  /// `week` is that of the typical replica of the pod's workload.
  void add(const Claim& claim, const estimate::WeekOfPeaks& week);

  double amount() const;

 private:
  struct Sum {
    std::array<float, estimate::WeekOfPeaks::kSlots> by_age{};
    float slack = 0;
  };

  Sum of_all_;
  Sum of_unmovable_;
  float risk_ = 1;
  bool any_movable_ = false;
};

}  // namespace na::nodes
