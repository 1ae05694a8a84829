#pragma once

#include "cli/flags.h"
#include "cli/scan.h"

namespace na::cli {

/// Which workloads, which history and which settings: all that `scan` and `export` share.
void add_scan_input(Flags& flags, ScanOptions& options);

Action define_scan(Flags& flags);

}  // namespace na::cli
