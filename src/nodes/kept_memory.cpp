#include "nodes/kept_memory.h"

#include <algorithm>

namespace na::nodes {
namespace {

/// For the rise that all pods may share, as with more traffic than last week.
constexpr double kSharedRise = 0.05;
/// Added to a history of one day, and in proportion to a longer one.
constexpr double kRiseAfterADay = 0.025;

}  // namespace

void KeptMemory::add(WorkloadId workload, const Claim& claim, const estimate::WeekOfPeaks& week) {
  const float own_need = claim.wants.curve.requests.back();
  if (week.highest == 0) {
    without_history_ += own_need;
    return;
  }
  Replicas& replicas = workloads_[workload];
  replicas.week = &week;
  replicas.scale += claim.wants.weeks_peak / week.highest;
  replicas.own_need += own_need;
}

double KeptMemory::amount() const {
  std::array<float, estimate::WeekOfPeaks::kSlots> sums{};
  Duration retained = 7 * kDay;
  for (const auto& [id, replicas] : workloads_) {
    for (size_t age = 0; age < sums.size(); ++age) sums.at(age) += replicas.at(age);
    retained = std::min(retained, replicas.week->retained);
  }
  const auto* peak = std::ranges::max_element(sums);
  float burst = 0;
  for (const auto& [id, replicas] : workloads_)
    burst = std::max(burst, replicas.own_need - replicas.at(peak - sums.begin()));
  const double days = std::max(seconds(retained) / seconds(kDay), 1.0);
  return without_history_ + *peak * (1 + kSharedRise + kRiseAfterADay / days) + burst;
}

}  // namespace na::nodes
