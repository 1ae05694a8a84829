#pragma once

#include <string_view>
#include <vector>

#include "base/result.h"
#include "history/trace.h"
#include "usage_files/read_options.h"

namespace na::usage_files {

/// From normalised text: a trace for each series, in order of name. A lone one has no name. Errors
/// name the line and the cause.
Result<std::vector<history::Trace>> parse_usage_csv(std::string_view text,
                                                    const ReadOptions& options, Warnings& warnings);

}  // namespace na::usage_files
