#include "model/annotations.h"

#include <algorithm>
#include <ranges>

#include "model/overrides.h"

namespace na::model {
namespace {

void set_bound(auto& bounds, const SizingAnnotations::Bound& bound) {
  bounds.min = bound.is_max ? std::min(bounds.min, bound.amount) : bound.amount;
  bounds.max = bound.is_max ? bound.amount : std::max(bounds.max, bound.amount);
}

}  // namespace

Settings SizingAnnotations::applied_to(Settings settings) const {
  for (const Bound& bound : error.empty() ? std::span(bounds) : std::span<const Bound>()) {
    if (!bound.container.empty()) {
      set_bound(overrides_for(bound.container, settings)[bound.resource], bound);
      continue;
    }
    set_bound(settings.policies[bound.resource], bound);
    for (auto& own : settings.overrides | std::views::values) set_bound(own[bound.resource], bound);
  }
  for (const std::string& container : excluded) {
    for (const Resource resource : kResources)
      overrides_for(container, settings)[resource].enabled = false;
  }
  return settings;
}

}  // namespace na::model
