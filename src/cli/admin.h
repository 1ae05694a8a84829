#pragma once

#include "cli/cluster_flags.h"
#include "model/workload.h"
#include "report/table.h"
#include "scan/prometheus.h"

// The commands that look after a running installation.
namespace na::cli {

struct AdminOptions {
  ClusterFlags cluster;
  std::string ns;
  std::string placeholder_ns;
  std::optional<model::WorkloadName> workload;
  scan::PrometheusFlags prometheus;
  std::string reason;
  std::optional<Duration> pause_for;
  bool cuts_only = false;
  bool never_lower = false;
  bool dry_run = false;
  report::Format format = report::Format::kTable;
};

Result<> run_explain(const AdminOptions& options);

/// Fails if any check does.
Result<> run_doctor(const AdminOptions& options);

Result<> run_pause(const AdminOptions& options);
Result<> run_resume(const AdminOptions& options);

/// Does all that it can, then fails if any pod is not back at its template's size.
Result<> run_undo(const AdminOptions& options);
/// `options.ns` is where the placeholders are.
Result<> run_cleanup(const AdminOptions& options);

}  // namespace na::cli
