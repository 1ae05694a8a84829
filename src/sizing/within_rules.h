#pragma once

#include "model/workload.h"
#include "sizing/pod_plan.h"

// Where a request ends up once every wait is over. Reports use these to count only what would be
// applied, and to hold other recommenders to the rules that we obey.
namespace na::sizing {

struct CutLimits {
  const model::Container& container;
  Resource resource;
  bool guaranteed = false;
  model::LimitPolicy limits{};
  double peak = 0;  ///< Of usage.
};

/// `wanted`, or as near to it as a cut may go without changing the QoS class or starving a heap.
Proposal within_qos_and_heap(Amount wanted, const CutLimits& in);

/// The container's, with any heap that only its JVM's metrics show.
model::Runtime runtime_of(const model::Target& target, const model::Container& container);

/// The request that `item` would reach if its recommendation stayed and the autoscaler resized
/// pods.
Amount settled_request(const model::Target& target, const model::Pod& pod, const ResourcePlan& item,
                       const model::Settings& settings, model::ResizeSupport support);

/// The pod's containers with the sizes that they had before our first change.
std::vector<model::Container> as_written(const model::Target& target,
                                         std::vector<model::Container> containers);

}  // namespace na::sizing
