#include "scan/managed.h"

#include "sizing/scope.h"

namespace na::scan {
namespace {

using model::Reason;
using model::Resource;

/// What keeps a Guaranteed pod's limit, and so its request, where it is even with `limits: Follow`.
std::optional<Reason> why_follow_fails(const engine::Snapshot& snapshot, const model::Pod& pod,
                                       const sizing::ResourcePlan& item) {
  if (item.resource == Resource::kCpu)
    return snapshot.runs ? std::optional(Reason::kJobRunning) : std::nullopt;
  const model::Runtime& runtime = item.container->runtime;
  if (runtime.heap_percent > 0) return Reason::kRuntimeHeap;
  const bool heap_in_image =
      runtime.java_heap == 0 &&
      std::ranges::contains(snapshot.cluster.target.jvms, item.container->name,
                            &model::JvmMetrics::container);
  if (runtime.heap_unknown || heap_in_image) return Reason::kHeapUnknown;
  return snapshot.cluster.support.on(snapshot.cluster.target.node_of(pod)).lower_memory_limit
             ? std::nullopt
             : std::optional(Reason::kMemoryLimitFixed);
}

bool has_short_runs(const estimate::RunsOutlook& runs, const sizing::ResourcePlan& item) {
  const auto known = runs.containers.find(item.container->name);
  return known != runs.containers.end() && known->second[item.resource] &&
         known->second[item.resource]->no_cuts == Reason::kShortRuns;
}

std::optional<Reason> why_unmanaged(const engine::Snapshot& snapshot, const model::Pod& pod,
                                    const sizing::ResourcePlan& item) {
  const model::Target& target = snapshot.cluster.target;
  const model::Settings& settings = *snapshot.settings;
  if (item.decision.reason == Reason::kDatabaseMemory ||
      item.decision.reason == Reason::kVpaStartupBoost)
    return item.decision.reason;
  if (!item.coexists && sizing::scaled_on(target, item.container->name, item.resource) != nullptr)
    return Reason::kHorizontalAutoscaler;
  if (snapshot.runs && has_short_runs(*snapshot.runs, item)) return Reason::kShortRuns;
  const auto obstacle =
      sizing::obstacle_to(pod, *item.container, item.resource, target, snapshot.cluster.support);
  const bool is_replaced = snapshot.runs || (rolls_out(settings.strategy) &&
                                             target.update.kind == model::Update::Kind::kRolling);
  if (obstacle && !is_replaced) return obstacle;
  if (qos_of(pod) != model::Qos::kGuaranteed) return std::nullopt;
  if (!requests_equal_limits(pod)) return Reason::kPodLevelResources;
  if (const auto reason = why_follow_fails(snapshot, pod, item)) return reason;
  return settings.limits == model::LimitPolicy::kKeep ? std::optional(Reason::kGuaranteedQos)
                                                      : std::nullopt;
}

report::Requested only(Resource resource, model::Amount amount) {
  report::Requested requested;
  requested[resource] = amount;
  return requested;
}

void add_pod(const engine::Snapshot& snapshot, const engine::Decision& decision,
             const sizing::PodPlan& plan, Resource resource, report::ManagedShare& share) {
  model::Amount beyond_containers = pod_total(*plan.pod, resource).request;
  for (const model::Container& container : plan.pod->containers) {
    if (container.role == model::Role::kInit) continue;
    const model::Amount request = container.spec[resource].request;
    beyond_containers -= request;
    const sizing::ResourcePlan* item = plan.find(container.name, resource);
    // A run that has only just begun is sized as the next one will be.
    if (item == nullptr && !decision.next_run.empty())
      item = decision.next_run.front().find(container.name, resource);
    if (item == nullptr) {
      share.leave_out("NoSamples", "Prometheus has too little usage of the container",
                      only(resource, request));
    } else if (const auto reason = why_unmanaged(snapshot, *plan.pod, *item)) {
      share.leave_out(name_of(*reason), explain(*reason), only(resource, request));
      if (reason == Reason::kGuaranteedQos) share.with_limits_follow[resource] += request;
    } else {
      share.managed[resource] += request;
    }
  }
  share.leave_out("PodOverhead",
                  "init containers, a pod-level request beyond the containers' and a "
                  "RuntimeClass's overhead are not sized",
                  only(resource, beyond_containers));
}

}  // namespace

report::Requested requested_by(const model::Pod& pod) {
  return {pod_total(pod, Resource::kCpu).request, pod_total(pod, Resource::kMemory).request};
}

report::Requested requested_by(const model::Target& target) {
  report::Requested all;
  for (const auto& pod : target.pods) {
    for (const Resource resource : model::kResources)
      all[resource] += pod->running ? requested_by(*pod)[resource] : 0;
  }
  return all;
}

report::ManagedShare managed_share_of(const engine::Snapshot& snapshot,
                                      const engine::Decision& decision) {
  report::ManagedShare share;
  for (const sizing::PodPlan& plan : decision.resizes) {
    for (const Resource resource : model::kResources)
      add_pod(snapshot, decision, plan, resource, share);
  }
  return share;
}

}  // namespace na::scan
