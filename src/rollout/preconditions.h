#pragma once

#include <optional>
#include <string>

#include "model/stored_state.h"
#include "model/workload.h"
#include "sizing/pod_plan.h"

// Whether a rollout is called for, and whether one would be safe.
namespace na::rollout {

struct RolloutCause {
  std::string cause;
  bool grows = false;
  bool repeats = false;  ///< The last rollout was to give these pods these sizes, and did not.
};

/// Nothing if no pod that wants to be replaced would gain by `sizes`.
std::optional<RolloutCause> cause_for_rollout(const model::Target& target, const sizing::Plan& plan,
                                              const model::NewPodSizes& sizes,
                                              const std::optional<model::Rollout>& last,
                                              Instant now);

std::optional<model::Reason> rollout_blocker(const model::Target& target,
                                             const RolloutCause& cause);

}  // namespace na::rollout
