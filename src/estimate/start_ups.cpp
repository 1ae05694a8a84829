#include "estimate/start_ups.h"

#include <algorithm>

#include "base/text.h"
#include "estimate/usage_estimate.h"

namespace na::estimate {
namespace {

constexpr size_t kMostStartsKept = 3;
/// A pod without a readiness probe is Ready at once, and its times are whole seconds.
constexpr Duration kShortestStartUp = 2s;
/// A start that a limit held back needs more than it used, by an unknown amount.
constexpr double kNeedOverThrottled = 1.5;
/// Some waiting is usual in a burst, and a larger request can make a node autoscaler loop.
constexpr float kStalledStart = 0.25F;
/// With the request raised, starts no longer stall, and so cannot show that it is still needed.
constexpr Duration kStallCountsFor = 14 * kDay;

}  // namespace

/// A rate over a window that is longer than the start spreads the start over all of it.
double StartUps::Start::level() const {
  constexpr double kMostSpread = 4;
  const double spread =
      ready ? std::clamp(seconds(window) / seconds(std::max(length, kShortestStartUp)), 1.0,
                         kMostSpread)
            : 1;
  const double steady = std::min(after.value_or(peak), peak);
  const double used = steady + (peak - steady) * spread;
  return limit > 0 ? std::max(peak, std::min(used, static_cast<double>(limit))) : used;
}

StartUps::Start* StartUps::find(const history::Reading& reading, Instant began) {
  const auto starts = containers_.find(reading.container);
  if (starts == containers_.end()) return nullptr;
  const auto found = std::ranges::find_if(starts->second.latest, [&](const Start& start) {
    return start.began == began && start.pod == stable_hash(reading.pod);
  });
  return found == starts->second.latest.end() ? nullptr : &*found;
}

StartUps::Start* StartUps::begin(const history::Reading& reading, Instant began, Instant now) {
  std::vector<Start>& latest = containers_[reading.container].latest;
  if (latest.size() >= kMostStartsKept) {
    const Start& oldest = latest.front();
    const bool under_way =
        !oldest.after && now <= oldest.began + oldest.length + oldest.window + 1min;
    if (under_way || began <= oldest.began) return nullptr;
    latest.erase(latest.begin());
  }
  return &latest.emplace_back(stable_hash(reading.pod), began);
}

bool StartUps::add(const history::Frame& frame, const history::Reading& reading,
                   std::optional<model::StartUpTimes> times, model::Amount limit) {
  const double usage = history::usage_or_gap(model::Resource::kCpu, reading.usage.cpu);
  if (!times || history::is_gap(usage)) return false;
  const Duration length = times->ready.value_or(frame.at) - times->began;
  if (length > model::kLongestStartUp || frame.at < times->began) return false;

  Start* start = find(reading, times->began);
  if (length < kShortestStartUp && times->ready) {
    if (start == nullptr) return false;
    std::vector<Start>& latest = containers_[reading.container].latest;
    latest.erase(latest.begin() + (start - latest.data()));
    if (latest.empty()) containers_.erase(reading.container);
    return false;
  }
  // Its pod has lost readiness for a while since.
  if (start != nullptr && start->after) return false;
  if (times->ready && frame.at >= *times->ready + frame.window + 1s) {
    if (start != nullptr)
      *start = {start->pod,  start->began, length,        true,
                start->peak, start->limit, start->window, usage};
    return false;
  }
  if (start == nullptr) start = begin(reading, times->began, frame.at);
  if (start == nullptr) return true;
  start->length = length;
  start->ready = times->ready.has_value();
  if (usage > start->peak) start->limit = std::max(start->limit, limit);
  start->peak = std::max(start->peak, usage);
  start->window = frame.window;
  // Throttling counts as a stall too, and is the limit's doing.
  if (reading.pressure.stalled.cpu >= kStalledStart && !reading.pressure.is_throttled() &&
      !is_near_limit(usage, limit))
    containers_[reading.container].stalled_at = frame.at;
  return true;
}

std::vector<model::StartUpCpu> StartUps::needs(Instant now) const {
  std::vector<model::StartUpCpu> all;
  for (const auto& [container, starts] : containers_) {
    model::StartUpCpu& need = all.emplace_back(container);
    for (const Start& start : starts.latest) {
      const double level = start.level();
      const double margin =
          is_near_limit(level, start.limit) ? kNeedOverThrottled : kLimitClearance;
      need.limit = std::max(need.limit, round_up(model::Resource::kCpu, level * margin));
      need.length =
          std::max<Duration>(need.length, std::chrono::ceil<std::chrono::seconds>(start.length));
    }
    // A start that stalls uses less than it wants, so its request gets the limit's margin.
    if (now - starts.stalled_at < kStallCountsFor) need.request = need.limit;
  }
  return all;
}

}  // namespace na::estimate
