#pragma once

#include <optional>

#include "model/workload.h"
#include "sizing/pod_plan.h"

namespace na::sizing {

/// What bears on a replacement beyond the pod's own input.
struct ReplacementContext {
  model::Amount oom_floor = 0;       ///< The whole workload's.
  std::optional<Instant> rolled_at;  ///< Since when pods have had sizes of our giving.
  bool keeps_size_group = false;     ///< See Target::has_size_groups.
};

/// The same container's input if only a new pod can change its size. It is sized for all the
/// time until the next rollout, and cut by the conservative rules.
SizeInput by_replacement(SizeInput input, const ReplacementContext& context);

/// From a decision in either kind of input.
Replacement replacement_of(const SizeInput& input, const SizeDecision& decision,
                           const ReplacementContext& context);

/// For a change to what is not ours to size. If it cannot be made in place, it is left to a rollout
/// where the strategy has any.
void resize_or_replace(ResourcePlan& plan, std::optional<Reason> obstacle, model::Strategy strategy,
                       Replacement::Need need);

/// A pod that missed the webhook has the template's size for no better reason than that, so it must
/// not pass more on than its siblings were given.
void cap_unsized_pods(Plan& plan);

}  // namespace na::sizing
