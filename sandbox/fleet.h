#pragma once

#include "sandbox/control_plane.h"
#include "sandbox/prometheus.h"

// A made-up fleet, for benchmarks and the README's picture.
namespace na::sandbox {

struct FleetShape {
  int workloads = 0;
  int replicas = 1;
};

/// CPU and memory, scraped each minute. Pods with the same `owner_name` behave alike.
std::vector<TimeSeries> history_of(const PodUsage& pod, const std::string& container, Instant from,
                                   Instant until);

/// kube-state-metrics' series of who owns a "pod", a "replicaset" or a "job".
TimeSeries ownership(const std::string& owned, const std::string& ns, const std::string& name,
                     const std::string& owner_kind, const std::string& owner, Instant from,
                     Instant until);

/// Deployments of two containers, in five namespaces. Returns once their pods run.
Result<> deploy_fleet(ControlPlane& plane, const Nodes& nodes, FleetShape shape);

/// Fourteen days of usage for each running pod of the fleet, scraped each minute: daily cycles,
/// noise and bursts, different for each workload.
Result<> backfill_fleet(Prometheus& prometheus, const Nodes& nodes, Instant until);

}  // namespace na::sandbox
