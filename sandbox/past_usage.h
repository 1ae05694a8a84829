#pragma once

#include "sandbox/nodes.h"

namespace na::sandbox {

/// Days cannot be waited for, so this writes the checkpoint that an operator would have left if the
/// autoscaler's present pods, each with one container `app`, had used `demand` for the last
/// `length`. Call it before the operator starts.
Result<> give_history(ControlPlane& plane, const std::string& ns, const std::string& autoscaler,
                      Duration length, const Demand& demand);

}  // namespace na::sandbox
