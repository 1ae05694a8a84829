#pragma once

#include "cli/flags.h"

namespace na::cli {

/// `simulate`: usage files as a fleet, on nodes that come and go.
Action define_simulate(Flags& flags);

}  // namespace na::cli
