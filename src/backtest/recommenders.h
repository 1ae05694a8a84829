#pragma once

#include <vector>

#include "backtest/chart.h"
#include "backtest/peers.h"
#include "forecast/forecaster.h"
#include "history/trace.h"
#include "model/settings.h"

// Ways to size one long-lived pod. Each gives, for every row of a trace, the request that was in
// force when that sample was taken, decided from earlier samples alone.
namespace na::backtest {

using Requests = std::vector<model::PerResource<model::Amount>>;

using Bands = std::vector<model::PerResource<Band>>;

/// The operator's own history, forecast and decision code. The pod starts at the smallest requests
/// that the settings allow, and has no limits. `bands`, if given, gets the forecast for each row.
Requests replay_ours(const history::Trace& trace, const model::Settings& settings,
                     const forecast::Factory& forecasters = forecast::without_model,
                     Bands* bands = nullptr);

// The peers, with their default settings but without their floors, each resource on its own.

/// Vertical Pod Autoscaler 1.8: its recommender, and its updater's rule for when to apply.
Requests replay_vpa(const history::Trace& trace, VpaTuning tuning = {});
/// Tortoise's vertical algorithm, on top of that recommender.
Requests replay_tortoise(const history::Trace& trace);
/// KRR's simple strategy, applied once a day.
Requests replay_krr(const history::Trace& trace);

}  // namespace na::backtest
