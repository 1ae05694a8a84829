#include "rollout/planner.h"

#include <algorithm>
#include <utility>

#include "rollout/preconditions.h"

namespace na::rollout {
namespace {

using model::NewPodSize;
using model::NewPodSizes;
using model::Resource;
using model::Rollout;
using Phase = Rollout::Phase;

/// Published sizes are rewritten only for more than this, to spare etcd.
constexpr double kDrift = 0.02;
/// A rollout starts with the sizes already published unless the need has moved by more than this.
constexpr double kDriftBeforeStart = 0.05;
/// A container that still dies after this many raises may die at any size.
constexpr std::int64_t kMostQuickRetries = 4;
constexpr Duration kFirstRetry = 1h;
constexpr Duration kLatestRetry = kDay;
constexpr Duration kWithdrawnFor = 1h;

/// The stored state so far, without what it says about parts of the template that have been edited
/// since.
model::StoredState carried_over(const model::StoredState& previous, const model::Target& target,
                                const sizing::EventHistory& events) {
  model::StoredState stored =
      previous.workload == target.key() ? previous : model::StoredState{target.key()};
  const auto edited = [&](const NewPodSize& size) {
    const model::Baseline* before = find_baseline(stored.baselines, size.container, size.resource);
    const model::Baseline* now = find_baseline(events.baselines(), size.container, size.resource);
    return before != nullptr && (now == nullptr || *now != *before);
  };
  std::erase_if(stored.new_pods, edited);
  if (stored.rollout && stored.rollout->workload_uid != target.uid) stored.rollout.reset();
  if (stored.rollout) {
    std::erase_if(stored.rollout->sizes, edited);
    std::erase_if(stored.rollout->last_good, edited);
  }
  stored.baselines = events.baselines();
  stored.oom_floors = events.oom_floors();
  stored.binding_mins = events.binding_mins();
  stored.owner_revert = events.owner_revert();
  stored.cut_floors = events.cuts.floors();
  stored.proven_requests = events.cuts.proven();
  return stored;
}

class RolloutPlanner {
 public:
  RolloutPlanner(const model::Target& target, const sizing::Plan& plan,
                 const model::Settings& settings, const sizing::EventHistory& events,
                 const RolloutInput& input, Instant now)
      : target_(target),
        plan_(plan),
        settings_(settings),
        now_(align_down(now, 1s)),
        rollout_plan_{carried_over(input.previous, target, events)},
        published_(input.published && input.previous.new_pods == stored_.new_pods) {
    if (stored_.withdrawal && now_ >= stored_.withdrawal->until) stored_.withdrawal.reset();
    if (!stored_.withdrawal && !input.creation_failure.empty())
      stored_.withdrawal = {input.creation_failure, now_ + kWithdrawnFor};
  }

  RolloutPlan run() {
    if (!rolls_out(settings_.strategy)) stored_.rollout.reset();
    if (!stored_.next_stamp.empty() && stored_.next_stamp == update_.restart_stamp) {
      rollout_plan_.starting =
          new_rollout(update_.generation);  // We crashed before we could say so.
      rollout_plan_.note_restart();
    }
    if (stored_.rolling()) {
      stored_.rollout->phase == Phase::kRolling ? supervise(*stored_.rollout)
                                                : revert(*stored_.rollout);
    } else {
      consider();
    }
    if (stored_.owner_revert) stored_.new_pods.clear();
    if (stored_.withdrawal) {
      stored_.new_pods.clear();
      rollout_plan_.state = model::Reason::kNewPodsRefused;
      rollout_plan_.cause = stored_.withdrawal->message;
    }
    return std::move(rollout_plan_);
  }

