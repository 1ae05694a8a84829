#pragma once

#include "engine/engine.h"
#include "nodes/room_ledger.h"
#include "simulator/cluster.h"

namespace na::simulator {

/// A NeuralAutoscaler on one simulated workload.
struct Autoscaler {
  struct Counts {
    int resizes = 0;
    int rises = 0;  ///< Resizes in which something grew.
    int rollouts = 0;
  };

  Workload& workload;
  engine::Engine engine;
  estimate::SourceHealth health;  ///< The caller keeps this up to date, as it is the source.
  engine::Mode mode = engine::Mode::kFull;

  model::StoredState stored;
  engine::Snapshot snapshot;  ///< The latest, and what was decided from it.
  engine::Decision decision;
  Counts counts;
};

/// The operator at work on a model cluster: the same engine, room ledger and sizing of new pods,
/// with an API server that takes every write at once. One step is
///
///     simulation.cluster.run_controllers(now);
///     simulation.observe(autoscaler, frame);  // For each; from `run_pods`, or recorded.
///     simulation.reconcile(now);
class Simulation {
 public:
  Simulation() { serve_webhook(true); }
  Simulation(const Simulation&) = delete;
  Simulation& operator=(const Simulation&) = delete;

  /// It has no pods until some are started.
  Autoscaler& add(Workload workload, const model::Settings& settings,
                  forecast::Factory forecasters = forecast::without_model);

  void serve_webhook(bool serving);

  /// For a frame that was taken from the pods as they are now.
  void observe(Autoscaler& autoscaler, const history::Frame& frame) const;

  /// Decides for every workload, then writes in the order of the operator's actuation queue.
  void reconcile(Instant now);

  Cluster cluster;

 private:
  std::vector<model::Container> admit(const Admission& admission) const;
  void decide(Autoscaler& autoscaler, Instant now);
  bool still_has_room(const Autoscaler& autoscaler);
  void apply(Autoscaler& autoscaler, Instant now);

  std::deque<Autoscaler> autoscalers_;
  std::map<const Workload*, const Autoscaler*> by_workload_;
  nodes::RoomLedger room_;
};

}  // namespace na::simulator
