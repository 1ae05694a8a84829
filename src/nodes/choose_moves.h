#pragma once

#include <span>
#include <vector>

#include "nodes/claim.h"

namespace na::nodes {

/// Pure. The places in `claims` of the fewest pods that should leave, so that the forecasts of the
/// rest fit `capacity` with some margin. That includes what terminating pods are about to free.
/// Stateless pods go first. One goes at a time for memory.
std::vector<size_t> choose_moves(std::span<const Claim> claims, double capacity,
                                 bool memory_is_coming = false);

}  // namespace na::nodes
