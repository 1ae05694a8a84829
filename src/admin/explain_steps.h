#pragma once

#include "api/crd/status.h"
#include "backtest/review.h"
#include "model/settings.h"

namespace na::admin {

/// One recommendation, with what it was made under.
struct Reasoning {
  model::Resource resource{};
  const api::Recommendation& figures;
  const model::Settings& settings;
  model::ResourcePolicy policy;
  std::string why_unchanged;  ///< Why no pod will be changed, if none will.
  Instant now;
};

/// From the observed peak to what happens next.
std::vector<backtest::Step> explain_steps(const Reasoning& reasoning);

}  // namespace na::admin
