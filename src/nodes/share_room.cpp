#include "nodes/share_room.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

namespace na::nodes {
namespace {

using sizing::RequestCurve;

// What a change must gain, in units of the pod's usual slack, so that a rough series is not chased.
constexpr double kGrowthPerSlack = 0.22;
constexpr double kCutPerSlack = 0.5;
/// A pod grows once it has less than this much of its part of the spare room.
constexpr double kShareOfSpare = 0.8;

/// How far a node's requests may be from what it should keep, as a share of that.
struct Tolerance {
  double above;
  double below;
};
constexpr Tolerance kTolerance{0.01, 0.01};
/// What is kept then changes by the hour, and a mistake can be undone.
constexpr Tolerance kToleranceWithMoves{0.05, 0.03};

class Sharer {
 public:
  Sharer(std::span<const Claim> claims, const SharedRoom& room) : claims_(claims), room_(room) {
    RequestCurve total;
    double kept = room.kept;
    for (const Claim& claim : claims) {
      total += claim.wants.curve;
      if (!claim.keeps_room) kept += claim.wants.curve.at(RequestCurve::kNeed);
      sum_ += claim.request;
    }
    const double wanted = std::max(kept, total.at(RequestCurve::kNeed));
    kept_ = std::min({kept, room.capacity, total.at(RequestCurve::kWeeksPeak)});
    budget_ = std::min(wanted, room.capacity);
    sharing_.level = total.level_for(budget_);
    wanted_level_ = total.level_for(wanted);
    pods_.reserve(claims.size());
    for (const Claim& claim : claims)
      pods_.emplace_back(&claim, std::floor(claim.wants.curve.at(sharing_.level)), claim.request);
  }

  Sharing run() {
    const bool moves =
        std::ranges::any_of(claims_, [](const Claim& claim) { return claim.movable; });
    const auto [above, below] = moves ? kToleranceWithMoves : kTolerance;
    for (Pod& pod : pods_) {
      if (is_needy(pod)) set_to_fair(pod);
    }
    // Those furthest above their fair share first, and so those furthest below it last.
    std::vector<Pod*> order(pods_.size());
    std::ranges::transform(pods_, order.begin(), [](Pod& pod) { return &pod; });
    std::ranges::sort(order, std::greater(),
                      [](const Pod* pod) { return std::pair(pod->excess(), pod); });
    const double most = room_.may_give_back ? budget_ * (1 + above) : room_.capacity;
    for (Pod* pod : order) {
      if (sum_ <= std::min(most, room_.capacity)) break;
      if (is_worth_cutting(*pod)) set_to_fair(*pod);
    }
    cut_whole_steps_for_short_pods(order);
    for (Pod* pod : order | std::views::reverse) {
      if (sum_ >= kept_ * (1 - below)) break;
      if (pod->claim->follows_share && -pod->excess() >= pod->claim->wants.least_step)
        set_to_fair(*pod);
    }
    hand_out(order);
    return std::move(sharing_);
  }

 private:
  struct Pod {
    const Claim* claim = nullptr;
    double fair = 0;  ///< At the node's level.
    double next = 0;

    double excess() const { return next - fair; }
    /// It is to grow, and its usage has stayed above its request.
    bool is_short() const {
      return next > claim->request && claim->wants.sustained > static_cast<float>(claim->request);
    }
  };

  bool is_needy(const Pod& pod) const {
    const sizing::ResourceClaim& wants = pod.claim->wants;
    if (pod.fair <= pod.next) return false;
    if (!pod.claim->follows_share) return true;
    if (pod.fair - pod.next < wants.least_step) return false;
    const double spare = std::max(sharing_.level - RequestCurve::kNeed, 0.0);
    const double enough = wants.curve.at(sharing_.level - (1 - kShareOfSpare) * spare);
    return wants.sustained > pod.next || enough - pod.next > kGrowthPerSlack * wants.slack;
  }

