#pragma once

#include <cmath>

#include "model/pod_level.h"
#include "sizing/pod_context.h"
#include "sizing/resource_claim.h"

// What the rules that claim a node's CPU and its memory have in common.

namespace na::sizing {

/// Whether its request could follow a share now. A rescue, a bound or a fault is for its own rules
/// to answer.
inline bool can_follow_share(const SizeInput& in, Amount allocatable) {
  const estimate::UsageEstimate& estimate = in.estimate;
  return estimate.history > 0s && in.resize == model::ResizeState::kNone &&
         in.spec == in.in_force && !estimate::is_near_limit(estimate.usage, in.in_force.limit) &&
         in.spec.request >= in.policy.min && in.spec.request <= in.policy.max &&
         in.former_min == 0 && in.cuts.take_back.request == 0 &&
         estimate.need <= static_cast<double>(allocatable);
}

inline ResourceClaim claim_within_ranges(const SizeInput& in, const model::Target& target,
                                         Amount most) {
  Amount least = 0;
  for (const model::LimitRange& range : target.limit_ranges) {
    const model::Bounds& bounds = range.container[in.resource];
    least = std::max(least, bounds.min);
    if (bounds.ratio_milli > 0 && !in.follow)
      least = std::max(least, model::scale_up(in.spec.limit, 1000, bounds.ratio_milli));
    most = std::min(most, bounds.max);
  }
  return claim_of(in, std::min(least, in.spec.request), most);
}

/// What the claim's containers may have without taking room, since an init container takes as much.
inline Amount covered_by_init(const model::Pod& pod, const PodClaim& claim, Resource resource) {
  if (!std::ranges::contains(pod.containers, model::Role::kInit, &model::Container::role)) return 0;
  std::vector<model::Container> containers = pod.containers;
  Amount of_others = 0;
  for (size_t place = 0; place < containers.size(); ++place) {
    Amount& request = containers[place].spec[resource].request;
    if (claim.has(place)) request = 0;
    if (containers[place].role != model::Role::kInit) of_others += request;
  }
  return total_of(containers, resource).request - of_others;
}

/// Completes a pod's claim, and leaves it in `context` for its node.
inline void post_claim(PodClaim& pod, Resource resource, PodContext& context) {
  pod.covered = covered_by_init(context.pod, pod, resource);
  const auto covered = static_cast<float>(in_granules(resource, pod.covered));
  ResourceClaim& posted = context.claims[resource].emplace(pod).wants;
  posted.curve.clamp(covered, INFINITY);
  posted.floor = std::max(posted.floor, covered);
}

using ClaimParts = boost::container::small_vector<std::pair<SizeInput*, RequestCurve>, 4>;

/// Divides what the node has given the pod among its containers, by putting them all at one level.
inline void divide_share(const model::NodeShare& share, const PodClaim& pod,
                         const ClaimParts& parts) {
  for (const auto& [input, curve] : parts) {
    const auto part_of = [&](Amount total) -> Amount {
      // Rounded down, so that the parts fit wherever the whole does.
      constexpr double kFloatError = 0.01;
      if (total == 0) return 0;
      const double level =
          pod.wants.curve.level_for(static_cast<double>(in_granules(input->resource, total)));
      return static_cast<Amount>(curve.at(level) + kFloatError) * granule(input->resource);
    };
    const bool bound = input->spec.request > input->policy.max || input->former_min > 0;
    if (bound || is_held_back(input->resize)) continue;
    input->share = {
        pod.follows_share ? part_of(share.request) : 0, part_of(share.new_pod_request),
        !pod.follows_share || !share.planned || share.grows_alone || pod.request < pod.covered,
        share.node_is_short, share.growth_waits};
  }
}

}  // namespace na::sizing
