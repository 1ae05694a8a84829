#pragma once

#include <string>
#include <vector>

#include "model/settings.h"

namespace na::model {

/// What a team says about sizes on its own workload, whichever autoscaler has that.
struct SizingAnnotations {
  struct Bound {
    std::string container;  ///< Empty for all.
    Resource resource{};
    bool is_max = false;
    Amount amount = 0;
  };

  std::vector<Bound> bounds;  ///< Those for all containers come first.
  std::vector<std::string> excluded;
  std::string error;  ///< About the first that could not be read. No bound counts then.

  bool empty() const { return bounds.empty() && excluded.empty(); }
  /// Each bound replaces the autoscaler's, and moves the other one if they would cross.
  Settings applied_to(Settings settings) const;
};

}  // namespace na::model
