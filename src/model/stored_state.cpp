#include "model/stored_state.h"

#include <algorithm>

namespace na::model {

const BirthSize* find_size(const BirthSizes& sizes, std::string_view container, Resource resource,
                           std::string_view place) {
  const BirthSize* general = nullptr;
  for (const BirthSize& size : sizes) {
    if (size.container != container || size.resource != resource) continue;
    if (size.place == place) return &size;
    if (size.place.empty()) general = &size;
  }
  return general;
}

const Baseline* find_baseline(const std::vector<Baseline>& baselines, std::string_view container,
                              Resource resource) {
  const auto found = std::ranges::find_if(baselines, [&](const Baseline& baseline) {
    return baseline.container == container && baseline.resource == resource;
  });
  return found == baselines.end() ? nullptr : &*found;
}

}  // namespace na::model
