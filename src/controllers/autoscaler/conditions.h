#pragma once

#include <map>

#include "controllers/condition_state.h"
#include "engine/decision.h"

// An autoscaler's conditions, from a snapshot and what became of its decision.

namespace na::controllers {

// These make it not Ready.
std::optional<ConditionState> check_container_name(const model::Target& target,
                                                   const model::Settings& settings);
std::optional<ConditionState> check_bounds(const model::Target& target, const sizing::Plan& plan);

/// ForecastReady.
ConditionState forecast_condition(const engine::Snapshot& snapshot, bool model_is_loaded);

/// Resized: whether every pod has, or is on its way to, what the plan wants. `failures` are the
/// errors of writes, by the pod's UID.
ConditionState resize_condition(const sizing::Plan& plan,
                                const std::map<std::string, std::string>& failures);

/// Resized, if a rollout is called for or something binds new pods.
std::optional<ConditionState> rollout_condition(const rollout::RolloutPlan& plan,
                                                model::Strategy strategy);

/// CutsHealthy, while that is false.
std::optional<ConditionState> cuts_condition(const engine::Snapshot& snapshot, Instant now);

/// The series with the most samples, or null.
const estimate::SeriesSummary* longest_series(const engine::Snapshot& snapshot);

}  // namespace na::controllers
