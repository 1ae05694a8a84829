#include "sizing/unschedulable.h"

#include <algorithm>

#include "sizing/constraints.h"
#include "sizing/limits.h"
#include "sizing/rules.h"

namespace na::sizing {
namespace {

/// A limit takes no room, so it stays unless the QoS class ties it to the request.
Size shrunk(const model::Container& container, Resource resource, bool guaranteed) {
  const Size has = container.spec[resource];
  // A resize cannot remove a request.
  model::Amount request = std::max((*container.original)[resource].request, granule(resource));
  // GOMEMLIMIT may have been raised at creation, and cannot be taken back.
  if (guaranteed && resource == Resource::kMemory)
    request = std::max(request, heap_with_overhead({.go = container.runtime.go}));
  if (request >= has.request) return has;
  return {request, guaranteed ? request : has.limit};
}

}  // namespace

Plan plan_unschedulable(const model::Target& target, const model::Settings& settings, Instant now) {
  Plan plans;
  for (const auto& pod : target.pods) {
    if (pod->lacks_node == model::PerResource<bool>() || !pod->sized_at_creation || pod->deleting ||
        now - pod->created_at < settings.resize_timeout)
      continue;
    const bool guaranteed = requests_equal_limits(*pod);
    PodPlan plan{pod};
    for (const model::Container& container : pod->containers) {
      for (const Resource resource : model::kResources) {
        if (!pod->lacks_node[resource] || !container.original ||
            container.resized_by_others_at[resource] ||
            container.spec[resource].request <=
                std::max((*container.original)[resource].request, granule(resource)))
          continue;
        const Size next = shrunk(container, resource, guaranteed);
        plan.items.push_back(
            {&container, resource, {.next = next, .reason = Reason::kUnschedulable}});
      }
    }
    apply_constraints(plan, target.limit_ranges, {});
    if (!plan.items.empty()) plans.push_back(std::move(plan));
  }
  return plans;
}

}  // namespace na::sizing
