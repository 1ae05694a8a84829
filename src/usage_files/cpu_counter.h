#pragma once

#include <span>
#include <vector>

#include "base/result.h"
#include "sources/prometheus/api.h"

// CPU that a file gives as the seconds used so far.
namespace na::usage_files {

/// Too often for restarts to explain, so it must be a rate already.
bool keeps_falling(std::span<const sources::Stream::Point> totals);

/// Whether values that were read as usage behave like a counter.
bool only_rises(std::span<const sources::Stream::Point> points);

/// A rate for each point but the first. Where the counter goes down it has started again at an
/// unknown time, which leaves a negative rate, and so a gap.
Result<std::vector<sources::Stream::Point>> rates_of(
    std::span<const sources::Stream::Point> totals);

}  // namespace na::usage_files
