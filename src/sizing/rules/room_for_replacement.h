#pragma once

#include "sizing/pod_context.h"

namespace na::sizing::rules {

/// Notes how much the pod's replacement could be given: by an empty node like its own, or with
/// `nodeRoom: Release` by its own as it is. A daemon's cannot go to another node, so it is held to
/// the latter; and with a surge it starts beside the old one.
inline void room_for_replacement(ResourcePlan& plan, const PodContext& context) {
  const model::Pod& pod = context.pod;
  const model::NodeRoom* host = context.host;
  if (!plan.replacement || host == nullptr || host->node.allocatable[plan.resource] == 0) return;
  const model::Amount granted = plan.container->granted(plan.resource).request;
  // What the pod holds beyond its running containers, for an init container or a pending resize.
  model::Amount spare = held_by(pod, plan.resource).request;
  if (pod.resources) spare -= pod.resources->overhead[plan.resource];
  for (const model::Container& container : pod.containers) {
    if (container.role != model::Role::kInit) spare -= container.granted(plan.resource).request;
  }
  // What a pod-level request has beyond its containers stays beyond them.
  if (pod.resources && pod.resources->pod_level[plan.resource].request > 0 && granted > 0)
    spare = 0;
  const model::Amount inherited =
      pod.daemon && context.target.update.surge > 0 ? 0 : granted + spare;
  model::Amount room = host->free[plan.resource];
  if (!pod.daemon && context.settings.node_room == model::NodeRoomPolicy::kKeep)
    room =
        std::max(room, host->beside_daemons[plan.resource] - held_by(pod, plan.resource).request);
  const model::Amount most = round_down(plan.resource, inherited + room);
  const bool worth_it =
      static_cast<double>(most - granted) >= plan.least_change * static_cast<double>(granted);
  Replacement& replacement = *plan.replacement;
  replacement.fits =
      worth_it || replacement.paced.request <= most ? std::max(most, granted) : granted;
  if (!pod.daemon || replacement.paced.request <= replacement.fits) return;
  replacement.paced = {replacement.fits, Reason::kNodeFull};
  if (context.settings.strategy == model::Strategy::kRollout) plan.hold(Reason::kNodeFull);
}

}  // namespace na::sizing::rules
