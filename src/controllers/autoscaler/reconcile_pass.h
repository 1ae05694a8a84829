#pragma once

#include "controllers/actuation/resizer.h"
#include "controllers/autoscaler/creation_failures.h"
#include "controllers/autoscaler/reconcile_job.h"
#include "controllers/autoscaler/status_publisher.h"
#include "controllers/moves/executor.h"

namespace na::controllers {

/// What a pass has left for the controller to arrange.
struct FollowUp {
  std::optional<nodes::Priority> write;  ///< It wants a turn in the ActuationQueue.
  bool waits_for_cache = false;          ///< That turn would be of no use at once.
  /// A rescue has to be completed while a container in a crash loop runs, which may be for less
  /// than a tick. Or a cut is about to be judged.
  bool look_again_soon = false;
  bool watches_a_move =
      false;  ///< Its room is paid for while it waits, so that is less than a tick too.

  void wants(std::optional<nodes::Priority> priority) {
    if (priority) write = sooner_of(write, *priority);
  }
};

/// What one autoscaler's passes remember, apart from the Engine. They use it one at a time.
struct PassMemory {
  StatusPublisher publisher;
  const nodes::WorkloadId id = 0;
  std::unique_ptr<EvictionTrial> eviction_trial;  ///< Only with InPlaceOrMove.
  CreationFailures creation_failures;
  std::optional<Instant> resized_at;
  FailedWrites failed_writes;
  std::uint64_t tick = 0;  ///< That those are of.
};

/// One pass through the loop for one autoscaler: snapshot, decide, apply, record, publish.
///
/// Without a turn from the ActuationQueue it writes nothing, and says what it would. With one it
/// starts again from the top, so what it writes follows from the cluster as it is then.
class ReconcilePass {
 public:
  ReconcilePass(Context& context, const ReconcileJob& job, PassMemory& memory,
                std::optional<nodes::Priority> turn, Instant now, const std::stop_token& stop)
      : context_(context), job_(job), memory_(memory), turn_(turn), now_(now), stop_(stop) {}

  /// `recall`: the collector's Engine is new, and has yet to be given the stored state.
  /// False if the status could not be read, and so nothing was done.
  bool size(model::Target target, Collector& collector, bool recall);
  /// For an autoscaler that has no target.
  void report(const ConditionState& why_not);

  const FollowUp& follow_up() const { return follow_up_; }
  bool rate_limited() const { return budget_ && budget_->rate_limited(); }
  /// Whether the source has had its say. If not, a tick has not really been through.
  bool had_samples_or_failure() const { return !too_early_; }

 private:
  /// Why the decision will not be carried out in full, and how much of it will.
  struct Restraint {
    engine::Mode mode = engine::Mode::kFull;
    std::optional<ConditionState> why;
  };

  bool read_status();
  std::optional<ConditionState> pause_of(const model::Target& target) const;
  Restraint restraint_on(const model::Target& target,
                         const std::optional<ConditionState>& fault) const;
  bool hand_back_if_leaving(const model::Target& target);
  engine::ClusterState cluster_state(model::Target target, engine::Mode mode);
  ConditionState resize(const engine::Snapshot& snapshot, engine::Decision& decision,
                        engine::Results& results);
  std::optional<ConditionState> roll_out(const engine::Snapshot& snapshot,
                                         engine::Decision& decision);
  MoveExecutor move_executor(const model::Target& target) const;
  bool may_evict(const model::Target& target, engine::Mode mode);
  std::optional<ConditionState> move_pods(const engine::Snapshot& snapshot,
                                          engine::Decision& decision);
  ConditionState raise_floor(const model::Target& target, engine::Decision& decision);
  void publish(Report report, bool holds_a_rollout);
  const WriteBudget* budget();

  Context& context_;
  const ReconcileJob& job_;
  const api::Autoscaler& autoscaler_ = *job_.autoscaler;
  PassMemory& memory_;
  std::optional<nodes::Priority> turn_;
  Instant now_;
  const std::stop_token& stop_;

  StatusPublisher::Known known_;
  std::optional<WriteBudget> budget_;
  FollowUp follow_up_;
  bool too_early_ = false;
};

}  // namespace na::controllers
