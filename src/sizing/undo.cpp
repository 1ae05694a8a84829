#include "sizing/undo.h"

#include <algorithm>

#include "model/pod_level.h"
#include "sizing/size_input.h"

namespace na::sizing {
namespace {

using model::Container;
using model::Reason;
using model::Resource;
using model::Size;

std::string danger_in(model::Amount limit, const model::Pod& pod, const Container& container,
                      const Original& original, model::ResizeSupport support) {
  if (limit < original.oom_floor || container.oom_killed_at)
    return "it has been OOM-killed, so its limit stays";
  if (!pod.running) return "";
  if (!support.lower_memory_limit)
    return "a memory limit is lowered safely only from Kubernetes 1.34";
  if (!original.memory_usage) return "its memory usage is not known, so its limit stays";
  if (estimate::is_near_limit(*original.memory_usage, limit)) {
    return fmt::format(
        "it uses {}, too near or above that limit",
        format(Resource::kMemory, round_up(Resource::kMemory, *original.memory_usage)));
  }
  if (limit < container.runtime.go.memory ||
      limit < container.runtime.java_heap + container.runtime.reserved ||
      container.runtime.heap_percent > 0)
    return std::string(explain(Reason::kRuntimeHeap));
  return "";
}

Restoration::Change change_for(const model::Pod& pod, const Container& container, Resource resource,
                               const Original& original, RestoreRules rules) {
  const Size from = container.spec[resource];
  Restoration::Change change{container.name, resource, from, (*original.sizes)[resource]};
  Size& to = change.to;
  if (rules.never_lower) to = {std::max(to.request, from.request), std::max(to.limit, from.limit)};
  // A limit that several containers share never falls, and is no one container's to report.
  if (container.from_pod[resource].limit && pod.containers.size() > 1)
    to.limit = std::max(to.limit, from.limit);
  if (to == from) return change;
  if (pod.resources && pod.has_pod_level() &&
      ((!rules.support.pod_level && !pod.resources->in_force) ||
       within_pod_level(pod, container, resource, to) != to))
    return {container.name, resource, from, from, std::string(explain(Reason::kPodLevelResources))};
  if (pod.running && container.restarts_on_resize[resource])
    return {container.name, resource, from, from, std::string(explain(Reason::kRestartPolicy))};
  if (container.role == model::Role::kSidecar && !rules.support.sidecars)
    return {container.name, resource, from, from,
            std::string(explain(Reason::kSidecarUnsupported))};
  if ((to.request == 0 && from.request > 0) || (to.limit == 0) != (from.limit == 0))
    return {container.name, resource, from, from,
            "a resize cannot remove a request, nor add or remove a limit"};
  if (resource == Resource::kMemory && to.limit < from.limit) {
    change.shortfall = danger_in(to.limit, pod, container, original, rules.support);
    if (!change.shortfall.empty())
      to = {from.request == from.limit ? from.request : to.request, from.limit};
  }
  return change;
}

}  // namespace

Restoration restore(const model::Pod& pod, std::span<const Original> originals,
                    RestoreRules rules) {
  Restoration result{pod.containers};
  for (size_t i = 0; i < pod.containers.size(); ++i) {
    const Container& container = pod.containers[i];
    if (container.role == model::Role::kInit || !originals[i].sizes) continue;
    for (const Resource resource : model::kResources) {
      Restoration::Change change = change_for(pod, container, resource, originals[i], rules);
      result.containers[i].spec[resource] = change.to;
      if (change.to != change.from || !change.shortfall.empty())
        result.changes.push_back(std::move(change));
    }
  }
  if (qos_of(pod, result.containers) == qos_of(pod)) return result;
  result.containers = pod.containers;
  for (Restoration::Change& change : result.changes) {
    change.to = change.from;
    if (change.shortfall.empty()) change.shortfall = "a resize cannot change its QoS class";
  }
  return result;
}

}  // namespace na::sizing
