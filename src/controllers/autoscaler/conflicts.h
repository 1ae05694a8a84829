#pragma once

#include <span>

#include "controllers/autoscaler/reconcile_job.h"

namespace na::controllers {

/// Sets `conflict` on each assignment whose pods an earlier NeuralAutoscaler changes already.
/// Two that disagree would undo each other's work for ever.
void mark_conflicts(std::span<ResolvedJob> jobs);

/// The condition for a target whose pods a VPA changes; null if none does.
std::shared_ptr<const ConditionState> vpa_conflict(const model::Target& target,
                                                   cluster::TargetFinder& finder);

}  // namespace na::controllers
