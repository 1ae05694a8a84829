#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/settings.h"
#include "model/stored_state.h"
#include "sizing/constraints.h"

namespace na::new_pods {

/// All that bears on a pod at its creation.
struct Birth {
  const model::Ledger& ledger;
  std::string place;
  std::vector<std::string> already_sized;  ///< Containers, when admission asks a second time.
  std::span<const model::LimitRange> limit_ranges;
  std::vector<sizing::Allowance> allowances;
  /// The spec, which the ledger's sizes are held to. Null if it is invalid.
  const model::Settings* settings = nullptr;
  std::string first_container;  ///< Of the template.
};

/// `confine`, for a pod that is yet to be created.
void confine_at_birth(sizing::PodPlan& plan, std::span<const model::LimitRange> ranges,
                      std::span<const sizing::Allowance> allowances);

/// The pod's containers with their sizes and Go variables. If admission would have taken the pod,
/// it takes these. Whatever differs from the ledger's baseline is the user's edit, and stays.
std::vector<model::Container> born(const model::Pod& pod, const Birth& birth);

}  // namespace na::new_pods
