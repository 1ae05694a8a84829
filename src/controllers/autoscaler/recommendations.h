#pragma once

#include <string>
#include <vector>

#include "api/crd/status.h"
#include "engine/decision.h"
#include "sizing/plan.h"
#include "sizing/without_operator.h"

namespace na::controllers {

/// A decision's recommendations by container, never by pod, so that a status stays small.
std::vector<api::ContainerStatus> recommendations_of(const engine::Snapshot& snapshot,
                                                     const engine::Decision& decision, Instant now);

api::FixedStatus fixed_status(const sizing::FixedSize& fixed, model::Resource resource);

/// Nothing if no pod has a recommendation.
std::optional<api::Totals> totals_of(const sizing::Plan& plan);

/// "600m/512Mi", for the printer column.
std::string one_line(const std::vector<api::ContainerStatus>& containers);

}  // namespace na::controllers
