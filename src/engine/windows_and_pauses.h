#pragma once

#include "engine/snapshot.h"

namespace na::engine {

/// Holds back cuts in a window, in a pause of cuts, and while an annotation cannot be read. It also
/// raises needs to what a window asks for. It changes only estimates, so every rule still applies.
void apply_windows_and_pauses(Snapshot& snapshot, const estimate::WorkloadUsage& usage,
                              Instant now);

}  // namespace na::engine
