#pragma once

#include "sizing/pod_context.h"

namespace na::sizing::rules {

/// Taking a whole node, on the way to a `min` that is beyond it, would only starve its other pods.
/// So such a `min` is set aside before anything is sized.
inline void minimum_fits_node(std::span<ResourceDraft> drafts, PodContext& context) {
  for (ResourceDraft& draft : drafts) {
    if (!draft.input || draft.input->policy.min <= draft.input->in_force.request) continue;
    const Resource resource = draft.plan.resource;
    const model::NodeRoom* node = context.host;
    const Amount own_node = node != nullptr ? node->node.allocatable[resource] : 0;
    const Amount total =
        total_at_min(context.pod, context.first_container, resource, context.settings);
    if (own_node == 0 || total <= own_node) continue;
    draft.input->policy.min = draft.input->in_force.request;
    draft.min_set_aside = total > std::max(own_node, context.target.largest_node[resource])
                              ? Reason::kMinimumTooLarge
                              : Reason::kNodeTooSmall;
  }
}

}  // namespace na::sizing::rules
