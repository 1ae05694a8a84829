#pragma once

#include "history/trace.h"
#include "usage_files/read_options.h"

namespace na::usage_files {

/// Moves the few rows that lie far before or after all others to `trace.strays`, and warns of them.
/// A wrong time would otherwise set the warm-up, the charts' range and the start of a forecast.
/// With `by_line`, the warning gives the rows' positions as lines.
void set_strays_aside(history::Trace& trace, bool by_line, Warnings& warnings);

}  // namespace na::usage_files
