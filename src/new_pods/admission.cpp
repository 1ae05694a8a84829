#include "new_pods/admission.h"

#include <algorithm>
#include <ranges>

#include "new_pods/go_runtime.h"
#include "new_pods/safe_to_start.h"
#include "sizing/boost.h"
#include "sizing/rules.h"
#include "sizing/scope.h"

namespace na::new_pods {
namespace {

using model::Container;
using model::Resource;
using model::Size;

/// A pod of a rollback needs what its image did.
void allow_for_rollback(model::NewPodSize& entry, const Container& container,
                        const model::StoredState& stored) {
  const auto earlier =
      std::ranges::find(stored.rollback_sizes, container.name, &model::RollbackSize::container);
  if (entry.resource != Resource::kMemory || earlier == stored.rollback_sizes.end() ||
      !std::ranges::contains(earlier->images, model::image_key(container.image)))
    return;
  // A heap that is a share of the limit would grow with it, and that limit was never lowered.
  const model::Amount limit = container.runtime.heap_percent > 0 ? 0 : earlier->size.limit;
  entry.size = {std::max(entry.size.request, earlier->size.request),
                std::max(entry.size.limit, limit)};
  entry.go_value = 0;
}

std::optional<model::NewPodSize> entry_for(const Container& container, Resource resource,
                                           const AdmissionInput& admission) {
  if (container.role == model::Role::kInit ||
      std::ranges::contains(admission.already_sized, container.name))
    return std::nullopt;
  if (admission.settings != nullptr &&
      !sizing::is_resized(container, admission.first_container, resource, *admission.settings))
    return std::nullopt;
  const model::Baseline* baseline =
      find_baseline(admission.stored.baselines, container.name, resource);
  if (baseline != nullptr && !baseline->describes(container)) return std::nullopt;
  const model::NewPodSize* entry =
      find_size(admission.stored.new_pods, container.name, resource, admission.size_group);
  if (entry == nullptr) return std::nullopt;
  const bool limit_alone = container.spec[resource].request == 0 && entry->size.limit > 0;
  if (entry->size.request == 0 && !limit_alone) return std::nullopt;
  model::NewPodSize own = *entry;
  if (!limit_alone) allow_for_rollback(own, container, admission.stored);
  return own;
}

/// Whoever may write a status must not get more from it than the spec allows.
Size within_spec(Size wanted, Size own, const model::ResourcePolicy& policy,
                 model::LimitPolicy limits) {
  const model::Amount most = std::max(policy.max, own.request);
  const bool follows = limits == model::LimitPolicy::kFollow && own.request > 0;
  const model::Amount most_limit =
      std::max({most, own.limit, follows ? model::scale_up(own.limit, most, own.request) : 0});
  return {std::clamp(wanted.request, std::min(policy.min, own.request), most),
          std::min(wanted.limit, most_limit)};
}

/// No limit is added or removed. One without a baseline may have been raised by its injector.
Size fitted(const model::NewPodSize& entry, Container container, const AdmissionInput& admission,
            bool guaranteed) {
  const Resource resource = entry.resource;
  const bool valid = admission.settings != nullptr;
  const model::ResourcePolicy policy =
      valid
          ? sizing::policy_for(container, admission.first_container, resource, *admission.settings)
          : model::ResourcePolicy();
  const model::LimitPolicy limits =
      valid ? admission.settings->limits : model::LimitPolicy::kFollow;

  Size size = within_spec(entry.size, container.spec[resource], policy, limits);
  if (size.limit == 0 ||
      find_baseline(admission.stored.baselines, container.name, resource) == nullptr)
    size.limit = std::max(size.limit, container.spec[resource].limit);
  if (entry.go_value > 0) container.runtime.go = {};
  return safe_to_start(size, container, resource, guaranteed, policy, limits);
}

/// After the Go variables have been set, since those outlast a start. Admission's rules may cut a
/// boost short, but it must not change anything else for their sake.
void add_boosts(const model::Pod& pod, const AdmissionInput& admission,
                std::vector<Container>& sized) {
  if (!admission.stored.boosts() || admission.settings == nullptr ||
      !admission.settings->start_up_boost || pod.resize_blocker != model::ResizeBlocker::kNone)
    return;
  const model::Qos qos = qos_of(sized);
  sizing::PodPlan plan{std::make_shared<model::Pod>(pod)};
  for (const auto& [written, container] : std::views::zip(plan.pod->containers, sized)) {
    Size cpu = container.spec.cpu;
    const model::StartUpCpu* start =
        sizing::find_start_up(admission.stored.start_ups, written.name);
    if (start != nullptr && !written.restarts_on_resize.cpu && !written.is_boosted() &&
        sizing::is_resized(written, admission.first_container, Resource::kCpu,
                           *admission.settings)) {
      cpu = sizing::boosted(cpu, *start, written.original.value_or(written.spec).cpu,
                            qos == model::Qos::kGuaranteed,
                            sizing::policy_for(written, admission.first_container, Resource::kCpu,
                                               *admission.settings)
                                .max);
    }
    plan.items.push_back({&written, Resource::kCpu, {.next = cpu}});
    plan.items.push_back({&written, Resource::kMemory, {.next = container.spec.memory}});
  }
  const std::vector<Container> wanted = plan.result();
  apply_constraints_at_creation(plan, admission.limit_ranges, admission.growth_limits);
  const std::vector<Container> allowed = plan.result();
  const auto only_adds_cpu = [](const auto& each) {
    const auto& [before, most, after] = each;
    const Size cpu = after.spec.cpu;
    return after.spec.memory == before.spec.memory && cpu.limit >= before.spec.cpu.limit &&
           cpu.request >= before.spec.cpu.request && cpu.request <= most.spec.cpu.request;
  };
  if (qos_of(allowed) != qos ||
      !std::ranges::all_of(std::views::zip(sized, wanted, allowed), only_adds_cpu))
    return;
  for (auto&& [container, after] : std::views::zip(sized, allowed)) {
    if (after.spec.cpu == container.spec.cpu) continue;
    container.boosted_from = container.spec.cpu;
    container.spec.cpu = after.spec.cpu;
  }
}

}  // namespace

void apply_constraints_at_creation(sizing::PodPlan& plan, std::span<const model::LimitRange> ranges,
                                   std::span<const sizing::GrowthLimit> growth_limits) {
  const bool guaranteed = requests_equal_limits(*plan.pod);
  for (sizing::ResourcePlan& item : plan.items)
    item.decision.needed_limit = guaranteed ? 0 : item.decision.next.limit;
  sizing::apply_constraints(plan, ranges, growth_limits);

  bool rounded = false;
  for (sizing::ResourcePlan& item : plan.items) {
    if (item.resource != Resource::kCpu || item.bound_by.empty() ||
        !has_whole_cores(*item.container, guaranteed))
      continue;
    const Size whole = whole_cores_within(item.decision.next, *item.container);
    rounded = std::exchange(item.decision.next, whole) != whole || rounded;
  }
  if (rounded) sizing::apply_constraints(plan, ranges, growth_limits);
}

std::vector<Container> size_new_pod(const model::Pod& pod, const AdmissionInput& admission) {
  // The pod-level size has to hold the containers that later webhooks inject. We are asked again
  // once they have.
  const auto is_to_come = [&](const model::Baseline& baseline) {
    return find_container(pod.containers, baseline.container) == nullptr;
  };
  if (pod.has_pod_level() && std::ranges::any_of(admission.stored.baselines, is_to_come))
    return pod.containers;
  const bool guaranteed = requests_equal_limits(pod);
  sizing::PodPlan plan{std::make_shared<model::Pod>(pod)};
  for (const Container& container : plan.pod->containers) {
    for (const Resource resource : model::kResources) {
      if (const auto entry = entry_for(container, resource, admission)) {
        plan.items.push_back(
            {&container, resource, {.next = fitted(*entry, container, admission, guaranteed)}});
      }
    }
  }
  apply_constraints_at_creation(plan, admission.limit_ranges, admission.growth_limits);

  std::vector<Container> containers = plan.result();
  for (const sizing::ResourcePlan& item : plan.items) {
    const model::NewPodSize entry = *entry_for(*item.container, item.resource, admission);
    if (entry.go_value == 0 || item.container->runtime.go[item.resource] == 0) continue;
    containers.at(item.container - plan.pod->containers.data()).runtime.go[item.resource] =
        go_value_for_less(*item.container, item.resource, entry.go_value, entry.size,
                          item.decision.next);
  }
  add_boosts(pod, admission, containers);
  return containers;
}

}  // namespace na::new_pods
