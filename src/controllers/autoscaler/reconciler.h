#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>

#include "api/crd/autoscaler.h"
#include "controllers/actuation/resizer.h"
#include "controllers/autoscaler/collector.h"
#include "controllers/autoscaler/creation_failures.h"
#include "controllers/autoscaler/reconcile_job.h"
#include "controllers/autoscaler/status_publisher.h"
#include "controllers/context.h"
#include "engine/checkpoint.h"

namespace na::controllers {

enum class Progress : std::uint8_t {
  kDone,
  kPostponed,  ///< There was no WriteBudget for a cut, a status or an Event.
  kWatching,   ///< For a container that may run for less than a tick.
};

/// One autoscaler's loop and all that it remembers. Any thread may call it; one that finds it busy
/// for long comes away with nothing done.
class Reconciler {
 public:
  struct Saved {
    std::string bytes;
    std::uint32_t revision = 0;
  };

  explicit Reconciler(Context& context)
      : context_(context), resizer_(context), publisher_(context) {}

  Progress tick(const ReconcileJob& job, const std::stop_token& stop);

  /// Decides again on the last tick's samples and the pods as they are now, unless that tick was
  /// done.
  Progress catch_up(const std::stop_token& stop);

  /// Nothing if it has learned nothing since the `known` revision.
  std::optional<Saved> save(std::optional<std::uint32_t> known);

  /// Replaces what it has learned with a checkpoint, from its next turn on, and returns when that
  /// was made. It never waits.
  Result<Instant> restore(std::string_view bytes, std::int64_t format = engine::kCheckpointFormat);

  /// Whether its Prometheus is failing, so that its next tick should have metrics-server's list.
  bool lacks_prometheus() const { return lacks_prometheus_; }

 private:
  struct Unfinished {
    ReconcileJob job;
    Collector::Outcome collected;
  };

  /// One pass through the loop.
  struct Turn {
    const ReconcileJob& job;
    const api::Autoscaler& autoscaler;
    const model::Target& target;
    const StatusPublisher::Known& known;
    Instant now;
    const std::stop_token& stop;
  };

  Progress take_turn(const ReconcileJob& job, std::optional<Collector::Outcome> collected,
                     const std::stop_token& stop);
  void take_up_restored();
  forecast::Factory forecasters() const;
  void adopt(const Turn& turn);
  Collector::Outcome collect(const Turn& turn);
  Report run_loop(const Turn& turn, const Collector::Outcome& collected);
  std::optional<ConditionState> pause_of(const model::Target& target) const;
  std::optional<ConditionState> reason_to_advise(const ReconcileJob& job) const;
  bool hand_back_if_leaving(const Turn& turn);
  ConditionState act(const Turn& turn, sizing::Plan& plan, model::StoredState& stored);
  ConditionState resize(const Turn& turn, sizing::Plan& plan);
  std::string shrink_unschedulable(const Turn& turn);
  ConditionState judge_forecast() const;
  api::Status figures(const api::ValidSpec& spec, const sizing::Plan& plan) const;

  Context& context_;
  std::atomic<std::shared_ptr<engine::Checkpoint>> restored_;
  std::timed_mutex busy_;
  std::int64_t generation_ = 0;
  std::uint64_t source_key_ = 0;
  std::uint32_t revision_ = 0;  ///< Grows with each sample and resize.
  bool cuts_wait_ = false;
  std::atomic<bool> lacks_prometheus_ = false;
  Instant shrink_again_at_;
  CreationFailures creation_failures_;
  std::optional<Duration> clock_jumps_;
  std::optional<Collector> collector_;
  std::optional<engine::Sizer> sizer_;
  std::optional<Instant> resized_at_;
  std::unique_ptr<Unfinished> unfinished_;
  Resizer resizer_;
  StatusPublisher publisher_;
};

}  // namespace na::controllers
