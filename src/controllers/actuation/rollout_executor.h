#pragma once

#include <optional>
#include <stop_token>

#include "controllers/autoscaler/status_publisher.h"
#include "controllers/condition_state.h"
#include "controllers/context.h"
#include "rollout/planner.h"

namespace na::controllers {

/// Carries out one tick's RolloutPlan for one autoscaler. It never evicts: the workload's own
/// controller replaces the pods.
struct RolloutExecutor {
  Context& context;
  StatusPublisher& publisher;
  const api::Autoscaler& autoscaler;
  const model::Target& target;
  const std::stop_token& stop;

  /// Updates `rollout_plan` with what was done. Returns what went wrong, if anything did.
  std::optional<ConditionState> execute(rollout::RolloutPlan& rollout_plan,
                                        const model::StoredState& previous) const;

 private:
  std::optional<ConditionState> start(rollout::RolloutPlan& rollout_plan) const;
  std::optional<ConditionState> stamp(const std::string& value) const;
  std::optional<ConditionState> remove(const model::Pod& pod) const;
  void announce(const std::string& reason, const std::string& message) const;
};

}  // namespace na::controllers
