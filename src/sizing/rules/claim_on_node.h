#pragma once

#include <cmath>

#include "sizing/cpu_claim.h"
#include "sizing/pod_context.h"

namespace na::sizing::rules {

/// Whether its request could follow a share up and down, at some time.
inline bool can_keep_room(const ResourceDraft& draft, const PodContext& context) {
  const model::Settings& settings = context.settings;
  return settings.node_room == model::NodeRoomPolicy::kKeep &&
         (!context.guaranteed || settings.limits == model::LimitPolicy::kFollow) &&
         draft.plan.before().request > 0;
}

/// Whether it could do so now. A rescue, a bound or a fault is for its own rules to answer.
inline bool can_follow_share(const SizeInput& in, Amount allocatable) {
  const estimate::UsageEstimate& estimate = in.estimate;
  return estimate.history > 0s && in.resize == model::ResizeState::kNone &&
         in.spec == in.in_force && !estimate::is_near_limit(estimate.usage, in.in_force.limit) &&
         in.spec.request >= in.policy.min && in.spec.request <= in.policy.max &&
         in.former_min == 0 && estimate.need <= static_cast<double>(allocatable);
}

inline CpuClaim claim_within_ranges(const SizeInput& in, const model::Target& target, Amount most) {
  Amount least = 0;
  for (const model::LimitRange& range : target.limit_ranges) {
    const model::Bounds& bounds = range.container.cpu;
    least = std::max(least, bounds.min);
    if (bounds.ratio_milli > 0 && !in.follow)
      least = std::max(least, model::scale_up(in.spec.limit, 1000, bounds.ratio_milli));
    most = std::min(most, bounds.max);
  }
  return claim_of(in, std::min(least, in.spec.request), most);
}

/// What the claim's containers may have without taking room, since an init container takes as much.
inline Amount covered_by_init(const model::Pod& pod, const PodClaim& claim) {
  if (!std::ranges::contains(pod.containers, model::Role::kInit, &model::Container::role)) return 0;
  std::vector<model::Container> containers = pod.containers;
  Amount of_others = 0;
  for (size_t place = 0; place < containers.size(); ++place) {
    Amount& request = containers[place].spec.cpu.request;
    if (claim.has(place)) request = 0;
    if (containers[place].role != model::Role::kInit) of_others += request;
  }
  return total_of(containers, Resource::kCpu).request - of_others;
}

using ClaimParts = boost::container::small_vector<std::pair<SizeInput*, RequestCurve>, 4>;

/// Divides what the node has given the pod among its containers, by putting them all at one level.
inline void divide_share(const model::NodeShare& share, const PodClaim& pod,
                         const ClaimParts& parts) {
  const auto part_of = [&](Amount total, const RequestCurve& curve) -> Amount {
    // Rounded down, so that the parts fit wherever the whole does.
    constexpr double kFloatError = 0.01;
    if (total == 0) return 0;
    return static_cast<Amount>(curve.at(pod.cpu.curve.level_for(static_cast<double>(total))) +
                               kFloatError);
  };
  for (const auto& [input, curve] : parts) {
    const bool bound = input->spec.request > input->policy.max || input->former_min > 0;
    if (bound || is_held_back(input->resize)) continue;
    input->share = {
        pod.follows_share ? part_of(share.request, curve) : 0,
        part_of(share.new_pod_request, curve),
        !pod.follows_share || !share.planned || share.grows_alone || pod.request < pod.covered,
        share.node_is_short, share.growth_waits};
  }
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
        context.hpa_on(plan) != nullptr || context.obstacle_to(plan))
      continue;
    const CpuClaim own =
        draft.input ? claim_within_ranges(*draft.input, context.target,
                                          std::max(host->beside_daemons.cpu, plan.before().request))
                    : claim_without_samples(plan.before().request);
    pod.cpu += own;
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
  pod.covered = covered_by_init(context.pod, pod);
  CpuClaim& posted = context.claim.emplace(pod).cpu;
  posted.curve.clamp(static_cast<float>(pod.covered), INFINITY);
  posted.floor = std::max(posted.floor, static_cast<float>(pod.covered));

  if (pod.keeps_room && !context.share->alone) divide_share(*context.share, pod, parts);
}

}  // namespace na::sizing::rules
