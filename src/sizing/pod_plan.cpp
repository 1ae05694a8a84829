#include "sizing/pod_plan.h"

#include <algorithm>

namespace na::sizing {

bool PodPlan::changes() const { return std::ranges::any_of(items, &ResourcePlan::changes); }

std::vector<model::Container> PodPlan::result() const {
  std::vector<model::Container> containers = pod->containers;
  for (const ResourcePlan& item : items) {
    model::Container& container = containers.at(item.container - pod->containers.data());
    container.spec[item.resource] = item.decision.next;
    if (item.resource == model::Resource::kCpu) container.boosted_from = item.boost_record();
  }
  return containers;
}

const ResourcePlan* PodPlan::find(std::string_view container, model::Resource resource) const {
  const auto found = std::ranges::find_if(items, [&](const ResourcePlan& item) {
    return item.resource == resource && item.container->name == container;
  });
  return found == items.end() ? nullptr : &*found;
}

}  // namespace na::sizing
