#pragma once

#include <map>

#include "json/view.h"
#include "simulator/simulation.h"

namespace na::test {

/// Plays a scenario in the simulator. tests/scenarios/README.md has the format.
class World {
 public:
  /// Values by name, one for each pod where they are about all pods.
  using Facts = std::multimap<std::string, std::string>;

  explicit World(json::View scenario);

  void run(json::View step);
  Facts facts() const;

 private:
  void configure(json::View step);
  void add_objects(json::View objects);
  void set_workload(json::View workload);
  void handle(std::string_view event);
  model::Pod new_pod(size_t index) const;
  void replace(size_t index);
  void crash(simulator::Replica& replica);
  static bool applies(json::View condition, const simulator::Replica& replica);
  bool passes(json::View probe, const simulator::Replica& replica) const;
  void add_pressure(history::Frame& frame) const;
  void add_file_cache(history::Frame& frame) const;
  double demand(const simulator::Replica& replica, const model::Container& container,
                model::Resource resource) const;

  Instant now_;
  simulator::Simulation simulation_;
  simulator::Cluster& cluster_ = simulation_.cluster;
  simulator::Autoscaler& autoscaler_;
  simulator::Workload& workload_ = autoscaler_.workload;
  simulator::Node node_{
      {.allocatable = {64'000, 256 * model::kGi}}};  ///< Each pod has one like it.
  std::map<std::string, json::View, std::less<>> usage_;
  json::View pressure_;
  bool source_ = true;
};

}  // namespace na::test