  bool is_worth_cutting(const Pod& pod) const {
    const sizing::ResourceClaim& wants = pod.claim->wants;
    return pod.claim->follows_share && pod.excess() >= wants.least_step &&
           (sum_ > room_.capacity ||
            (!pod.claim->newly_sized && pod.excess() >= kCutPerSlack * wants.slack));
  }

  /// Neighbours that are each less than a step above their share can together hold all that a pod
  /// lacks. As few as will do then give a whole step, but none goes below its forecast.
  void cut_whole_steps_for_short_pods(std::span<Pod* const> order) {
    double room = room_.capacity;
    double lacking = 0;
    double least_of_use = INFINITY;
    for (const Pod& pod : pods_) {
      const double request = pod.claim->request;
      room -= std::min(pod.next, request);
      if (!pod.is_short()) continue;
      const double step = pod.claim->wants.least_step;
      lacking += std::max(std::min<double>(pod.next, pod.claim->wants.sustained) - request, step);
      least_of_use = std::min(least_of_use, step);
    }
    std::vector<std::pair<Pod*, double>> cuts;
    for (Pod* pod : order) {
      if (room >= lacking) break;
      const sizing::ResourceClaim& wants = pod->claim->wants;
      const double step = std::ceil(wants.least_step);
      const double least =
          std::max<double>(wants.curve.at(RequestCurve::kForecast), wants.sustained);
      if (!pod->claim->follows_share || pod->excess() <= 0 || pod->next - step < least) continue;
      cuts.emplace_back(pod, step);
      room += step;
    }
    if (room < least_of_use) return;
    for (const auto& [pod, step] : cuts) set(*pod, pod->next - step);
  }

  void set_to_fair(Pod& pod) { set(pod, pod.fair); }
  void set(Pod& pod, double request) { sum_ += request - std::exchange(pod.next, request); }

  /// Growth that does not fit yet waits for the cuts, so that it takes one resize and not two.
  void hand_out(std::span<Pod* const> order) {
    constexpr double kWorthCallingFor = 1.05;
    double has = 0;
    bool cuts = false;
    for (const Pod& pod : pods_) {
      has += pod.claim->request;
      cuts = cuts || pod.next < pod.claim->request || pod.claim->settling;
    }
    double free = std::min(room_.free, room_.capacity - has);
    sharing_.shares.resize(pods_.size());
    std::vector<Pod*> by_growth(order.begin(), order.end());
    std::ranges::sort(by_growth, std::greater(), [](const Pod* pod) {
      return std::tuple(pod->is_short(), pod->next - pod->claim->request, pod);
    });
    for (Pod* pod : by_growth) {
      const Claim& claim = *pod->claim;
      double change = pod->next - claim.request;
      if (change > 0 && change > free) {
        sharing_.waits_for_cuts = sharing_.waits_for_cuts || cuts;
        change = cuts || free < claim.wants.least_step ? 0 : std::floor(free);
      }
      free -= std::max(change, 0.0);
      model::NodeShare& share = sharing_.shares.at(pod - pods_.data());
      share.planned = true;
      share.node_is_short = sharing_.level < RequestCurve::kNeed;
      if (claim.follows_share && change != 0) share.request = claim.request + std::llround(change);
      const double wanted = claim.wants.curve.at(wanted_level_);
      if (wanted > pod->fair * kWorthCallingFor) share.new_pod_request = std::llround(wanted);
    }
  }

  std::span<const Claim> claims_;
  const SharedRoom& room_;
  std::vector<Pod> pods_;
  double kept_ = 0;
  double budget_ = 0;
  double wanted_level_ = 0;
  double sum_ = 0;  ///< Of `next`.
  Sharing sharing_;
};

}  // namespace

Sharing share_room(std::span<const Claim> claims, const SharedRoom& room) {
  return Sharer(claims, room).run();
}

}  // namespace na::nodes
