#pragma once

#include <set>

#include "controllers/context.h"

namespace na::controllers {

/// Acknowledges pauses, so that `pause` and `undo` know that the operator has stopped. The stopping
/// itself is done by whatever changes a pod.
class PauseController {
 public:
  explicit PauseController(Context& context) : context_(context) {}

  /// Call it from one thread, with the cluster synced.
  void tick(const std::stop_token& stop);

 private:
  Context& context_;
  std::set<std::pair<std::string, std::int64_t>> seen_;  ///< UID and generation.
};

}  // namespace na::controllers
