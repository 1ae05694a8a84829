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

/// What admission and the kubelet will hold one pod to.
struct Constraints {
  std::span<const model::LimitRange> limit_ranges;
  std::span<const GrowthLimit> growth_limits;
};

/// "LimitRange small", as ResourcePlan::bound_by has it.
std::string bound_name(const model::LimitRange& range);

/// Cuts a change short at `next`, or drops it if too little of it is left.
void restrict_to(ResourcePlan& item, Size next, Reason reason, const std::string& name);

/// Scales growth back to the room. That is for the pod's total, so growth below an init container's
/// size takes none. A cut frees none until the kubelet has made it.
void fit_growth(PodPlan& plan, const GrowthLimit& growth_limit);

}  // namespace na::sizing
