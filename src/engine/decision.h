#pragma once

#include "engine/snapshot.h"
#include "rollout/planner.h"
#include "sizing/pod_plan.h"

namespace na::engine {

/// What to do about one workload. Like a snapshot, it is a plain value.
struct Decision {
  Mode mode = Mode::kFull;
  sizing::Plan resizes;        ///< One for each running pod. Advice, unless `mode` resizes pods.
  sizing::Plan unschedulable;  ///< For pods that we made too large to find a node.
  /// What new pods get; or, if we only recommend, what they would.
  model::NewPodSizes new_pods;
  rollout::RolloutPlan rollout;  ///< It has the state to be stored, in every mode.
};

/// The one decision function. The same arguments always give the same decision.
Decision decide(const Snapshot& snapshot, Instant now);

/// Decides again all that follows from `decision.resizes`. Call it if the API server has refused
/// some of those, so that no new pod is given a size that has just been refused.
void decide_new_pods(const Snapshot& snapshot, Decision& decision, Instant now);

}  // namespace na::engine
