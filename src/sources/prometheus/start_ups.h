#pragma once

#include <set>

#include "history/frame.h"
#include "sources/prometheus/promql.h"
#include "sources/prometheus/splitter.h"

namespace na::sources {

/// Gives the readings of these pods the times of their containers' last start, where
/// kube-state-metrics had them at some time in `range`.
Result<> add_start_ups(const PrometheusApi& api, const Dialect& dialect, const std::string& ns,
                       const std::set<std::string>& pods, Range range,
                       std::span<history::Frame> frames);

}  // namespace na::sources
