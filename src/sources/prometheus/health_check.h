#pragma once

#include "model/workload.h"
#include "sources/prometheus/api.h"
#include "sources/prometheus/promql.h"

namespace na::sources {

/// Runs a user's PromQL for the target. It fails if any series is above `max`. No series, no number
/// and no answer all count as missing.
model::HealthCheck run_health_check(const PrometheusApi& api, const Dialect& dialect,
                                    std::string query, double max, const model::Target& target,
                                    Instant now);

}  // namespace na::sources
