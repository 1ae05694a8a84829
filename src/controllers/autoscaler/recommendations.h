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
std::optional<api::Totals> totals_of(const engine::Snapshot& snapshot, const sizing::Plan& plan);

/// Fills in the lines such as "600m/512Mi" that `kubectl get` shows, from `containers`.
void add_printer_columns(api::Status& status);

}  // namespace na::controllers
