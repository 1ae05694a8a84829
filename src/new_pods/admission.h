#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/settings.h"
#include "model/stored_state.h"
#include "sizing/constraints.h"

namespace na::new_pods {

/// All that bears on a pod at its creation.
struct AdmissionInput {
  const model::StoredState& stored;
  std::string size_group;
  std::vector<std::string> already_sized;  ///< Containers, when admission asks a second time.
  std::span<const model::LimitRange> limit_ranges;
  std::vector<sizing::GrowthLimit> growth_limits;
  /// The spec, which the stored sizes are held to. Null if it is invalid.
  const model::Settings* settings = nullptr;
  std::string first_container;  ///< Of the template.
};

/// `apply_constraints`, for a pod that is yet to be created.
void apply_constraints_at_creation(sizing::PodPlan& plan, std::span<const model::LimitRange> ranges,
                                   std::span<const sizing::GrowthLimit> growth_limits);

/// The pod's containers with their sizes and Go variables. If admission would have taken the pod,
/// it takes these. Whatever differs from the stored baseline is the user's edit, and stays.
std::vector<model::Container> size_new_pod(const model::Pod& pod, const AdmissionInput& admission);

}  // namespace na::new_pods
