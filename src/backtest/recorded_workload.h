#pragma once

#include "simulator/simulation.h"

namespace na::backtest {

/// One workload in the simulator, whose pods come, go and use what the recorded ones did. The
/// past's nodes and quotas are not known, so every resize has room.
class RecordedWorkload {
 public:
  /// `present` gives its kind, template, update strategy, LimitRanges and HPAs. The first pods
  /// start with `containers`, and later ones as the template and the webhook make them.
  RecordedWorkload(const model::Target& present, std::vector<model::Container> containers,
                   const model::Settings& settings, const forecast::Factory& forecasters,
                   model::ResizeSupport support = {});

  /// Decides from earlier frames alone, then learns from this one. The pods are left with the sizes
  /// that were in force when it was taken.
  void advance(const history::Frame& frame);

  /// Null if there is no such pod or container.
  const model::Container* container(std::string_view pod, std::string_view name) const;

  engine::Engine& engine() { return autoscaler_.engine; }
  const estimate::WorkloadUsage& usage() const { return autoscaler_.engine.usage(); }

 private:
  void follow_recorded_pods(const history::Frame& frame);
  void remove_gone_pods(Instant now);

  std::vector<model::Container> first_containers_;
  simulator::Simulation simulation_;
  simulator::Autoscaler& autoscaler_;
  std::map<std::string, Instant> seen_at_;  ///< By pod.
  Instant latest_at_;
};

/// The containers of a target's running pods, each resource at its median size. Between runs,
/// those of its template.
std::vector<model::Container> typical_containers(const model::Target& target);

}  // namespace na::backtest
