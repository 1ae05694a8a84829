#pragma once

#include "cli/flags.h"

namespace na::cli {

/// `export`: fixed sizes, written to the files that a team keeps in Git.
Action define_export(Flags& flags);

}  // namespace na::cli