 private:
  void consider() {
    if (stored_.withdrawal) {
      stored_.next_stamp.clear();
      return;
    }
    const auto size = [&](new_pods::Watched watched) {
      return new_pods::size_new_pods(target_, plan_, settings_, stored_, watched, now_);
    };
    new_pods::NewPods fresh =
        size(rolls_out(settings_.strategy) ? new_pods::Watched::kYes : new_pods::Watched::kNo);
    const std::string stamp = std::exchange(stored_.next_stamp, "");
    if (backing_off(fresh.sizes)) {
      stored_.new_pods = only_of(stored_.rollout->last_good, fresh.sizes);
      rollout_plan_.state = model::Reason::kRolloutStalled;
      return;
    }
    const auto call_for = [&](const NewPodSizes& sizes) {
      return cause_for_rollout(target_, plan_, sizes, stored_.rollout, now_);
    };
    const std::optional<RolloutCause> cause = call_for(fresh.sizes);
    if (cause) {
      rollout_plan_.cause = cause->cause;
      rollout_plan_.state =
          rollout_blocker(target_, *cause).value_or(model::Reason::kRolloutPending);
    }
    const bool pending = rollout_plan_.state == model::Reason::kRolloutPending;
    if (!pending && rolls_out(settings_.strategy)) fresh = size(new_pods::Watched::kNo);
    const bool steady = new_pods::alike(stored_.new_pods, fresh.sizes,
                                        pending && !stamp.empty() ? kDriftBeforeStart : kDrift) &&
                        (!pending || call_for(stored_.new_pods));
    if (!steady) stored_.new_pods = fresh.sizes;
    rollout_plan_.bound = fresh.bound;
    if (!pending) return;

    stored_.next_stamp = stamp.empty() ? unused_stamp() : stamp;
    if (stamp.empty() || !steady || !published_) return;
    rollout_plan_.move = RolloutPlan::Move::kRestart;
    rollout_plan_.starting = new_rollout(update_.generation + 1);
  }

  void supervise(Rollout& rollout) {
    rollout_plan_.state = update_.paused ? model::Reason::kPaused : model::Reason::kRollingOut;
    note_progress(rollout);
    const bool overdue = now_ - rollout.progressed_at > deadline();
    // Pods that were down before it began, as on a broken node, are not its fault.
    const std::int64_t enough = std::max<std::int64_t>(update_.wanted - rollout.down_at_start, 1);
    const bool went_as_far_as_it_could =
        overdue && rollout.ready_pods >= enough && update_.available >= enough;
    const bool complete =
        update_.generation >= rollout.generation && update_.settled() && update_.healthy();
    if (complete || went_as_far_as_it_could) {
      rollout.phase = Phase::kDone;
      rollout.failures = 0;
      rollout.last_good.clear();
      rollout_plan_.state.reset();
    } else if (overdue || new_pod_is_dying(rollout) || stored_.withdrawal) {
      rollout.phase = Phase::kReverting;
      rollout.progressed_at = now_;
      ++rollout.failures;
      stored_.new_pods = rollout.last_good;
      rollout_plan_.state = model::Reason::kRolloutStalled;
    }
  }

  /// If a release overtakes the rollout, the count stops rising, but ever newer pods get ready.
  void note_progress(Rollout& rollout) const {
    std::int64_t ready = 0;
    Instant newest = rollout.newest_ready_at;
    for (const auto& pod : target_.pods) {
      if (!pod->ready ||
          (pod->restart_stamp != rollout.stamp && pod->created_at <= rollout.started_at))
        continue;
      ++ready;
      newest = std::max(newest, pod->created_at);
    }
    // A pause must not count as a stall, yet nor should it cost a write at every tick.
    const bool resting = update_.paused && now_ - rollout.progressed_at >= deadline() / 2;
    if (ready <= rollout.ready_pods && newest == rollout.newest_ready_at && !resting) return;
    rollout.ready_pods = std::max(rollout.ready_pods, ready);
    rollout.newest_ready_at = newest;
    rollout.progressed_at = now_;
  }

  void revert(Rollout& rollout) {
    rollout_plan_.state = model::Reason::kRolloutStalled;
    if (!published_ || update_.generation < rollout.generation) return;
    if (update_.restart_stamp == rollout.stamp) {
      rollout_plan_.move = RolloutPlan::Move::kRestore;
      return;
    }
    if (!update_.observed()) return;
    for (const auto& pod : target_.pods) {
      const bool stuck = target_.kind.traits().waits_for_unready_pods &&
                         pod->restart_stamp == rollout.stamp && !pod->ready && !pod->deleting;
      if (stuck) rollout_plan_.stuck.push_back(pod);
    }
    if (!rollout_plan_.stuck.empty() ||
        (!update_.settled() && now_ - rollout.progressed_at <= deadline()))
      return;
    rollout.phase = Phase::kReverted;
    rollout.retry_at =
        now_ + std::min(kFirstRetry * (1 << std::clamp<std::int64_t>(rollout.failures - 1, 0, 10)),
                        kLatestRetry);
  }

