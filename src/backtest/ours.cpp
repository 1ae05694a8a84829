#include "backtest/recommenders.h"
#include "backtest/recorded_workload.h"

namespace na::backtest {

Requests replay_ours(const history::Trace& trace, const model::Settings& settings,
                     const forecast::Factory& forecasters, Bands* bands) {
  // Only a rollout needs a template, since no other pod is ever created.
  model::Target deployment{.update = {.kind = model::Update::Kind::kRolling, .surge = 1}};
  if (rolls_out(settings.strategy)) deployment.template_containers = {{}};
  RecordedWorkload workload(deployment, {{}}, settings, forecasters);
  history::Frame frame{.readings = {{}}};
  Requests requests;
  requests.reserve(trace.rows.size());
  for (const history::Trace::Row& row : trace.rows) {
    if (bands != nullptr) {
      bands->emplace_back(band_of(workload.usage(), "", "", model::Resource::kCpu),
                          band_of(workload.usage(), "", "", model::Resource::kMemory));
    }
    frame.at = row.at;
    frame.readings.front().usage = row.usage;
    workload.advance(frame);
    const model::Sizes& sizes = workload.container("", "")->spec;
    requests.emplace_back(sizes.cpu.request, sizes.memory.request);
  }
  return requests;
}

}  // namespace na::backtest
