#pragma once

#include <span>

#include "sizing/constraints.h"
#include "sizing/pod_context.h"

// Runs the rules of sizing/rule_order.h, and keeps the trace. The numbers are that file's.

namespace na::sizing {

/// 1 to 5, for one pod.
PodPlan plan_pod(const std::shared_ptr<const model::Pod>& pod, const UsageEstimates& estimates,
                 PodContext context);

/// 2 to 4, for one resource of one container. Rules call this too, to ask what would be if.
SizeDecision decide_size(const SizeInput& input);

/// 3 alone, on what `decision` allows.
void apply_cut_guards(SizeDecision& decision, const SizeInput& input);

/// 6. Scales a plan back until admission will take it. The pod keeps its QoS class, unless that is
/// BestEffort. Whatever is bound says by what.
void apply_constraints(PodPlan& plan, std::span<const model::LimitRange> ranges,
                       std::span<const GrowthLimit> growth_limits);

/// 7, once the plan is final.
void apply_outcome_rules(PodPlan& plan, const PodContext& context);

}  // namespace na::sizing
