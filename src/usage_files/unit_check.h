#pragma once

#include <span>

#include "base/result.h"
#include "history/trace.h"
#include "usage_files/read_options.h"

namespace na::usage_files {

/// Catches a counter, or usage that was read in the wrong unit, by its values: an error where no
/// container could have used it, and a warning where few would. `stated` is whether the file names
/// the unit. A unit that a flag gave is never doubted.
Result<> check_units(std::span<const history::Trace> traces, model::PerResource<bool> stated,
                     const ReadOptions& options, Warnings& warnings);

}  // namespace na::usage_files
