#pragma once

#include "engine/engine.h"
#include "nodes/room_planner.h"

namespace na::engine {

/// What these pods ask of their nodes, for the RoomPlanner. `results` has one for each plan, or
/// none if nothing has been applied. They point into the plans.
std::vector<nodes::PostedClaim> claims_of(const Snapshot& snapshot,
                                          std::span<const sizing::PodPlan> plans,
                                          std::span<const ApplyResult> results, Instant now);

}  // namespace na::engine
