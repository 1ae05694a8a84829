#include "backtest/tuned_vpa.h"

#include <algorithm>

namespace na::backtest {

std::span<const VpaTuning> vpa_tunings() {
  static const std::vector<VpaTuning> all = [] {
    std::vector<VpaTuning> grid;
    for (const double percentile : {0.7, 0.8, 0.9, 0.95, 0.98, 0.99, 0.999}) {
      for (const double margin : {0.0, 0.05, 0.1, 0.15, 0.25, 0.4, 0.6})
        grid.emplace_back(percentile, margin);
    }
    return grid;
  }();
  return all;
}

TunedVpa tune_vpa(std::vector<VpaTrial> trials, double risk) {
  std::ranges::stable_sort(trials, {},
                           [](const VpaTrial& trial) { return std::pair(trial.risk, trial.cost); });
  VpaTrial safer = trials.front();
  for (const VpaTrial& trial : trials) {
    if (trial.cost >= safer.cost) continue;
    if (trial.risk > risk) {
      const double part = std::max(risk - safer.risk, 0.0) / (trial.risk - safer.risk);
      return {std::lerp(safer.cost, trial.cost, part), safer};
    }
    safer = trial;
  }
  return {safer.cost, safer};
}

}  // namespace na::backtest
