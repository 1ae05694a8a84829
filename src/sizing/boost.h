#pragma once

// More CPU for a container while it starts. Its end follows from the pod alone.

#include "model/settings.h"
#include "model/workload.h"
#include "sizing/pod_plan.h"

namespace na::sizing {

/// What is learned of each container's starts, with whether it is boosted. `stored` stands in for
/// what a new leader has yet to learn, and for figures that have hardly moved.
std::vector<model::StartUpCpu> choose_boosts(std::vector<model::StartUpCpu> learned,
                                             std::span<const model::StartUpCpu> stored,
                                             const model::Target& target,
                                             const model::Settings& settings,
                                             model::ResizeSupport support);

/// Null if no start of it has been seen.
const model::StartUpCpu* find_start_up(std::span<const model::StartUpCpu> all,
                                       std::string_view container);

/// What a container with `size` gets for a start; `size` itself if that is about enough. `original`
/// is what it was written with, and `max` the autoscaler's.
model::Size boosted(model::Size size, const model::StartUpCpu& start, model::Size original,
                    bool guaranteed, model::Amount max);

/// Whether its pod is on the way to Ready after this container started, or has only just got there.
bool is_starting_up(const model::Pod& pod, const model::Container& container, Instant now);

/// What a boosted container goes back to: what it had, unless `usage` shows that to be too little.
model::Size after_boost(model::Size has, model::Size from, double usage = 0);

/// Ends the boosts of a pod that no autoscaler has seen to.
PodPlan plan_end_of_boosts(const std::shared_ptr<const model::Pod>& pod, Instant now);

}  // namespace na::sizing
