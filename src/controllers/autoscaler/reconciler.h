#pragma once

#include <mutex>

#include "controllers/autoscaler/reconcile_pass.h"
#include "engine/checkpoint.h"

namespace na::controllers {

/// One autoscaler: what it was last told to do, what it has learned, and its passes. Any thread may
/// call anything. Only a pass with a turn ever waits for another, so a slow API server costs no
/// samples and no checkpoints, and a slow source costs nothing.
class Reconciler {
 public:
  struct Saved {
    std::string bytes;
    std::uint64_t revision = 0;
  };

  struct Restored {
    Instant saved_at;
    std::uint64_t revision = 0;
  };

  explicit Reconciler(Context& context)
      : context_(context), memory_{StatusPublisher(context), context.sharing.new_id()} {}

  /// For the passes from now on. Nothing else does anything before the first call.
  void assign(ReconcileJob job);
  /// The next pass takes its samples from this.
  void deliver(SharedMetrics metrics);
  /// For a pass between ticks, which must see ReplicaSets that are newer than the last.
  void use(std::shared_ptr<cluster::TargetFinder> finder);

  /// One ReconcilePass. `turn` is what the ActuationQueue has granted, if anything.
  FollowUp reconcile(std::optional<nodes::Priority> turn, const std::stop_token& stop);

  /// Whether Prometheus has something due. The wait for it is counted from here.
  bool wants_read();
  /// Call when that says so, from one thread at a time for each `source_key`. Returns
  /// whether it should be called again.
  bool read_prometheus(const std::stop_token& stop);

  /// Nothing if it has learned nothing since the `known` revision.
  std::optional<Saved> save(std::optional<std::uint64_t> known);
  /// Replaces what it has learned with a checkpoint, from its next pass on.
  Result<Restored> restore(std::string_view bytes, std::int64_t format = engine::kCheckpointFormat);

  nodes::WorkloadId id() const { return memory_.id; }
  estimate::WeekOfPeaks peaks(model::Resource resource, Instant now);

  std::shared_ptr<const api::Autoscaler> autoscaler();
  /// Whether it has a use for metrics-server's list.
  bool wants_metrics();

 private:
  forecast::Factory forecasters() const;
  /// Brings the Engine in line with the job's spec. Null if that spec is out of date already.
  std::shared_ptr<Collector> adopt(const ReconcileJob& job);
  /// It changes with each sample and each resize.
  std::uint64_t revision_of(const engine::Engine& engine) const;
  void finish_tick(const ReconcileJob& job);

  Context& context_;

  std::mutex mutex_;  ///< For these. It is taken before the collector's, and held only briefly.
  ReconcileJob job_;
  SharedMetrics metrics_;
  std::shared_ptr<Collector> collector_;
  std::unique_ptr<engine::Checkpoint> restored_;
  std::int64_t generation_ = 0;
  std::uint64_t source_key_ = 0;
  std::uint64_t finished_tick_ = 0;
  Duration clock_jumps_{};
  std::uint32_t resize_passes_ = 0;

  std::mutex pass_mutex_;              ///< For these. It is held for a whole pass, writes included.
  std::weak_ptr<Collector> recalled_;  ///< The one that has been given the stored state.
  PassMemory memory_;
};

}  // namespace na::controllers
