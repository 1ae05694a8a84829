#pragma once

#include <map>

#include "controllers/actuation/write_budget.h"
#include "controllers/context.h"
#include "engine/engine.h"

namespace na::controllers {

/// A resize that met a conflict or an outage. It is not tried again until the pod has changed or
/// the next tick has begun, or the same few pods would take every turn.
struct FailedWrite {
  std::string version;  ///< The pod's.
  std::string message;  ///< Empty for a conflict.
  Duration at{};        ///< An uptime.
};
using FailedWrites = std::map<std::string, FailedWrite>;  ///< By the pod's UID.

/// What became of one workload's plans in one turn.
struct ResizeOutcome {
  std::vector<engine::ApplyResult> results;     ///< One for each pod.
  std::map<std::string, std::string> failures;  ///< By the pod's UID.
  std::optional<nodes::Priority> left;          ///< The most urgent of what was put off.
  bool waits_for_cache = false;  ///< Trying again at once would be no use: see RoomReservations.
};

/// Applies one workload's plans.
struct Resizer {
  Context& context;
  const model::Target& target;
  model::ResizeSupport support;
  Instant now;
  const std::stop_token& stop;
  FailedWrites& failed;
  /// Asked just before each write, as are the pauses. Empty for always.
  std::function<bool()> still_wanted;

  /// Writes the most urgent first, for as long as `budget` allows; with none it only says what
  /// there is to do. A change that the API server refuses is taken out of `plan` and marked there,
  /// and the pod's other changes go ahead.
  ResizeOutcome apply(sizing::Plan& plan, const WriteBudget* budget) const;

 private:
  engine::ApplyResult resize(sizing::PodPlan& plan) const;
  /// Returns whether the pod, as it is, has a failed write.
  bool note_failure(const model::Pod& pod, nodes::Priority priority, ResizeOutcome& outcome) const;
};

/// "app cpu 100m -> 600m (Forecast), app memory ...".
std::string describe_changes(const sizing::PodPlan& plan);

}  // namespace na::controllers
