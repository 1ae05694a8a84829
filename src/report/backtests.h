#pragma once

#include <optional>
#include <span>
#include <string>

#include "backtest/summary.h"
#include "report/fleet.h"

namespace na::report {

struct BacktestReport {
  std::vector<backtest::Review> reviews;
  std::vector<Skipped> skipped;    ///< Series that are too short, and files that were not read.
  std::vector<std::string> notes;  ///< What limits the figures.
};

/// A table sums up each set and lists the losses; CSV has a row for each series, resource and rule,
/// and nothing else; JSON has it all.
std::string render_backtests(const BacktestReport& report, const model::Settings& settings,
                             Format format);

/// `timestamp,cpu_request,memory_request` in seconds, cores and bytes, in the source's own order.
/// A resource that the trace lacks has requests of 0, and a stray row has the nearest row's.
std::string render_decisions(const history::Trace& trace, const backtest::Requests& requests);

}  // namespace na::report
