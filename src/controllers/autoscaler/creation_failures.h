#pragma once

#include <stop_token>
#include <string>

#include "controllers/context.h"
#include "model/stored_state.h"

namespace na::controllers {

/// Finds out, for one workload, whether the sizes that we give to new pods keep them from starting.
class CreationFailures {
 public:
  /// Call it at each tick. Returns the refusal, or an empty string.
  std::string check(Context& context, const model::Target& target, const model::StoredState& stored,
                    Instant now, const std::stop_token& stop);

 private:
  std::uint64_t checked_pod_ = 0;  ///< A hash of the UID of the newest unsized pod; 0 at first.
};

}  // namespace na::controllers
