#pragma once

#include <span>

#include "model/workload.h"

// Putting a pod back to the sizes that it would have had without us. Pure.
namespace na::sizing {

/// What is known of one container.
struct Original {
  std::optional<model::Sizes> sizes;
  std::optional<double> memory_usage;
  model::Amount oom_floor = 0;
};

struct Restoration {
  struct Change {
    std::string container;
    model::Resource resource{};
    model::Size from;
    model::Size to;
    std::string shortfall;  ///< Why `to` is not the original, unless that is as asked.
  };

  std::vector<model::Container> containers;  ///< The pod's, as they should be.
  std::vector<Change> changes;               ///< For whatever differs from its original.
};

struct RestoreRules {
  model::ResizeSupport support;
  bool never_lower = false;
};

/// It never restarts a container, nor lowers a memory limit to where that could kill it.
/// `originals` has an entry for each of the pod's containers.
Restoration restore(const model::Pod& pod, std::span<const Original> originals, RestoreRules rules);

}  // namespace na::sizing
