#include "sizing/oom_kills.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace na::sizing {
namespace {

using model::Amount;
using model::Resource;

constexpr Amount kLeastRaise = 100 * model::kMi;
/// A container that dies again with more gets a bolder step, in percent of what it had.
constexpr std::array<Amount, 3> kSteps{120, 150, 200};
/// Well beyond the kubelet's longest back-off of five minutes.
constexpr Duration kCrashLoop = 30min;
constexpr Duration kRaiseTakes = 3s;

Amount raised(Amount had, Amount percent) {
  const Amount amount = std::max(model::scale_up(had, percent, 100), had + kLeastRaise);
  return round_down(Resource::kMemory, amount + model::kMi - 1);
}

}  // namespace

double fading(Duration age) { return std::exp2(-std::max(seconds(age) / seconds(kDay) - 1, 0.0)); }

Amount faded(const model::OomFloor& floor, Instant now) {
  const double amount = static_cast<double>(floor.amount) * fading(now - floor.killed_at);
  return amount < model::kMi ? 0 : round_up(Resource::kMemory, amount);
}

Amount raised_after_kill(Amount had) { return raised(had, kSteps.front()); }

bool OomKills::observe(const model::Container& container, double recent_peak,
                       const model::OomFloor* known, Amount least, Instant now) {
  has_used_more_ = has_used_more_ || recent_peak > static_cast<double>(killed_with_);
  if (!container.oom_killed_at || *container.oom_killed_at <= floor_.killed_at) return false;
  const Instant at = *container.oom_killed_at;
  // Of an old kill that it has recovered from, the size that it had then is not known,
  // but an earlier leader may have left a floor for it.
  if (container.running && now - at > kCrashLoop) {
    if (known != nullptr && at <= known->killed_at) floor_ = {container.name, known->amount, at};
    return false;
  }

  const model::Size size = container.granted(Resource::kMemory);
  Amount had = size.limit > 0 ? size.limit
                              : std::max(size.request, round_up(Resource::kMemory, recent_peak));
  if (raise_.from > 0 && at <= raise_.at + kRaiseTakes) {
    had = std::min(had, raise_.from);
    raise_.met_it_running = false;
  }

  if (has_used_more_ || at - floor_.killed_at > kCrashLoop) {
    futile_raises_ = 0;
  } else if (had > killed_with_) {
    ++futile_raises_;
  }
  Amount amount = floor_.amount;
  if (futile_raises_ < kSteps.size()) amount = raised(had, kSteps.at(futile_raises_));
  amount = std::max(amount, least);
  if (known != nullptr && at <= known->killed_at) amount = std::min(amount, known->amount);
  floor_ = {container.name, amount, at};
  killed_with_ = had;
  has_used_more_ = false;
  return true;
}

bool OomKills::limit_in_doubt(Instant now) const {
  return !raise_.met_it_running && !has_used_more_ && now - floor_.killed_at <= kCrashLoop;
}

bool OomKills::idle(Instant now) const {
  return faded(floor_, now) == 0 && now - raise_.at > kCrashLoop;
}

bool OomKills::ineffective(Instant now) const {
  return futile_raises_ >= kSteps.size() && !has_used_more_ && now - floor_.killed_at <= kCrashLoop;
}

}  // namespace na::sizing
