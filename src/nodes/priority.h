#pragma once

#include <algorithm>
#include <array>

#include "sizing/pod_plan.h"

namespace na::nodes {

/// How soon a write should be made, when there are more than the rate limit allows.
enum class Priority : std::uint8_t {
  kRescue,     ///< The container is being killed or throttled.
  kMakesRoom,  ///< A cut, on a node or in a quota where growth is waiting for room.
  kGrowth,     ///< Also what a rollout waits for, and state that a crash must not lose.
  kRoutine,    ///< Other cuts, statuses and Events.
};

inline constexpr std::array kWriteOrder{Priority::kRescue, Priority::kMakesRoom, Priority::kGrowth,
                                        Priority::kRoutine};

/// Its place in `kWriteOrder`.
constexpr size_t rank_of(Priority priority) {
  return std::ranges::find(kWriteOrder, priority) - kWriteOrder.begin();
}

/// The one that goes first. `a` may be unset, for collecting the most urgent of several.
constexpr Priority sooner_of(std::optional<Priority> a, Priority b) {
  return a && rank_of(*a) < rank_of(b) ? *a : b;
}

/// For one change by itself. Only the RoomLedger knows whether a cut makes room.
inline Priority priority_of(const sizing::ResourcePlan& change) {
  if (!change.grows()) return Priority::kRoutine;
  return is_rescue(change.decision.recommended.reason) ? Priority::kRescue : Priority::kGrowth;
}

}  // namespace na::nodes
