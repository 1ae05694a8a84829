#pragma once

#include <vector>

#include "model/pod.h"

// Pod-level resources: a pod's own `spec.resources`. The API server wants the containers' requests
// to add up to no more than the pod's request, and each of their limits to be within its limit.
//
// Rules size containers, and the pod's size follows from theirs, here and nowhere else.
namespace na::model {

/// Gives containers the limit, and an only container the request, that they have from their pod for
/// want of their own. Rules then pace and guard those like any other size.
void inherit_pod_level(const Sizes& pod_level, std::vector<Container>& containers);

/// What `spec.resources` must be for `pod` to have these containers; zero where it sets nothing.
/// Its request moves as their requests do, so whatever no container asks for stays. Its limit rises
/// with theirs, and falls only in a pod of one container. Its QoS class never changes.
Sizes pod_level_for(const Pod& pod, const std::vector<Container>& containers);

/// `wanted`, as far as the pod-level size can follow it, or else leaves room for it. The sum of the
/// requests is for the caller to check against `request_ceiling`.
Size within_pod_level(const Pod& pod, const Container& container, Resource resource, Size wanted);

/// The most that the containers may request together.
Amount request_ceiling(const Pod& pod, Resource resource);

/// Whether the room that the pod takes on its node moves with this container's request, both ways.
bool follows_container(const Pod& pod, const Container& container, Resource resource);

/// Changes the pod as a resize to these containers would.
void set_containers(Pod& pod, std::vector<Container> containers);

}  // namespace na::model
