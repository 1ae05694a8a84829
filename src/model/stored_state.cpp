#include "model/stored_state.h"

#include <algorithm>

#include <fmt/format.h>

namespace na::model {

std::string image_key(std::uint32_t image) { return fmt::format("{:08x}", image); }

const NewPodSize* find_size(const NewPodSizes& sizes, std::string_view container, Resource resource,
                            std::string_view size_group) {
  const NewPodSize* general = nullptr;
  for (const NewPodSize& size : sizes) {
    if (size.container != container || size.resource != resource) continue;
    if (size.size_group == size_group) return &size;
    if (size.size_group.empty()) general = &size;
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
