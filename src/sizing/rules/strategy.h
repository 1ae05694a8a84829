#pragma once

#include "sizing/pod_context.h"
#include "sizing/replacement.h"
#include "sizing/rules.h"

namespace na::sizing::rules {

/// Gives the plan the replacement of a pod that cannot be resized in place.
inline SizeDecision plan_replacement(ResourcePlan& plan, const SizeInput& in_place,
                                     const ReplacementContext& replacing, model::Strategy chosen,
                                     std::optional<Reason> cause) {
  const SizeInput in = by_replacement(in_place, replacing);
  SizeInput restarted = in;
  // A rolling update goes pod by pod, and is watched.
  if (rolls_out(chosen)) restarted.large_cuts = LargeCuts::kMake;
  restarted.runtime.go = {};  // The new process gets a GOMEMLIMIT to suit its size.
  SizeDecision decision = decide_size(restarted);
  Replacement& replacement = plan.replacement.emplace(replacement_of(in, decision, replacing));
  replacement.resizable = cause == Reason::kBestEffort || cause == Reason::kLimitRangeDefault;
  replacement.need = rolls_out(chosen) ? Replacement::Need::kForSize : Replacement::Need::kNone;
  replacement.cause = cause.value_or(replacement.paced.reason);
  plan.least_change = least_change(plan.resource, in.policy, false);
  return decision;
}

/// Works out what a new pod would need in this one's place. If the strategy or an obstacle rules
/// out a resize in place, that is all that it gets.
inline void strategy(ResourceDraft& draft, const PodContext& context) {
  if (!draft.ours) return;
  ResourcePlan& plan = draft.plan;
  const std::optional<Instant> edited_at = context.edited_at(*plan.container, plan.resource);
  const ReplacementContext replacing{
      plan.resource == Resource::kMemory
          ? context.events.oom_floor(plan.container->name, context.now)
          : 0,
      std::max(context.rolled_at, edited_at), context.target.has_size_groups()};
  const model::Strategy chosen = context.settings.strategy;
  const std::optional<Reason> obstacle = context.obstacle_to(plan);
  if (chosen == model::Strategy::kRollout) {
    plan.decision = plan_replacement(plan, *draft.input, replacing, chosen, std::nullopt);
    plan.hold(plan.decision.reason);
  } else if (obstacle || plan.decision.reason == Reason::kMemoryLimitFixed) {
    plan_replacement(plan, *draft.input, replacing, chosen,
                     obstacle.value_or(plan.decision.reason));
    if (obstacle && plan.changes()) plan.hold(*obstacle);
  } else {
    plan.replacement = replacement_of(*draft.input, plan.decision, replacing);
  }
  // No new pod gets a size that has done harm, even if some pod still has it.
  Proposal& paced = plan.replacement->paced;
  if (!context.target.has_size_groups())
    paced.request =
        std::max(paced.request, std::min(draft.input->cuts.floor, draft.input->policy.max));
  if (context.pod.created_at < edited_at) plan.replacement->held_go_value = 0;
}

}  // namespace na::sizing::rules
