#pragma once

#include <string_view>
#include <vector>

#include "sources/prometheus/api.h"

namespace na::usage_files {

/// The series in JSON that was saved from a Prometheus range query, `promtool query range -o json`
/// or VictoriaMetrics' /api/v1/export. There may be one document, or one on each line. Parts of one
/// series are joined, and its points are in order of time.
Result<std::vector<sources::Stream>> parse_saved_streams(std::string_view text);

}  // namespace na::usage_files
