#pragma once

#include "engine/decision.h"
#include "report/managed_share.h"

namespace na::scan {

report::Requested requested_by(const model::Pod& pod);
/// By its running pods.
report::Requested requested_by(const model::Target& target);

/// Sorts what the running pods request by whether it could ever be cut. What only has to wait, as
/// for history, counts as managed.
report::ManagedShare managed_share_of(const engine::Snapshot& snapshot,
                                      const engine::Decision& decision);

}  // namespace na::scan
