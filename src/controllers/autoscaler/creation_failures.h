#pragma once

#include <stop_token>
#include <string>

#include "controllers/context.h"
#include "model/stored_state.h"

namespace na::controllers {

/// Finds out, for one workload, whether the sizes that we give to new pods keep them from starting.
class CreationFailures {
 public:
  /// Call it at each pass. Returns the refusal, or an empty string. Some refusals show only once,
  /// so it goes on returning one until it is told to `forget`.
  std::string check(Context& context, const model::Target& target, const model::StoredState& stored,
                    Instant now, const std::stop_token& stop);

  /// Call once the status has taken account of it.
  void forget() { found_.reset(); }

 private:
  std::string find(Context& context, const model::Target& target, const model::StoredState& stored,
                   Instant now, const std::stop_token& stop);

  std::unique_ptr<std::string> found_;
  std::uint64_t checked_pod_ = 0;  ///< A hash of the UID of the newest unsized pod; 0 at first.
};

}  // namespace na::controllers
