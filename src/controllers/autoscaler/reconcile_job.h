#pragma once

#include <expected>
#include <memory>
#include <optional>

#include "base/clock_watch.h"
#include "cluster/target_finder.h"
#include "controllers/autoscaler/collector.h"

namespace na::controllers {

/// Counts a tick as finished once every autoscaler has decided and has had a turn to write, and as
/// overtaken if it is dropped before that. Safe to share between threads.
class TickProgress {
 public:
  TickProgress(Telemetry& telemetry, size_t autoscalers)
      : telemetry_(telemetry), left_(autoscalers) {
    if (autoscalers == 0) telemetry_.count_tick("finished");
  }
  TickProgress(const TickProgress&) = delete;
  TickProgress& operator=(const TickProgress&) = delete;
  ~TickProgress() {
    if (left_ > 0) telemetry_.count_tick("overtaken");
  }

  void finish_one() {
    if (--left_ == 0) telemetry_.count_tick("finished");
  }

 private:
  Telemetry& telemetry_;
  std::atomic<size_t> left_;
};

/// What all autoscalers share in one tick.
struct TickContext {
  std::uint64_t number = 0;  ///< From 1.
  TickProgress progress;
  model::ResizeSupport support;
  /// Why the view of the cluster or the time cannot be trusted. Pods then only grow, in place.
  std::optional<ConditionState> doubt;
  Duration clock_jumps{};  ///< Added up since the controller began.
  size_t autoscalers = 0;
  Instant boot = wall_clock() - uptime();

  /// If so, its samples and its `doubt` belong to another time.
  bool clock_has_jumped() const {
    return std::chrono::abs(wall_clock() - uptime() - boot) >= ClockWatch::kLeastJump;
  }
};

/// One autoscaler's share of a tick. Its pods are read only when its turn comes, so that a tick
/// never holds all of them.
struct ReconcileJob {
  std::shared_ptr<const api::Autoscaler> autoscaler;
  std::shared_ptr<TickContext> tick;
  std::shared_ptr<cluster::TargetFinder> finder;
  /// Why its pods are another autoscaler's to change.
  std::shared_ptr<const ConditionState> conflict;
  std::shared_ptr<const ConditionState> checkpoint;  ///< What is wrong with its checkpoint.
};

/// A job while a tick is being handed out.
struct ResolvedJob {
  ReconcileJob job;
  std::vector<model::WorkloadName> lineage;  ///< Of its target; empty if it has none.
  /// For a selector: its pods, and their owners.
  std::vector<model::WorkloadName> pods;
  std::vector<model::WorkloadName> members;
};

enum class Detail : std::uint8_t { kOutline, kWithPods };

/// The autoscaler's target, or why it may not or cannot have one.
std::expected<model::Target, ConditionState> resolve_target(const api::Autoscaler& autoscaler,
                                                            const Options& options,
                                                            cluster::TargetFinder& finder,
                                                            Detail detail);

/// A paused rollout moves no pods, and must not keep others waiting.
bool rollout_can_move(const model::Target& target, const cluster::Cluster& cluster);

}  // namespace na::controllers
