#pragma once

#include "backtest/chart.h"
#include "json/value.h"

namespace na::report {

/// Where the number of containers is not known: 20 minutes apart over 14 days.
inline constexpr size_t kChartPoints = 1024;

/// The most points for each chart of a report on so many containers. Over 14 days they are 5
/// minutes apart for up to 250, 20 for 1,000 and never more than 80, so that a fleet's charts fit
/// in memory and its report can be sent.
size_t chart_points_for(size_t containers);

/// As page/series.js reads it, in units of `per_unit` millicores or bytes.
json::Value chart_json(const backtest::Chart& chart, double per_unit);

}  // namespace na::report
