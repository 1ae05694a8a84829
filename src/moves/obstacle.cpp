#include <utility>

#include "moves/plan.h"

namespace na::moves {
namespace {

std::pair<std::string_view, std::string_view> describe(Obstacle obstacle) {
  using enum Obstacle;
  switch (obstacle) {
    case kNoReplacement:
      return {"NoReplacement", "nothing would start an evicted pod again on another node"};
    case kSingleReplica: return {"SingleReplica", "a workload's only pod is never evicted"};
    case kLocalData:
      return {"LocalData",
              "its pods have data on their nodes, in an emptyDir, hostPath or ephemeral volume"};
    case kProtected:
      return {"Protected",
              "its pods are marked not to be disrupted or evicted, or are critical to the cluster"};
    case kEvictionRefused:
      return {"EvictionRefused", "a pod could not be evicted and replaced now"};
    case kNoRoom: return {"NoRoom", "no room came for the last move, so none is tried for an hour"};
    case kBudgetSpent: return {"BudgetSpent", "resize.maxMovesPerDay allows no more today"};
    case kUnavailable:
      return {"Unavailable", "a move waits until every pod is ready and up to date"};
    case kUnderWay: return {"Moving", "a move is under way"};
  }
  return {};
}

}  // namespace

std::string_view name_of(Obstacle obstacle) { return describe(obstacle).first; }
std::string_view explain(Obstacle obstacle) { return describe(obstacle).second; }

}  // namespace na::moves
