#pragma once

#include <span>
#include <vector>

#include "model/workload.h"
#include "nodes/claim.h"

namespace na::nodes {

/// One resource of a node, as far as these claims go.
struct SharedRoom {
  double capacity = 0;  ///< What they have, and what is free.
  double free = 0;      ///< Now: a cut frees nothing until the kubelet has made it.
  double kept = 0;      ///< See KeptRoom and KeptMemory.
  bool may_give_back = true;
};

struct Sharing {
  std::vector<model::NodeShare> shares;  ///< One for each claim.
  bool waits_for_cuts = false;  ///< Some growth should be planned again once they are made.
  double level = 0;             ///< See RequestCurve.
};

/// Pure. Keeps the node's requests at the room that is to be kept, or at its pods' needs if those
/// are more, with as few resizes as will do: a pod grows when it is well below the node's level,
/// and is cut only to make room for that, or when the node as a whole has more than it should keep.
Sharing share_room(std::span<const Claim> claims, const SharedRoom& room);

}  // namespace na::nodes
