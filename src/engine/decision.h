#pragma once

#include "engine/snapshot.h"
#include "horizontal/floor_plan.h"
#include "moves/plan.h"
#include "rollout/planner.h"
#include "sizing/plan.h"

namespace na::engine {

/// What to do about one workload. Like a snapshot, it is a plain value.
struct Decision {
  Mode mode = Mode::kFull;
  sizing::Plan resizes;        ///< One for each running pod. Advice, unless `mode` resizes pods.
  sizing::Plan unschedulable;  ///< For pods that we made too large to find a node.
  /// What new pods get; or, if we only recommend, what they would.
  model::NewPodSizes new_pods;
  rollout::RolloutPlan rollout;                   ///< It has the state to be stored, in every mode.
  moves::MovePlan moves;                          ///< Its part of that is in there too.
  std::optional<horizontal::FloorPlan> replicas;  ///< With `replicasAhead`. So is its part.
  /// If its pods run to completion, one plan: for the pod of the next run, as its template has it.
  sizing::Plan next_run;

  /// The plans that new pods and the recommendation follow from.
  const sizing::Plan& for_new_pods() const { return next_run.empty() ? resizes : next_run; }
};

/// The one decision function. The same arguments always give the same decision.
Decision decide(const Snapshot& snapshot, Instant now);

/// Its first half, which leaves out all that `decide_new_pods` adds.
Decision decide_resizes(const Snapshot& snapshot, Instant now);

/// The resizes of only some pods, for when nothing but their nodes' shares has changed.
sizing::Plan plan_resizes(const Snapshot& snapshot, Instant now, const sizing::PodFilter& only);

/// Decides again all that follows from `decision.resizes`. Call it if the API server has refused
/// some of those, so that no new pod is given a size that has just been refused.
void decide_new_pods(const Snapshot& snapshot, Decision& decision, Instant now);

}  // namespace na::engine
