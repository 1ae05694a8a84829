#pragma once

#include "cli/cluster_flags.h"
#include "cli/model_flags.h"
#include "cli/sizing_flags.h"
#include "scan/inventory.h"
#include "scan/node_pools.h"
#include "scan/scanner.h"
#include "simulator/node_pool.h"

namespace na::cli {

struct ScanOptions {
  ClusterFlags cluster;
  scan::Filter filter;
  bool all_namespaces = false;
  scan::PrometheusFlags prometheus;
  Duration history = 14 * kDay;
  std::optional<Duration> step;
  size_t concurrency = 3;
  SizingFlags sizing;
  ModelFlags model;
  report::Prices prices;
  std::string manifests;  ///< A file for them, or empty.
  size_t simulated_pods = 1000;
  simulator::NodePool::Options nodes;  ///< Without a size, which is each pool's own.
  report::Format format = report::Format::kTable;
};

using ScanResults = std::vector<Result<scan::ScanResult>>;

/// One result for each target. It shows its progress.
ScanResults scan_all(scan::Scanner& scanner, const std::vector<model::Target>& targets,
                     const std::vector<scan::Pool>& pools, size_t concurrency);

/// Fails if Prometheus did for any workload.
Result<> check_all_read(const ScanResults& results);

/// Reports on every workload that could be read, then fails if Prometheus failed for any.
Result<> run_scan(const ScanOptions& options);

}  // namespace na::cli
