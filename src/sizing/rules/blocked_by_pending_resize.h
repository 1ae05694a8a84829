#pragma once

#include "sizing/limits.h"
#include "sizing/pod_context.h"
#include "sizing/rules.h"

namespace na::sizing::rules {

inline Blocked blocked_by_pending(SizeInput in) {
  const bool is_pending = in.spec != in.in_force && in.resize != model::ResizeState::kInfeasible;
  const Amount limit = std::min(in.spec.limit, in.in_force.limit);
  in.spec = in.in_force;
  in.resize = model::ResizeState::kNone;
  const SizeDecision afresh = decide_size(in);
  if (needs_rescue(in, afresh.recommended) && afresh.next.limit > limit)
    return {.anything = true, .rescue = true, .kill = in.estimate.oom_floor > limit};
  return {.anything = !is_pending && afresh.next.request > in.spec.request};
}

/// A resize that the kubelet is holding back is withdrawn early if other growth waits behind it.
/// Someone else's is withdrawn only if it can never be applied, or for a kill.
inline void blocked_by_pending_resize(std::span<ResourceDraft> drafts, PodContext& context) {
  const model::Pod& pod = context.pod;
  // A pod that we have let go of keeps what it was last given, which may yet be granted.
  context.held_back =
      is_held_back(pod.resize) &&
      std::ranges::any_of(drafts, [](const ResourceDraft& one) { return one.input.has_value(); });
  if (!context.held_back) return;
  for (const ResourceDraft& draft : drafts) {
    if (!draft.input || context.obstacle_to(draft.plan)) continue;
    const Blocked own = blocked_by_pending(*draft.input);
    // Under an HPA only a memory limit may rise.
    const bool raises_memory_limit = draft.plan.resource == Resource::kMemory && own.rescue;
    if (!raises_memory_limit && context.hpa_on(draft.plan) != nullptr) continue;
    context.blocked.anything |= own.anything;
    context.blocked.kill |= own.kill;
  }
  if (!context.blocked.anything) return;
  const bool firm = context.blocked.kill || pod.resize != model::ResizeState::kDeferred;
  for (ResourceDraft& draft : drafts) {
    const bool theirs = draft.plan.container->resized_by_others_at[draft.plan.resource].has_value();
    if (draft.input && (firm || !theirs || draft.input->spec == draft.input->in_force))
      draft.input->withdraw = true;
  }
}

}  // namespace na::sizing::rules
