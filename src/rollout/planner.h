#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/settings.h"
#include "model/stored_state.h"
#include "model/workload.h"
#include "new_pods/choose_sizes.h"
#include "sizing/event_history.h"

namespace na::rollout {

/// What to do about pods that do not exist yet.
struct RolloutPlan {
  enum class Move : std::uint8_t {
    kNone,
    kRestart,  ///< Stamp the template with `starting->stamp`, then call `note_restart`.
    kRestore,  ///< Put `stored.rollout->previous_stamp` back.
  };

  model::StoredState stored;  ///< To be published.
  Move move = Move::kNone;
  std::optional<model::Rollout> starting;
  /// Unready pods of an abandoned rollout, which a StatefulSet would wait on for ever.
  std::vector<std::shared_ptr<const model::Pod>> stuck;

  std::optional<model::Reason>
      state;          ///< How a rollout stands, or what prevents one that is called for.
  std::string cause;  ///< "app cpu 100m -> 600m (DailyPeaks)".
  std::optional<new_pods::NewPods::Bound> bound;

  void note_restart();
};

struct RolloutInput {
  const model::StoredState& previous;
  /// Whether `previous` has been read back from the API server, so that the webhook has it too.
  bool published = true;
  std::string creation_failure;  ///< Why pods with the published sizes could not start, if so.
};

/// Pure. It sizes new pods, and takes a rollout one step on. Sizes are published a tick before any
/// move that depends on them, and each move can be repeated, so a crash at any point is harmless.
RolloutPlan plan_rollout(const model::Target& target, const sizing::Plan& plan,
                         const model::Settings& settings, const sizing::EventHistory& events,
                         const RolloutInput& input, Instant now);

}  // namespace na::rollout
