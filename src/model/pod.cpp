#include "model/pod.h"

#include <algorithm>

#include "model/pod_level.h"

namespace na::model {

std::optional<StartUpTimes> start_up_of(const Pod& pod, const Container& container) {
  // The kubelet may report a restart a moment before it reports the pod as not Ready.
  constexpr Duration kReportedWithin = 2s;
  const std::optional<Instant> changed = pod.readiness_changed_at();
  if (!container.started_at || !changed) return std::nullopt;
  if (pod.ready)
    return StartUpTimes{*container.started_at, std::max(*changed, *container.started_at)};
  if (*changed > *container.started_at + kReportedWithin) return std::nullopt;
  if (container.restarts > 0 && *container.started_at - *changed > kLongestStartUp)
    return std::nullopt;
  return StartUpTimes{*container.started_at};
}

const Container* find_container(const std::vector<Container>& containers, std::string_view name) {
  const auto found = std::ranges::find(containers, name, &Container::name);
  return found == containers.end() ? nullptr : &*found;
}

Size total_of(const std::vector<Container>& containers, Resource resource) {
  const auto total = [&](Amount Size::* part) {
    Amount apps = 0;
    Amount sidecars = 0;
    Amount initialising = 0;  // An init container runs beside the sidecars listed before it.
    for (const Container& container : containers) {
      const Amount amount = container.spec[resource].*part;
      if (container.role == Role::kApp) apps += amount;
      if (container.role == Role::kSidecar) sidecars += amount;
      if (container.role == Role::kInit) initialising = std::max(initialising, sidecars + amount);
    }
    return std::max(apps + sidecars, initialising);
  };
  return {total(&Size::request), total(&Size::limit)};
}

Size total_of(const Pod& pod, const std::vector<Container>& containers, Resource resource) {
  const Size total = total_of(containers, resource);
  if (!pod.has_pod_level()) return total;
  const Size own = pod_level_for(pod, containers)[resource];
  return {own.request > 0 ? own.request : total.request, own.limit > 0 ? own.limit : total.limit};
}

Size pod_total(const Pod& pod, const std::vector<Container>& containers, Resource resource) {
  const Size total = total_of(pod, containers, resource);
  if (!pod.resources) return total;
  const Amount overhead = pod.resources->overhead[resource];
  return {total.request + overhead, total.limit > 0 ? total.limit + overhead : 0};
}

Size held_by(const Pod& pod, const Container& container, Resource resource) {
  const Size granted = container.granted(resource);
  const Size asked = container.spec[resource];
  if (pod.resize == ResizeState::kInfeasible) return granted;
  return {std::max(granted.request, asked.request), std::max(granted.limit, asked.limit)};
}

Size held_by(const Pod& pod, Resource resource) {
  if (pod.finished) return {};
  if (const auto& own = pod.resources; own && own->in_force &&
                                       own->pod_level[resource].request > 0 &&
                                       (*own->in_force)[resource] != own->pod_level[resource]) {
    Pod held = pod;
    const Size granted = (*own->in_force)[resource];
    const Size asked = pod.resize == ResizeState::kInfeasible ? granted : own->pod_level[resource];
    held.resources->pod_level[resource] = {std::max(granted.request, asked.request),
                                           std::max(granted.limit, asked.limit)};
    return pod_total(held, resource);
  }
  const auto settled = [&](const Container& one) {
    return one.granted(resource) == one.spec[resource];
  };
  if (std::ranges::all_of(pod.containers, settled)) return pod_total(pod, resource);
  std::vector<Container> held = pod.containers;
  for (Container& container : held) container.spec[resource] = held_by(pod, container, resource);
  return pod_total(pod, held, resource);
}

Qos qos_of(const std::vector<Container>& containers) {
  bool any_set = false;
  bool all_equal = true;
  for (const Container& container : containers) {
    for (const Resource resource : kResources) {
      const auto [request, limit] = container.spec[resource];
      any_set = any_set || request > 0 || limit > 0;
      all_equal = all_equal && limit > 0 && request == limit;
    }
  }
  if (!any_set) return Qos::kBestEffort;
  return all_equal ? Qos::kGuaranteed : Qos::kBurstable;
}

}  // namespace na::model
