#pragma once

#include "backtest/fleet/run.h"
#include "backtest/tuned_vpa.h"
#include "json/value.h"
#include "report/table.h"

namespace na::report {

struct SimulatedRule {
  std::string name;
  backtest::FleetScore score;
};

/// Costs are node-hours.
struct TunedVpas {
  backtest::TunedVpa at_our_risk;
  std::optional<backtest::TunedVpa> at_promise;
};

struct SimulationReport {
  const backtest::Fleet& fleet;
  std::vector<SimulatedRule> rules;
  std::optional<TunedVpas> tuned;  ///< If so, the first rule is ours.
  std::vector<std::string> notes;
};

std::string render_simulation(const SimulationReport& report, Format format);

json::Value to_json(const backtest::FleetScore& score);
json::Value to_json(const backtest::VpaTuning& tuning);
/// "p95 + 10%".
std::string describe(const backtest::VpaTuning& tuning);

inline constexpr std::string_view kPlacementsHeader =
    "timestamp,series,replica,node,cpu_request,memory_request\n";
/// In seconds, cores and bytes.
void add_placement(std::string& csv, const backtest::Placement& placement);

}  // namespace na::report
