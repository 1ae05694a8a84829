#pragma once

#include "model/stored_state.h"
#include "model/workload.h"

namespace na::sizing {

/// Notices a custom controller that undoes our resizes, by resizing its pods back or by replacing
/// them. To go on would be a loop, and for a database a loop of restarts.
struct OwnerReverts {
  /// Call before each plan.
  void observe(const model::Target& target, Instant now);
  /// Call for each pod that we have resized.
  void note_resize(const model::Pod& pod, Instant now);

  /// `replacement` is null unless a watched pod was replaced.
  void end_round(const model::Pod* replacement, Instant now);

  std::optional<model::OwnerRevert> found;

  // One round of resizes is watched at a time.
  std::vector<std::string> watched;  ///< UIDs.
  Instant watched_since;
  int rounds_replaced = 0;  ///< In a row.
};

}  // namespace na::sizing
