#pragma once

#include <span>

#include "controllers/autoscaler/reconcile_job.h"

namespace na::controllers {

/// Sets `rival` on each assignment whose pods an earlier NeuralAutoscaler changes already.
/// Two that disagree would undo each other's work for ever.
void mark_rivals(std::span<Assignment> assignments);

/// The verdict for a target whose pods a VPA changes; null if none does.
std::shared_ptr<const Verdict> vertical_rival(const model::Target& target,
                                              cluster::TargetFinder& finder);

}  // namespace na::controllers
