#pragma once

#include <string_view>
#include <vector>

#include "base/result.h"
#include "history/trace.h"
#include "usage_files/read_options.h"

namespace na::usage_files {

/// From saved replies to Prometheus range queries, or VictoriaMetrics' export: one trace for each
/// container, in order of name. `options.columns` names the metrics, or with any other name says
/// what a result of one unknown metric is.
Result<std::vector<history::Trace>> parse_usage_json(std::string_view text,
                                                     const ReadOptions& options,
                                                     Warnings& warnings);

}  // namespace na::usage_files
