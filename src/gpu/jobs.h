#pragma once

#include <functional>

#include "podgroups/readiness.h"

namespace na::gpu {

/// What KAI schedules as one: a pod group, or a pod that is in none.
struct Job {
  std::shared_ptr<const model::GroupSpec> group;  ///< Never null.
  std::vector<const model::Pod*> members;         ///< The bound ones, then the oldest.
  std::string queue;
  bool queue_from_group = false;  ///< Or else from a pod's label.
  std::int64_t priority = 0;
  model::Preemptibility preemptibility{};  ///< Never kByPriority.
};

/// Null for a group that does not exist.
using GroupFinder =
    std::function<std::shared_ptr<const model::GroupSpec>(const podgroups::GroupName&)>;

/// The jobs of the live pods, the highest priority first and then the oldest. Pods that wait for
/// any of their groups to become ready are left out.
std::vector<Job> jobs_of(std::span<const podgroups::PodPointer> pods, const GroupFinder& find_group,
                         std::span<const model::PriorityClass> classes);

}  // namespace na::gpu
