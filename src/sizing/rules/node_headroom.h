#pragma once

#include "sizing/pod_claim.h"

namespace na::sizing::rules {

inline std::optional<model::OwnMargin> why_own_margin(const ResourceDraft& draft,
                                                      const PodContext& context) {
  using enum model::OwnMargin;
  constexpr Duration kAfterPressure = 3 * kDay;
  const SizeInput& in = *draft.input;
  if (context.share == nullptr || context.host == nullptr || !in.policy.resized ||
      context.host->node.allocatable.memory == 0 || in.spec.request == 0 ||
      context.settings.strategy == model::Strategy::kRollout || context.target.runs_to_completion ||
      context.hpa_on(draft.plan) != nullptr || context.obstacle_to(draft.plan) ||
      !follows_container(context.pod, *draft.plan.container, Resource::kMemory))
    return kNotResizedInPlace;
  if (in.guaranteed || (in.follow && in.follow->limit == in.follow->request))
    return kLimitIsRequest;
  if (in.runtime.has_promised_memory()) return kPromisedHeap;
  if (context.host->node.short_of_memory_at > context.now - kAfterPressure) return kNodePressure;
  if (static_cast<double>(in.estimate.oom_floor) > in.estimate.levels.forecast) return kOomKill;
  if (in.estimate.history < kDay) return kShortHistory;
  return std::nullopt;
}

/// The same input, with a need that is just above recent usage.
inline SizeInput without_own_margin(SizeInput in) {
  constexpr double kAboveRecent = 1.04;
  estimate::UsageEstimate& estimate = in.estimate;
  in.own_need = std::max(estimate.need, estimate.inherited_peak);
  estimate.need = std::min(estimate.need, estimate.levels.forecast * kAboveRecent);
  estimate.rule = Reason::kNodeHeadroom;
  estimate.siblings_need = 0;  // The level allows for a new pod already.
  return in;
}

/// With `headroom: Node`, a container needs only a little more than it uses now. The pod claims the
/// rest of its margin from its node, which keeps what its pods need together: see KeptMemory.
inline void node_headroom(std::span<ResourceDraft> drafts, PodContext& context) {
  if (context.settings.memory_headroom != model::MemoryHeadroom::kPerNode) return;
  const model::NodeShare share =
      context.memory_share != nullptr ? *context.memory_share : model::NodeShare();
  PodClaim pod{.keeps_room = true, .follows_share = true};
  ClaimParts parts;
  for (ResourceDraft& draft : drafts) {
    ResourcePlan& plan = draft.plan;
    const std::ptrdiff_t place = plan.container - context.pod.containers.data();
    if (plan.resource != Resource::kMemory || !draft.input || place >= PodClaim::kMostContainers)
      continue;
    plan.own_margin = why_own_margin(draft, context);
    if (plan.own_margin) continue;
    const model::NodeRoom& host = *context.host;
    const SizeInput shared = without_own_margin(*draft.input);
    const ResourceClaim own = claim_within_ranges(
        shared, context.target, std::max(host.beside_daemons.memory, plan.before().request));
    pod.wants += own;
    pod.request += plan.before().request;
    pod.containers |= 1U << static_cast<unsigned>(place);
    pod.follows_share = pod.follows_share && can_follow_share(shared, host.node.allocatable.memory);
    if (share.alone) {
      plan.own_margin = model::OwnMargin::kNeighboursUnknown;
    } else {
      parts.emplace_back(&(*draft.input = shared), own.curve);
    }
  }
  if (pod.containers == 0) return;
  post_claim(pod, Resource::kMemory, context);
  divide_share(share, pod, parts);
}

}  // namespace na::sizing::rules
