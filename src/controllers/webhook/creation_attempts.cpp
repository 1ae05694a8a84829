#include "controllers/webhook/creation_attempts.h"

#include "cluster/pod_store.h"

namespace na::controllers {
namespace {

/// Longer than a watch lags, and short because a controller doubles its wait with each failure.
constexpr Duration kPodAppearsWithin = 4s;
/// Long enough for the leader to withdraw the sizes from every replica.
constexpr Duration kBlamedFor = 1min;

}  // namespace

bool CreationAttempts::may_size(const std::string& owner_uid, Duration last_pod_at, Duration now) {
  const auto outdated = [&](const State& state) {
    return now - state.since > cluster::PodStore::kRemembersFor;
  };
  const std::scoped_lock lock(mutex_);
  if (owners_.size() >= sweep_at_) {
    std::erase_if(owners_, [&](const auto& entry) { return outdated(entry.second); });
    sweep_at_ = 2 * owners_.size() + 64;
  }

  State& state = owners_.try_emplace(owner_uid, now).first->second;
  if (outdated(state)) {
    state = {now};
  } else if (last_pod_at >= state.since) {
    if (!state.sized && state.blamed_until == 0s) state.blamed_until = last_pod_at + kBlamedFor;
    state = now < state.blamed_until ? State{now, false, state.blamed_until} : State{now};
  } else if (now - state.since >= kPodAppearsWithin) {
    state = {now, !state.sized};
  }
  return state.sized;
}

}  // namespace na::controllers
