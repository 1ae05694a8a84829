#pragma once

#include <vector>

#include "model/workload.h"
#include "sources/prometheus/api.h"
#include "sources/prometheus/promql.h"

namespace na::sources {

/// Reads the heaps of a workload's JVMs from the series that Micrometer and the JMX exporter give.
/// A workload without any costs one instant query.
Result<std::vector<model::JvmMetrics>> read_jvms(const PrometheusApi& api, const Dialect& dialect,
                                                 const model::Target& target, Instant now);

}  // namespace na::sources
