#pragma once

#include <span>
#include <string>

#include "model/namespace_rules.h"
#include "sizing/pod_plan.h"

namespace na::sizing {

/// How much one pod's requests and limits may grow in all, and what says so.
struct GrowthLimit {
  Reason reason{};
  std::string name;
  model::Sizes room{model::kUnbounded, model::kUnbounded};
};

/// Scales a plan back until admission will take it: within the LimitRanges and the allowances, and
/// in the pod's QoS class, unless that is BestEffort. An item that is bound says by what.
void apply_constraints(PodPlan& plan, std::span<const model::LimitRange> ranges,
                       std::span<const GrowthLimit> growth_limits);

}  // namespace na::sizing
