#include "model/pod_level.h"

#include <algorithm>

namespace na::model {
namespace {

bool keeps_running(const Container& container) { return container.role != Role::kInit; }

bool are_guaranteed(const Sizes& sizes) {
  return std::ranges::all_of(kResources, [&](Resource resource) {
    return sizes[resource].limit > 0 && sizes[resource].request == sizes[resource].limit;
  });
}

/// Its request must equal its limit, and no one container's size is that limit.
bool shares_a_guarantee(const Pod& pod) {
  return qos_of(pod) == Qos::kGuaranteed && !requests_equal_limits(pod);
}

/// With more containers, nothing says how much of the limit the others need.
bool limit_may_fall(const Pod& pod) {
  return pod.containers.size() == 1 && !shares_a_guarantee(pod);
}

/// A request that we give it comes out of what its pod has spare, and goes back there when it is
/// cut.
bool came_without_request(const Container& container, Resource resource) {
  return container.original.value_or(container.spec)[resource].request == 0;
}

/// How one resource of a pod's running containers changes, in all.
struct ContainerChanges {
  bool any = false;
  Size moved;
  Amount highest_limit = 0;
  Amount all_limits = 0;  ///< One that has no limit of its own counts with its request.
};

ContainerChanges changes_to(const Pod& pod, const std::vector<Container>& containers,
                            Resource resource, bool from_granted) {
  ContainerChanges changes;
  for (const Container& container : containers) {
    const Container* was = find_container(pod.containers, container.name);
    if (was == nullptr || !keeps_running(container)) continue;
    const Size from = from_granted ? was->granted(resource) : was->spec[resource];
    const Size to = container.spec[resource];
    const bool changed = to != was->spec[resource];
    const bool inherits_limit = was->from_pod[resource].limit;
    changes.any = changes.any || changed;
    changes.all_limits += inherits_limit ? to.request : to.limit;
    if (!came_without_request(*was, resource) && to.request > 0)
      changes.moved.request += to.request - from.request;
    if (inherits_limit && !changed) continue;
    changes.moved.limit += to.limit - from.limit;
    changes.highest_limit = std::max(changes.highest_limit, to.limit);
  }
  return changes;
}

Size followed(const Pod& pod, const PodResources& own, const std::vector<Container>& containers,
              Resource resource) {
  // What the kubelet has not granted is left behind, so that a withdrawal takes it back.
  const bool from_granted = own.in_force && (pod.resize == ResizeState::kDeferred ||
                                             pod.resize == ResizeState::kInfeasible);
  const ContainerChanges changes = changes_to(pod, containers, resource, from_granted);
  if (!changes.any || own.fixed[resource]) return own.pod_level[resource];

  Size size = (from_granted ? *own.in_force : own.pod_level)[resource];
  const Amount requested = total_of(containers, resource).request;
  const Amount moved = shares_a_guarantee(pod) ? 0 : changes.moved.request;
  if (size.request > 0)
    size.request = std::max({size.request + moved, requested, granule(resource)});
  if (size.limit == 0) return size;

  // Held to the sum of the limits, or one that rises and falls each day would raise it for ever.
  const Amount limit = size.limit + changes.moved.limit;
  size.limit =
      limit_may_fall(pod) ? limit : std::max(size.limit, std::min(limit, changes.all_limits));
  size.limit = std::max({size.limit, changes.highest_limit, size.request, requested});
  if (are_guaranteed(own.pod_level)) size.request = size.limit;
  return size;
}

}  // namespace

void inherit_pod_level(const Sizes& pod_level, std::vector<Container>& containers) {
  const bool alone = std::ranges::count_if(containers, keeps_running) == 1;
  for (Container& container : containers) {
    if (!keeps_running(container)) continue;
    for (const Resource resource : kResources) {
      if (container.zero_limit[resource]) continue;
      Size& size = container.spec[resource];
      FromPod& from_pod = container.from_pod[resource];
      from_pod = {
          alone && (from_pod.request || size.request == 0) && pod_level[resource].request > 0,
          (from_pod.limit || size.limit == 0) && pod_level[resource].limit > 0};
      if (from_pod.request) size.request = pod_level[resource].request;
      if (from_pod.limit) size.limit = pod_level[resource].limit;
    }
  }
}

Sizes pod_level_for(const Pod& pod, const std::vector<Container>& containers) {
  if (!pod.resources || !pod.has_pod_level()) return {};
  const PodResources& own = *pod.resources;
  Sizes sizes{followed(pod, own, containers, Resource::kCpu),
              followed(pod, own, containers, Resource::kMemory)};
  if (are_guaranteed(sizes) && !are_guaranteed(own.pod_level)) {
    const Resource changed = sizes.cpu != own.pod_level.cpu ? Resource::kCpu : Resource::kMemory;
    sizes[changed].limit += granule(changed);
  }
  return sizes;
}

Size within_pod_level(const Pod& pod, const Container& container, Resource resource, Size wanted) {
  if (!pod.resources || !pod.has_pod_level()) return wanted;
  const Size has = container.spec[resource];
  const FromPod from_pod = container.from_pod[resource];
  if (pod.resources->fixed[resource]) {
    if (from_pod.request) return has;
    const Amount most = pod.resources->pod_level[resource].limit;
    if (most > 0) wanted.limit = from_pod.limit ? has.limit : std::min(wanted.limit, most);
    if (wanted.limit > 0) wanted.request = std::min(wanted.request, wanted.limit);
    return wanted;
  }
  if (from_pod.limit && !limit_may_fall(pod))
    wanted.limit = std::max(wanted.limit, std::min(has.limit, container.granted(resource).limit));
  if (!from_pod.request) return wanted;
  for (const Container& other : pod.containers) {
    if (!keeps_running(other))
      wanted.request = std::max(wanted.request, other.spec[resource].request);
  }
  if (requests_equal_limits(pod))
    wanted.request = wanted.limit = std::max(wanted.request, wanted.limit);
  return wanted;
}

Amount request_ceiling(const Pod& pod, Resource resource) {
  if (!pod.resources || !pod.resources->fixed[resource]) return kLargestAmount;
  const Amount request = pod.resources->pod_level[resource].request;
  return request > 0 ? request : kLargestAmount;
}

bool follows_container(const Pod& pod, const Container& container, Resource resource) {
  if (!pod.resources || pod.resources->pod_level[resource].request == 0) return true;
  return !pod.resources->fixed[resource] && !came_without_request(container, resource) &&
         (qos_of(pod) != Qos::kGuaranteed || limit_may_fall(pod));
}

void set_containers(Pod& pod, std::vector<Container> containers) {
  if (pod.resources && pod.has_pod_level()) {
    pod.resources->pod_level = pod_level_for(pod, containers);
    inherit_pod_level(pod.resources->pod_level, containers);
  }
  pod.containers = std::move(containers);
}

Qos qos_of(const Pod& pod, const std::vector<Container>& containers) {
  if (!pod.resources || !pod.has_pod_level()) return qos_of(containers);
  return are_guaranteed(pod.resources->pod_level) ? Qos::kGuaranteed : Qos::kBurstable;
}

bool requests_equal_limits(const Pod& pod) {
  if (qos_of(pod) != Qos::kGuaranteed) return false;
  return !pod.resources || !pod.has_pod_level() ||
         std::ranges::all_of(pod.containers, [&](const Container& one) {
           return !keeps_running(one) || one.spec == pod.resources->pod_level;
         });
}

}  // namespace na::model
