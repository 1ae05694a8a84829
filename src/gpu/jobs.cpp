#include "gpu/jobs.h"

#include <algorithm>
#include <unordered_set>

namespace na::gpu {
namespace {

using model::Pod;
using model::Preemptibility;

// Both are KAI's.
constexpr std::int64_t kDefaultPriority = 50;
constexpr std::int64_t kNonPreemptibleFrom = 100;

std::int64_t priority_of(const std::string& name, std::span<const model::PriorityClass> classes) {
  auto found = std::ranges::find(classes, name, &model::PriorityClass::name);
  if (found == classes.end())
    found = std::ranges::find_if(classes, &model::PriorityClass::global_default);
  return found == classes.end() ? kDefaultPriority : found->value;
}

/// KAI reads the priority class of its own kind of group, never the pod's: a Deployment's pods
/// name none, while their groups name `inference`. Without such a group, the pod's stands in.
Job job_of(std::shared_ptr<const model::GroupSpec> group, bool is_kai_group,
           std::vector<const Pod*> members, std::span<const model::PriorityClass> classes) {
  std::ranges::stable_sort(members, {}, [](const Pod* pod) {
    return std::pair(!pod->scheduling->bound, pod->created_at);
  });
  const Pod& first = *members.front();
  Job job{
      .members = std::move(members),
      .queue = group->queue.empty() ? first.scheduling->queue : group->queue,
      .queue_from_group = !group->queue.empty(),
      .priority = priority_of(is_kai_group ? group->priority_class : first.priority_class, classes),
      .preemptibility = group->preemptibility};
  if (job.preemptibility == Preemptibility::kByPriority) {
    job.preemptibility = job.priority < kNonPreemptibleFrom ? Preemptibility::kPreemptible
                                                            : Preemptibility::kNonPreemptible;
  }
  job.group = std::move(group);
  return job;
}

}  // namespace

std::vector<Job> jobs_of(std::span<const podgroups::PodPointer> pods, const GroupFinder& find_group,
                         std::span<const model::PriorityClass> classes) {
  std::vector<Job> jobs;
  std::unordered_set<const Pod*> in_a_job;
  std::unordered_set<const Pod*> unready;
  // KAI's groups come first, so a pod's other groups only have to be ready.
  for (const auto& [name, members] : podgroups::members_by_group(pods)) {
    auto group = find_group(name);
    if (!group) continue;
    if (!podgroups::readiness_of(*group, members).ready)
      unready.insert(members.begin(), members.end());
    if (std::ranges::any_of(members, [&](const Pod* pod) { return in_a_job.contains(pod); }))
      continue;
    in_a_job.insert(members.begin(), members.end());
    jobs.push_back(job_of(std::move(group), name.kind == model::GroupKind::kKai, members, classes));
  }
  const auto alone = std::make_shared<const model::GroupSpec>();
  for (const podgroups::PodPointer& pod : pods) {
    if (pod->scheduling && pod->scheduling->live && !in_a_job.contains(pod.get()))
      jobs.push_back(job_of(alone, false, {pod.get()}, classes));
  }
  for (Job& job : jobs) {
    std::erase_if(job.members,
                  [&](const Pod* pod) { return !pod->scheduling->bound && unready.contains(pod); });
  }
  std::erase_if(jobs, [](const Job& job) { return job.members.empty(); });
  std::ranges::stable_sort(jobs, {}, [](const Job& job) {
    return std::pair(-job.priority, job.members.front()->created_at);
  });
  return jobs;
}

}  // namespace na::gpu
