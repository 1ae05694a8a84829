#pragma once

#include <map>
#include <stop_token>
#include <string>
#include <vector>

#include "controllers/actuation/write_budget.h"
#include "controllers/condition_state.h"
#include "controllers/context.h"
#include "engine/sizer.h"

namespace na::controllers {

/// Applies one workload's plans.
class Resizer {
 public:
  explicit Resizer(Context& context) : context_(context) {}

  /// Returns what became of each pod's plan. Rescues go first, then growth, and cuts only as far as
  /// `leeway` allows. It stops as soon as it is paused. A change that the API server refuses is
  /// taken out of `plan` and marked there, and the pod's other changes go ahead.
  std::vector<engine::ApplyResult> apply(const model::Target& target, sizing::Plan& plan,
                                         model::ResizeSupport support, WriteBudget leeway,
                                         Instant now, const std::stop_token& stop);

  /// Whether every pod has, or is on its way to, what the plan wants; if not, why.
  ConditionState judge(const sizing::Plan& plan) const;

 private:
  std::optional<ConditionState> trouble_with(const sizing::PodPlan& plan) const;

  Context& context_;
  std::map<std::string, std::string> failures_;  ///< Of the latest `apply`, by pod UID.
};

ConditionState explain_hold(model::Reason reason, const std::string& bound_by,
                            const std::string& container, model::Resource resource);

/// "app cpu 100m -> 600m (Forecast), app memory ...".
std::string describe_changes(const sizing::PodPlan& plan);

}  // namespace na::controllers
