#include "nodes/choose_moves.h"

#include <algorithm>

namespace na::nodes {
namespace {

// Pods leave once forecasts do not fit, and until half of every margin does.
constexpr double kMoveBelow = sizing::RequestCurve::kForecast;
constexpr double kMoveUntil = kMoveBelow + 0.5;

bool may_move(const Claim& claim) { return claim.may_move_now || claim.moving; }

/// Where no moves could end the shortage, a pod goes only if that makes a difference.
double least_worth_moving(std::span<const Claim> claims, double excess) {
  double movable = 0;
  for (const Claim& claim : claims)
    movable += may_move(claim) ? claim.wants.curve.at(kMoveUntil) : 0;
  return movable < excess ? excess / 10 : 0;
}

}  // namespace

std::vector<size_t> choose_moves(std::span<const Claim> claims, double capacity,
                                 bool memory_is_coming) {
  if (std::ranges::none_of(claims, may_move)) return {};
  sizing::RequestCurve total;
  for (const Claim& claim : claims) total += claim.wants.curve;
  // A move that has begun goes on unless the node has recovered, or it would start and stop.
  const bool begun = std::ranges::any_of(claims, [](const Claim& claim) { return claim.moving; });
  double excess = begun || total.at(kMoveBelow) > capacity ? total.at(kMoveUntil) - capacity : 0;

  std::vector<size_t> chosen;
  const auto size_of = [&](size_t i) { return claims[i].wants.curve.at(kMoveUntil); };
  const auto choose_first = [&](const auto& eligible, const auto& rank) {
    std::optional<size_t> best;
    for (size_t i = 0; i < claims.size(); ++i) {
      if (!may_move(claims[i]) || std::ranges::contains(chosen, i) || !eligible(claims[i]))
        continue;
      const auto key = [&](size_t one) {
        return std::tuple(!claims[one].moving, claims[one].stateful, rank(one));
      };
      if (!best || key(i) < key(*best)) best = i;
    }
    if (!best) return false;
    chosen.push_back(*best);
    excess -= size_of(*best);
    return true;
  };
  choose_first(
      [&](const Claim& claim) { return claim.lacks_memory && (claim.moving || !memory_is_coming); },
      size_of);
  // The smallest that is enough, or else the largest.
  const auto fit = [&](size_t i) {
    return std::pair(size_of(i) < excess, std::abs(size_of(i) - excess));
  };
  const double least = least_worth_moving(claims, excess);
  const auto frees_cpu = [&](const Claim& claim) {
    return claim.request > 0 && claim.wants.curve.at(kMoveUntil) >= least;
  };
  for (bool found = true; found && excess > 0;) found = choose_first(frees_cpu, fit);
  return chosen;
}

}  // namespace na::nodes
