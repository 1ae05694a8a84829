#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "engine/sizer.h"
#include "json/view.h"
#include "rollout/planner.h"

namespace na::test {

/// One workload in closed loop and simulated time: the operator's decisions, and just enough of a
/// kubelet, a webhook and a workload controller to act on them. tests/scenarios/README.md has the
/// format.
class World {
 public:
  /// Values by name, one for each pod where they are about all pods.
  using Facts = std::multimap<std::string, std::string>;

  explicit World(json::View scenario);

  void run(json::View step);
  Facts facts() const;

 private:
  struct Instance {
    std::shared_ptr<model::Pod> pod;
    std::vector<model::Container> at_start;
  };

  void configure(json::View step);
  void add_objects(json::View objects);
  void set_workload(json::View workload);
  Instance create_pod(size_t index) const;
  void roll();
  void grant(model::Pod& pod) const;
  double demand(size_t index, const model::Container& container, model::Resource resource) const;
  history::Frame use();
  void refresh_target();
  void decide();

  Instant now_;
  engine::Sizer sizer_;
  model::Target target_;
  model::ResizeSupport support_;
  std::vector<model::Quota> hard_quotas_;
  model::PerResource<model::Amount> allocatable_{64'000, 256 * model::kGi};
  model::PerResource<model::Amount> neighbours_;
  std::map<std::string, json::View, std::less<>> usage_;
  std::string kubelet_;
  bool webhook_ = true;
  bool source_ = true;

  std::vector<Instance> instances_;
  bool blocked_ = false;  ///< The rolling update's next pod fits no node, or keeps dying.
  sizing::Plan plan_;
  rollout::RolloutPlan rollout_plan_;
  std::map<std::string, int> counts_;
};

}  // namespace na::test
