#pragma once

#include "sizing/pod_claim.h"

namespace na::sizing::rules {

/// Whether its request could follow a share up and down, at some time.
inline bool can_keep_room(const ResourceDraft& draft, const PodContext& context) {
  const model::Settings& settings = context.settings;
  return settings.node_room == model::NodeRoomPolicy::kKeep && !context.target.runs_to_completion &&
         (!context.guaranteed || settings.limits == model::LimitPolicy::kFollow) &&
         draft.plan.before().request > 0;
}

/// Works out what the pod asks of its node's CPU, and passes on what the node has answered.
inline void claim_on_node(std::span<ResourceDraft> drafts, PodContext& context) {
  const model::NodeRoom* host = context.host;
  if (context.share == nullptr || host == nullptr || host->node.allocatable.cpu == 0 ||
      context.settings.strategy == model::Strategy::kRollout)
    return;
  PodClaim pod{.keeps_room = true, .follows_share = true};
  ClaimParts parts;
  for (ResourceDraft& draft : drafts) {
    const ResourcePlan& plan = draft.plan;
    const std::ptrdiff_t place = plan.container - context.pod.containers.data();
    if (plan.resource != Resource::kCpu || place >= PodClaim::kMostContainers ||
        !is_resized(*plan.container, context.first_container, plan.resource, context.settings) ||
        context.hpa_on(plan) != nullptr || context.obstacle_to(plan) ||
        !follows_container(context.pod, *plan.container, plan.resource))
      continue;
    const ResourceClaim own =
        draft.input ? claim_within_ranges(*draft.input, context.target,
                                          std::max(host->beside_daemons.cpu, plan.before().request))
                    : claim_without_samples(plan.before().request);
    pod.wants += own;
    pod.request += plan.before().request;
    pod.containers |= 1U << static_cast<unsigned>(place);
    pod.keeps_room = pod.keeps_room && can_keep_room(draft, context);
    if (!draft.input) continue;
    pod.follows_share =
        pod.follows_share && can_follow_share(*draft.input, host->node.allocatable.cpu);
    parts.emplace_back(&*draft.input, own.curve);
  }
  pod.keeps_room = pod.keeps_room && pod.containers != 0;
  pod.follows_share = pod.follows_share && pod.keeps_room && !parts.empty();
  post_claim(pod, Resource::kCpu, context);

  if (pod.keeps_room && !context.share->alone) divide_share(*context.share, pod, parts);
}

}  // namespace na::sizing::rules
