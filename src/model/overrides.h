#pragma once

#include "model/settings.h"

namespace na::model {

/// A container's own settings. New ones begin as those of every container, so adding them changes
/// nothing.
inline PerResource<Override>& overrides_for(const std::string& container, Settings& settings) {
  const auto& [cpu, memory] = settings.policies;
  const PerResource<Override> inherited{{.min = cpu.min, .max = cpu.max},
                                        {.min = memory.min, .max = memory.max}};
  return settings.overrides.try_emplace(container, inherited).first->second;
}

}  // namespace na::model
