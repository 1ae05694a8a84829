#include "sizing/scope.h"

#include <algorithm>

namespace na::sizing {
namespace {

using model::Container;
using model::Pod;
using model::Resource;

bool is_named(const Container& container, std::string_view first, const model::Settings& settings) {
  if (settings.container_name.empty()) return container.name == first;
  return settings.container_name == "*" || settings.container_name == container.name;
}

/// The API server applies a LimitRange's defaults to a resized pod, whatever that pod uses.
bool would_gain_limit(const Pod& pod, const model::LimitRange& range) {
  return std::ranges::any_of(pod.containers, [&](const Container& container) {
    return std::ranges::any_of(model::kResources, [&](Resource resource) {
      return range.defaults[resource].limit > 0 && container.own(resource).limit == 0 &&
             !container.zero_limit[resource];
    });
  });
}

std::optional<Reason> pod_obstacle(const Pod& pod, const model::Target& target,
                                   const model::NodeRoom* host, model::ResizeSupport support) {
  if (pod.resize_blocker == model::ResizeBlocker::kStaticPod) return Reason::kStaticPod;
  if (pod.resize_blocker == model::ResizeBlocker::kWindows ||
      (host != nullptr && !host->node.is_linux))
    return Reason::kWindowsPod;
  // On 1.35 the feature gate may be on, and then the pod's status shows it.
  if (pod.resize_blocker == model::ResizeBlocker::kPodLevelResources && !support.pod_level &&
      !(pod.resources && pod.resources->in_force))
    return Reason::kPodLevelResources;
  if (qos_of(pod) == model::Qos::kBestEffort) return Reason::kBestEffort;
  if (std::ranges::none_of(pod.containers, [](const auto& c) { return c.in_force.has_value(); })) {
    return Reason::kNodeUnsupported;
  }
  const auto adds_limit = [&](const auto& range) { return would_gain_limit(pod, range); };
  if (std::ranges::any_of(target.limit_ranges, adds_limit)) return Reason::kLimitRangeDefault;
  return std::nullopt;
}

}  // namespace

std::string_view first_container(const model::Target& target,
                                 const std::vector<Container>& containers) {
  if (!target.template_containers.empty()) return target.template_containers.front().name;
  if (!target.first_container.empty() || containers.empty()) return target.first_container;
  const auto named = std::ranges::find_if(containers, &Container::is_default);
  return (named != containers.end() ? *named : containers.front()).name;
}

bool is_selected(const Container& container, std::string_view first,
                 const model::Settings& settings) {
  if (container.role == model::Role::kInit) return false;
  if (is_named(container, first, settings)) return true;
  const auto own = settings.overrides.find(container.name);
  return own != settings.overrides.end() &&
         (own->second.cpu.enabled == true || own->second.memory.enabled == true);
}

model::ResourcePolicy policy_for(const Container& container, std::string_view first,
                                 Resource resource, const model::Settings& settings) {
  model::ResourcePolicy policy = settings.policies[resource];
  const auto own = settings.overrides.find(container.name);
  if (own == settings.overrides.end()) return policy;
  const auto [enabled, min, max, left_to_vpa] = own->second[resource];
  policy.resized = enabled.value_or(policy.resized && is_named(container, first, settings));
  policy.left_to_vpa = left_to_vpa && policy.resized;
  policy.resized = policy.resized && !left_to_vpa;
  policy.min = min;
  policy.max = max;
  return policy;
}

bool is_resized(const Container& container, std::string_view first, Resource resource,
                const model::Settings& settings) {
  return settings.collected[resource] && is_selected(container, first, settings) &&
         policy_for(container, first, resource, settings).resized;
}

model::Amount total_at_min(const Pod& pod, std::string_view first, Resource resource,
                           const model::Settings& settings) {
  std::vector<Container> containers = pod.containers;
  for (Container& container : containers) {
    if (is_resized(container, first, resource, settings))
      container.spec[resource].request = policy_for(container, first, resource, settings).min;
  }
  return pod_total(pod, containers, resource).request;
}

const model::Hpa* scaled_on(const model::Target& target, std::string_view container,
                            Resource resource) {
  const auto found = std::ranges::find_if(target.hpas, [&](const model::Hpa& hpa) {
    return hpa.utilisation_of(container, resource) != nullptr;
  });
  return found == target.hpas.end() ? nullptr : &*found;
}

std::optional<Reason> obstacle_to(const Pod& pod, const Container& container, Resource resource,
                                  const model::Target& target, model::ResizeSupport support) {
  return obstacle_to(pod, container, resource, target, target.node_of(pod), support);
}

std::optional<Reason> obstacle_to(const Pod& pod, const Container& container, Resource resource,
                                  const model::Target& target, const model::NodeRoom* host,
                                  model::ResizeSupport support) {
  if (container.zero_limit[resource]) return Reason::kZeroLimit;
  if (const auto obstacle = pod_obstacle(pod, target, host, support)) return obstacle;
  if (container.restarts_on_resize[resource]) return Reason::kRestartPolicy;
  if (container.from_pod[resource].request && pod.resources && pod.resources->fixed[resource])
    return Reason::kPodLevelResources;
  if (container.role == model::Role::kSidecar && !support.on(host).sidecars) {
    return Reason::kSidecarUnsupported;
  }
  return std::nullopt;
}

std::optional<std::string_view> obstacle_to_coexist(const Pod& pod, const Container& container,
                                                    const model::Target& target,
                                                    const model::Settings& settings,
                                                    model::ResizeSupport support) {
  if (settings.strategy == model::Strategy::kRollout ||
      obstacle_to(pod, container, Resource::kCpu, target, support))
    return "the pod could not grow back in place";
  if (pod.has_pod_level()) return "the HPA counts its pod-level request";
  if (qos_of(pod) == model::Qos::kGuaranteed)
    return "a Guaranteed pod's limit would fall too, and hide load from the HPA";
  return std::nullopt;
}

}  // namespace na::sizing
