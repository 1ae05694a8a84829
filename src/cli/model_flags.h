#pragma once

#include <optional>
#include <string>

#include "forecast/chronos/model.h"
#include "model/settings.h"

namespace na::cli {

struct ModelFlags {
  std::string path;
  chronos::Options options;
};

/// Nothing if there is no path, or `choice` has no use for a model.
Result<std::optional<chronos::Model>> load_model(const ModelFlags& flags,
                                                 model::ForecastModel choice);

}  // namespace na::cli
