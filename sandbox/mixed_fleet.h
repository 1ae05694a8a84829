#pragma once

// A made-up fleet with the shapes of a real one: services under HPAs and with sidecars, Argo
// Rollouts, Guaranteed JVMs, a database under an operator, CronJobs, CI runners and daemons.

#include "sandbox/control_plane.h"
#include "sandbox/prometheus.h"

namespace na::sandbox {

/// All in `ns`, with stand-ins for the custom owners. Returns once every pod runs.
Result<> deploy_mixed_fleet(ControlPlane& plane, const Nodes& nodes, const std::string& ns);

/// Usage of its running pods, with earlier runs and starts, and what kube-state-metrics had of
/// them.
Result<> backfill_mixed_fleet(Prometheus& prometheus, const Nodes& nodes, const std::string& ns,
                              Duration length);

}  // namespace na::sandbox
