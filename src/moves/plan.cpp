#include "moves/plan.h"

#include <algorithm>
#include <ranges>

namespace na::moves {
namespace {

using model::Mobility;
using model::Pod;

/// As a rolling update's default `maxUnavailable`.
constexpr std::int64_t kPartMovedAtOnce = 4;
constexpr Duration kRetryAfter = 1h;

std::int64_t ready_pods(const model::Target& target) {
  return std::ranges::count_if(target.pods, [](const auto& pod) { return pod->ready; });
}

std::int64_t left_today(const MoveInput& in) {
  const std::optional<model::Moves>& moves = in.stored.moves;
  const auto budget = static_cast<std::int64_t>(in.settings.moves_per_day *
                                                static_cast<double>(in.target.update.wanted));
  return budget - (moves && moves->day >= align_down(in.now, kDay) ? moves->count : 0);
}

/// How many of the move's pods have not been evicted, or deleted by someone else.
std::int64_t still_there(const MoveInput& in) {
  return std::ranges::count_if(in.target.pods, [&](const auto& pod) {
    return !pod->deleting && !pod->finished && is_moving(in.stored, *pod);
  });
}

/// Room is held until the replacements exist. A StatefulSet makes them only once the old have gone.
bool awaits_replacements(const model::Target& target) {
  return std::ranges::count_if(target.pods, [](const auto& pod) {
           return !pod->deleting && !pod->finished;
         }) < target.update.wanted;
}

bool is_under_way(const MoveInput& in) {
  return in.stored.moving() && (still_there(in) > 0 || awaits_replacements(in.target));
}

/// Those that their nodes' plans name, and that may be evicted now. One pod at least stays ready.
std::vector<std::shared_ptr<const Pod>> named_pods(const model::Target& target,
                                                   const auto& wanted) {
  std::vector<std::shared_ptr<const Pod>> pods;
  for (const auto& [pod, share] : std::views::zip(target.pods, target.node_shares)) {
    if (share.move && pod->ready && is_movable(*pod) && wanted(*pod)) pods.push_back(pod);
  }
  pods.resize(std::clamp<std::int64_t>(ready_pods(target) - 1, 0, std::ssize(pods)));
  return pods;
}

/// Returns whether it goes on.
bool continue_move(const MoveInput& in, MovePlan& plan) {
  model::Moves& moves = *plan.stored;
  const auto is_ours = [&](const Pod& pod) { return is_moving(in.stored, pod); };
  const bool allowed = in.settings.strategy == model::Strategy::kInPlaceOrMove;
  // A new leader has yet to plan the nodes, and to try an eviction.
  const bool unplanned = std::ranges::any_of(
      std::views::zip(in.target.pods, in.target.node_shares), [&](const auto& one) {
        return std::get<0>(one)->ready && is_ours(*std::get<0>(one)) && !std::get<1>(one).planned;
      });
  const std::int64_t left = still_there(in);
  const bool overdue = in.now - moves.started_at >= in.settings.move_timeout;
  if (allowed && !overdue) {
    const std::int64_t evicted = std::ssize(moves.pods) - left;
    // Much may have happened while it waited for room.
    const model::Update& update = in.target.update;
    const bool steady = !in.stored.withdrawal && update.updated >= update.existing &&
                        ready_pods(in.target) >= update.wanted - evicted;
    if (in.may_evict && steady) plan.evict = named_pods(in.target, is_ours);
    if (!plan.evict.empty() || unplanned || (evicted > 0 && awaits_replacements(in.target)))
      return true;
  }
  plan.timed_out = allowed && overdue && left > 0;
  if (plan.timed_out) moves.retry_at = align_down(in.now, 1s) + kRetryAfter;
  moves.count = std::max<std::int64_t>(moves.count - left, 0);
  moves.pods.clear();
  return false;
}

void start_move(const MoveInput& in, MovePlan& plan) {
  plan.evict = named_pods(in.target, [](const Pod& /*pod*/) { return true; });
  const std::int64_t at_once =
      std::max<std::int64_t>(in.target.update.wanted / kPartMovedAtOnce, 1);
  plan.evict.resize(std::min({std::ssize(plan.evict), at_once, left_today(in)}));
  if (plan.evict.empty()) return;
  const Instant today = align_down(in.now, kDay);
  model::Moves& moves = plan.stored ? *plan.stored : plan.stored.emplace();
  if (moves.day < today) moves = {.day = today};
  moves.count += std::ssize(plan.evict);
  moves.started_at = align_down(in.now, 1s);
  moves.retry_at.reset();
  for (const auto& pod : plan.evict) moves.pods.emplace_back(pod->name, pod->uid);
}

}  // namespace

bool is_movable(const Pod& pod) {
  return pod.mobility == Mobility::kStateless || pod.mobility == Mobility::kHasVolumes;
}

bool is_moving(const model::StoredState& stored, const Pod& pod) {
  return stored.moves && std::ranges::contains(stored.moves->pods, pod.uid, &model::MovingPod::uid);
}

std::optional<Obstacle> obstacle_to_moves(const MoveInput& in) {
  const model::Target& target = in.target;
  const model::KindTraits& kind = target.kind.traits();
  if (!kind.has_template || kind.one_per_node || kind.runs_to_completion)
    return Obstacle::kNoReplacement;
  if (target.update.wanted < 2) return Obstacle::kSingleReplica;
  if (!target.pods.empty() &&
      std::ranges::none_of(target.pods, [](const auto& pod) { return is_movable(*pod); })) {
    return target.pods.front()->mobility == Mobility::kLocalData ? Obstacle::kLocalData
                                                                 : Obstacle::kProtected;
  }
  if (!in.may_evict || in.stored.withdrawal) return Obstacle::kEvictionRefused;
  if (is_under_way(in)) return Obstacle::kUnderWay;
  if (in.stored.moves && in.stored.moves->retry_at > in.now) return Obstacle::kNoRoom;
  if (left_today(in) <= 0) return Obstacle::kBudgetSpent;
  if (!target.update.settled() || ready_pods(target) < target.update.wanted)
    return Obstacle::kUnavailable;
  return std::nullopt;
}

MovePlan plan_moves(const MoveInput& input) {
  MovePlan plan{input.stored.moves};
  const bool goes_on = input.stored.moving() && continue_move(input, plan);
  if (input.settings.strategy != model::Strategy::kInPlaceOrMove) return plan;
  if (goes_on) {
    plan.obstacle = Obstacle::kUnderWay;
    return plan;
  }
  const model::StoredState ended{.withdrawal = input.stored.withdrawal, .moves = plan.stored};
  const MoveInput after{input.target, input.settings, ended, input.may_evict, input.now};
  plan.obstacle = obstacle_to_moves(after);
  if (!plan.obstacle) start_move(after, plan);
  if (!plan.evict.empty()) plan.obstacle = Obstacle::kUnderWay;
  return plan;
}

}  // namespace na::moves
