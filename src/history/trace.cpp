#include "history/trace.h"

#include <algorithm>

namespace na::history {

using model::Resource;

Duration Trace::step(Resource resource) const {
  std::vector<Duration> steps;
  for (const Row* before = nullptr; const Row& row : rows) {
    if (is_gap(row.usage[resource])) continue;
    if (before != nullptr && row.at > before->at) steps.push_back(row.at - before->at);
    before = &row;
  }
  if (steps.empty()) return 1min;
  const auto middle = steps.begin() + std::ssize(steps) / 2;
  std::ranges::nth_element(steps, middle);
  return *middle;
}

Duration Trace::step() const {
  return step(samples(Resource::kCpu) >= samples(Resource::kMemory) ? Resource::kCpu
                                                                    : Resource::kMemory);
}

size_t Trace::samples(Resource resource) const {
  return std::ranges::count_if(rows, [&](const Row& row) { return !is_gap(row.usage[resource]); });
}

}  // namespace na::history
