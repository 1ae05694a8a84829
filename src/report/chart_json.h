#pragma once

#include "backtest/chart.h"
#include "json/value.h"

namespace na::report {

/// Hourly for 14 days. More would blur a chart, and make a report too large to send.
inline constexpr size_t kChartPoints = 340;

/// As the report's page reads it, in units of `per_unit` millicores or bytes.
json::Value chart_json(const backtest::Chart& chart, double per_unit);

}  // namespace na::report
