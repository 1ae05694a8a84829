#include "backtest/recommenders.h"
#include "backtest/rehearsal.h"

namespace na::backtest {

Requests replay_ours(const history::Trace& trace, const model::Settings& settings,
                     const forecast::Factory& forecasters, Bands* bands) {
  Rehearsal rehearsal({}, {{}}, settings, forecasters);
  history::Frame frame{.readings = {{}}};
  Requests requests;
  requests.reserve(trace.rows.size());
  for (const history::Trace::Row& row : trace.rows) {
    if (bands != nullptr) {
      bands->emplace_back(band_of(rehearsal.sizer(), "", "", model::Resource::kCpu),
                          band_of(rehearsal.sizer(), "", "", model::Resource::kMemory));
    }
    frame.at = row.at;
    frame.readings.front().usage = row.usage;
    rehearsal.advance(frame);
    const model::Sizes& sizes = rehearsal.container("", "")->spec;
    requests.emplace_back(sizes.cpu.request, sizes.memory.request);
  }
  return requests;
}

}  // namespace na::backtest
