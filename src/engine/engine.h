#pragma once

#include "engine/decision.h"

namespace na::engine {

/// What became of one pod's resize.
enum class ApplyResult : std::uint8_t {
  kApplied,    ///< Also for a plan that changes nothing.
  kPostponed,  ///< It was not tried.
  kRefused,
  kUnknown,  ///< No answer came, so a cut in it counts as made.
};

/// What became of a decision.
struct Results {
  std::vector<ApplyResult> resizes;  ///< One for each of its resizes, if its mode applies them.
  bool shrank_unschedulable = false;
};

/// All that is remembered of one workload. The operator, the simulator and through that every
/// backtest drive it by the same calls, in this order:
///
///     engine.observe(frame, &target);     // Any number of times.
///     snapshot = engine.snapshot(cluster, health, now);
///     decision = decide(snapshot, now);
///     ...                                 // Apply it, or some of it.
///     engine.record(decision, results, now);
///
/// It reads no clock and does no I/O. It is not safe to share between threads, but deciding and
/// applying do not touch it, so frames may be observed meanwhile.
class Engine {
 public:
  explicit Engine(const model::Settings& settings,
                  forecast::Factory forecasters = forecast::without_model)
      : usage_(settings, std::move(forecasters)) {}
  /// From a checkpoint.
  Engine(estimate::WorkloadUsage usage, sizing::EventHistory events)
      : usage_(std::move(usage)), events_(std::move(events)) {}

  /// `present` gives the sizes in force when the frame was taken; null for a frame from the past.
  void observe(const history::Frame& frame, const model::Target* present) {
    usage_.observe(frame, present);
  }

  /// Notes the kills, edits and stuck resizes that `cluster` shows, and gathers what a decision
  /// needs. Nothing counts twice if it is called again.
  Snapshot snapshot(ClusterState cluster, const estimate::SourceHealth& health, Instant now);

  /// Call for every decision, even one that is only advice: calibration must know whether requests
  /// follow it. `decision.resizes` has the refusals that applying it met.
  void record(const Decision& decision, const Results& results, Instant now);

  /// History is kept. What was refused gets a fresh try.
  void reconfigure(const model::Settings& settings);
  /// Takes over from an earlier leader, whose stored state is newer than any checkpoint.
  void recall(const model::StoredState& stored) { events_.recall(stored); }
  /// Keeps pacing to real time when the clock has been set forward or back.
  void shift_clock(Duration jump);
  /// Drops all samples, so that older ones can be read.
  void forget_usage() { usage_.clear(); }
  /// The same, at a user's wish: nothing from before `at` is learned again.
  void start_history_at(Instant at) { usage_.start_history_at(at); }
  /// Drops all else, so that what was learned on simulated pods can be put to real ones.
  void forget_events() { events_ = {}; }

  const model::Settings& settings() const { return *usage_.settings(); }
  const estimate::WorkloadUsage& usage() const { return usage_; }
  const sizing::EventHistory& events() const { return events_; }

 private:
  struct Template {
    std::vector<model::Container> containers;
    bool is_from_pod = false;
  };

  /// A target that is known by its pods keeps their template while it has none.
  void remember_template(model::Target& target);
  void record_pod(const sizing::PodPlan& plan, std::optional<ApplyResult> result, Instant now);

  estimate::WorkloadUsage usage_;
  sizing::EventHistory events_;
  Instant shrink_again_at_;
  Template last_template_;
};

}  // namespace na::engine
