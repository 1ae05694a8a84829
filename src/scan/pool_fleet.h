#pragma once

#include "scan/node_pools.h"
#include "scan/scanner.h"

namespace na::scan {

/// The pool's sample as a fleet, with the usage that the scan has recorded. `results` has one for
/// each of `targets`. Nothing if none of its pods has enough.
std::optional<backtest::Fleet> fleet_of(const Pool& pool, std::span<const model::Target> targets,
                                        std::span<const Result<ScanResult>> results, Duration step,
                                        simulator::NodePool::Options nodes);

}  // namespace na::scan
