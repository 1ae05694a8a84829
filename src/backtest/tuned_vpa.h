#pragma once

#include <span>
#include <vector>

#include "backtest/peers.h"

// VPA with the settings that turn out to be best, which nobody could have known beforehand.
namespace na::backtest {

/// Every setting that is tried.
std::span<const VpaTuning> vpa_tunings();

struct VpaTrial {
  VpaTuning tuning;
  double risk = 0;
  double cost = 0;
};

/// What VPA would cost at a risk.
struct TunedVpa {
  /// Between the best settings on either side of the risk, in proportion. Beyond all of them, that
  /// of the nearest.
  double cost = 0;
  VpaTrial nearest;  ///< The cheapest that keeps to the risk, or else the safest.
};

/// There must be a trial.
TunedVpa tune_vpa(std::vector<VpaTrial> trials, double risk);

}  // namespace na::backtest
