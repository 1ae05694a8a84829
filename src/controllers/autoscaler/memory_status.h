#pragma once

#include <span>

#include "api/crd/status.h"
#include "controllers/condition_state.h"
#include "engine/decision.h"

namespace na::controllers {

/// Adds what is reported of memory alone. `items` are one container's, of which `median` is the one
/// that `figures` describes. `series` is null if it has no samples.
void add_memory_figures(api::Recommendation& figures, const sizing::ResourcePlan& median,
                        std::span<const sizing::ResourcePlan* const> items,
                        const estimate::SeriesSummary* series, const engine::Snapshot& snapshot,
                        Instant now);

/// MemorySteady, while that is false.
std::optional<ConditionState> leak_condition(const std::vector<api::ContainerStatus>& containers,
                                             Instant now);

}  // namespace na::controllers
