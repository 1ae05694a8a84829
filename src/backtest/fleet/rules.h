#pragma once

#include "backtest/fleet/run.h"
#include "backtest/peers.h"
#include "model/settings.h"

namespace na::backtest {

/// The operator's own engine, planning of nodes, moves and webhook.
FleetScore simulate_ours(const Fleet& fleet, const model::Settings& settings,
                         const forecast::Factory& forecasters = forecast::without_model,
                         const PlacementSink& placements = {});

/// With `InPlaceOrRecreate`: a pod whose growth has not fitted for two steps is evicted. `cpu` is
/// how it is tuned for that resource; memory has its defaults.
FleetScore simulate_vpa(const Fleet& fleet, VpaTuning cpu = {});

/// KRR's sizes go into the template once a day, which starts a rolling update.
FleetScore simulate_krr(const Fleet& fleet);

/// No pod is ever resized.
FleetScore simulate_templates(const Fleet& fleet);

}  // namespace na::backtest
