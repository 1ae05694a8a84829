#pragma once

#include "scan/pool_fleet.h"

namespace na::cli {

/// Simulates each pool under today's requests and each strategy, and adds that to the report.
void count_nodes(std::span<const scan::Pool> pools, std::span<const model::Target> targets,
                 std::span<const Result<scan::ScanResult>> results, Duration step,
                 const simulator::NodePool::Options& nodes, const model::Settings& settings,
                 report::Fleet& report);

}  // namespace na::cli
