#pragma once

#include <string>

#include "base/result.h"
#include "forecast/hub/pull.h"

namespace na::cli {

struct PullOptions {
  std::string name{hub::kDefaultModel};
  std::string folder;  ///< Empty: models/, and the last part of the name.
};

/// Prints the folder that holds the model.
Result<> run_pull(const PullOptions& options);

}  // namespace na::cli
