#include "new_pods/admission.h"

#include <algorithm>

#include "new_pods/go_runtime.h"
#include "new_pods/safe_to_start.h"
#include "sizing/scope.h"

namespace na::new_pods {
namespace {

using model::Container;
using model::Resource;
using model::Size;

const model::BirthSize* entry_for(const Container& container, Resource resource,
                                  const Birth& birth) {
  if (container.role == model::Role::kInit ||
      std::ranges::contains(birth.already_sized, container.name))
    return nullptr;
  if (birth.settings != nullptr &&
      !sizing::is_resized(container, birth.first_container, resource, *birth.settings))
    return nullptr;
  const model::Baseline* baseline = find_baseline(birth.ledger.baselines, container.name, resource);
  if (baseline != nullptr && !baseline->describes(container)) return nullptr;
  const model::BirthSize* entry =
      find_size(birth.ledger.new_pods, container.name, resource, birth.place);
  if (entry == nullptr) return nullptr;
  const bool limit_alone = container.spec[resource].request == 0 && entry->size.limit > 0;
  return entry->size.request > 0 || limit_alone ? entry : nullptr;
}

/// Whoever may write a status must not get more from it than the spec allows.
Size within_spec(Size wanted, Size own, const model::Policy& policy, model::LimitPolicy limits) {
  const model::Amount most = std::max(policy.max, own.request);
  const bool follows = limits == model::LimitPolicy::kFollow && own.request > 0;
  const model::Amount most_limit =
      std::max({most, own.limit, follows ? model::scale_up(own.limit, most, own.request) : 0});
  return {std::clamp(wanted.request, std::min(policy.min, own.request), most),
          std::min(wanted.limit, most_limit)};
}

/// No limit is added or removed. One without a baseline may have been raised by its injector.
Size fitted(const model::BirthSize& entry, Container container, const Birth& birth,
            bool guaranteed) {
  const Resource resource = entry.resource;
  const bool valid = birth.settings != nullptr;
  const model::Policy policy =
      valid ? sizing::policy_for(container, birth.first_container, resource, *birth.settings)
            : model::Policy();
  const model::LimitPolicy limits = valid ? birth.settings->limits : model::LimitPolicy::kFollow;

  Size size = within_spec(entry.size, container.spec[resource], policy, limits);
  if (size.limit == 0 || find_baseline(birth.ledger.baselines, container.name, resource) == nullptr)
    size.limit = std::max(size.limit, container.spec[resource].limit);
  if (entry.go_value > 0) container.runtime.go = {};
  return safe_at_birth(size, container, resource, guaranteed, policy, limits);
}

}  // namespace

void confine_at_birth(sizing::PodPlan& plan, std::span<const model::LimitRange> ranges,
                      std::span<const sizing::Allowance> allowances) {
  const bool guaranteed = qos_of(plan.pod->containers) == model::Qos::kGuaranteed;
  for (sizing::Item& item : plan.items)
    item.decision.needed_limit = guaranteed ? 0 : item.decision.next.limit;
  sizing::confine(plan, ranges, allowances);

  bool rounded = false;
  for (sizing::Item& item : plan.items) {
    if (item.resource != Resource::kCpu || item.bound_by.empty() ||
        !has_whole_cores(*item.container, guaranteed))
      continue;
    const Size whole = whole_cores_within(item.decision.next, *item.container);
    rounded = std::exchange(item.decision.next, whole) != whole || rounded;
  }
  if (rounded) sizing::confine(plan, ranges, allowances);
}

std::vector<Container> born(const model::Pod& pod, const Birth& birth) {
  if (pod.fixture == model::Fixture::kPodLevelResources) return pod.containers;
  const bool guaranteed = qos_of(pod.containers) == model::Qos::kGuaranteed;
  sizing::PodPlan plan{std::make_shared<model::Pod>(pod)};
  for (const Container& container : plan.pod->containers) {
    for (const Resource resource : model::kResources) {
      if (const model::BirthSize* entry = entry_for(container, resource, birth)) {
        plan.items.push_back(
            {&container, resource, {.next = fitted(*entry, container, birth, guaranteed)}});
      }
    }
  }
  confine_at_birth(plan, birth.limit_ranges, birth.allowances);

  std::vector<Container> containers = plan.result();
  for (const sizing::Item& item : plan.items) {
    const model::BirthSize& entry = *entry_for(*item.container, item.resource, birth);
    if (entry.go_value == 0 || item.container->runtime.go[item.resource] == 0) continue;
    containers.at(item.container - plan.pod->containers.data()).runtime.go[item.resource] =
        go_value_for_less(*item.container, item.resource, entry.go_value, entry.size,
                          item.decision.next);
  }
  return containers;
}

}  // namespace na::new_pods
