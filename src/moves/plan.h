#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "model/settings.h"
#include "model/stored_state.h"
#include "model/workload.h"

// `strategy: InPlaceOrMove`. A node's plan says which pods should leave it; this says which of them
// may, and when. All of it is pure.
namespace na::moves {

/// Why no pod of a workload may start to move.
enum class Obstacle : std::uint8_t {
  // Room is kept as for InPlace while one of these holds.
  kNoReplacement,
  kSingleReplica,
  kLocalData,
  kProtected,
  kEvictionRefused,  ///< Whoever evicts knows the cause.
  kNoRoom,
  kBudgetSpent,
  // These pass.
  kUnavailable,
  kUnderWay,
};

constexpr bool passes_soon(Obstacle obstacle) {
  return obstacle == Obstacle::kUnavailable || obstacle == Obstacle::kUnderWay;
}
/// In CamelCase, as conditions give it.
std::string_view name_of(Obstacle obstacle);
std::string_view explain(Obstacle obstacle);

struct MoveInput {
  const model::Target& target;
  const model::Settings& settings;
  const model::StoredState& stored;
  bool may_evict = false;  ///< A trial eviction has lately been accepted.
  Instant now;
};

/// Whether an eviction would cost this pod nothing that is not replaced.
bool is_movable(const model::Pod& pod);
bool is_moving(const model::StoredState& stored, const model::Pod& pod);
std::optional<Obstacle> obstacle_to_moves(const MoveInput& input);

struct MovePlan {
  std::optional<model::Moves> stored;
  /// To be evicted once `stored` has been written and there is room for each one's replacement.
  std::vector<std::shared_ptr<const model::Pod>> evict;
  std::optional<Obstacle> obstacle;
  bool timed_out = false;
};

/// Takes a move one step on. It is counted against the budget, and written to the status, before
/// anything is done for it, so a crash can neither exceed the budget nor leave room held for good.
MovePlan plan_moves(const MoveInput& input);

}  // namespace na::moves
