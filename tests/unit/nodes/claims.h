#pragma once

#include "nodes/claim.h"

namespace na::test {

/// A pod whose margin is a fifth of its forecast, and that usually peaks at `peak`.
inline nodes::Claim claim_of(int request, float forecast, float peak) {
  const float need = 1.2F * forecast;
  const float top = std::max(need, peak);
  return {{.keeps_room = true, .follows_share = true},
          {.curve = {{0, std::min(forecast, peak / 2), std::min(forecast, peak), forecast, need,
                      top, top + 100}},
           .sustained = forecast,
           .slack = need - forecast,
           .least_step = 10,
           .weeks_peak = peak},
          request,
          0.01F};
}

}  // namespace na::test