  /// Where nothing is resized in place, waiting out the deadline would help no one.
  bool new_pod_is_dying(const Rollout& rollout) const {
    return settings_.strategy == model::Strategy::kRollout &&
           std::ranges::any_of(target_.pods, [&](const auto& pod) {
             return pod->restart_stamp == rollout.stamp && !pod->ready &&
                    std::ranges::any_of(pod->containers,
                                        [](const auto& c) { return c.oom_killed_at.has_value(); });
           });
  }

  /// An OOM kill tells what was wrong, so a try with more memory need not wait.
  bool backing_off(const NewPodSizes& sizes) const {
    const std::optional<Rollout>& last = stored_.rollout;
    if (!last || !last->retry_at || now_ >= *last->retry_at) return false;
    return last->failures > kMostQuickRetries ||
           std::ranges::none_of(stored_.oom_floors, [&](const model::OomFloor& floor) {
             const NewPodSize* tried =
                 find_size(last->sizes, floor.container, Resource::kMemory, "");
             const NewPodSize* next = find_size(sizes, floor.container, Resource::kMemory, "");
             return floor.killed_at >= last->started_at && tried != nullptr && next != nullptr &&
                    floor.amount > tried->size.limit && next->size.request > tried->size.request;
           });
  }

  /// A resource that is no longer ours to size drops out.
  static NewPodSizes only_of(NewPodSizes sizes, const NewPodSizes& ours) {
    std::erase_if(sizes, [&](const NewPodSize& size) {
      return find_size(ours, size.container, size.resource, "") == nullptr;
    });
    return sizes;
  }

  Rollout new_rollout(std::int64_t generation) const {
    const std::string& stamp = stored_.next_stamp;
    std::string previous = update_.restart_stamp;
    for (const auto& pod : target_.pods) {
      if (previous == stamp) previous = pod->restart_stamp;
    }
    return {.stamp = stamp,
            .previous_stamp = previous == stamp ? "" : previous,
            .generation = generation,
            .started_at = now_,
            .progressed_at = now_,
            .sizes = stored_.new_pods,
            .last_good = new_pods::as_running(stored_.new_pods, target_, stamp),
            .failures = stored_.rollout ? stored_.rollout->failures : 0,
            .workload_uid = target_.uid,
            .down_at_start = std::max<std::int64_t>(update_.wanted - update_.available, 0)};
  }

  /// A stamp that the template has had would bring its old ReplicaSet back, or change nothing.
  std::string unused_stamp() const {
    Instant at = now_;
    const auto used = [&](const std::string& stamp) {
      return stamp == update_.restart_stamp || (stored_.rollout && stamp == stored_.rollout->stamp);
    };
    while (used(format_rfc3339(at))) at += 1s;
    return format_rfc3339(at);
  }

  Duration deadline() const {
    return update_.deadline.value_or(settings_.rollout_timeout + update_.min_ready);
  }

  const model::Target& target_;
  const model::Update& update_ = target_.update;
  const sizing::Plan& plan_;
  const model::Settings& settings_;
  Instant now_;
  RolloutPlan rollout_plan_;
  model::StoredState& stored_ = rollout_plan_.stored;
  bool published_;
};

}  // namespace

void RolloutPlan::note_restart() {
  stored.rollout = std::exchange(starting, std::nullopt);
  stored.next_stamp.clear();
  state = model::Reason::kRollingOut;
}

RolloutPlan plan_rollout(const model::Target& target, const sizing::Plan& plan,
                         const model::Settings& settings, const sizing::EventHistory& events,
                         const RolloutInput& input, Instant now) {
  return RolloutPlanner(target, plan, settings, events, input, now).run();
}

}  // namespace na::rollout
