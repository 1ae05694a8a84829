#pragma once

#include "controllers/context.h"

namespace na::controllers {

/// Ends each start-up boost that has outlasted its start by some ticks. An autoscaler ends its own
/// sooner, but it may have been deleted or changed, even while no operator ran.
void end_leftover_boosts(Context& context, const std::stop_token& stop);

}  // namespace na::controllers
