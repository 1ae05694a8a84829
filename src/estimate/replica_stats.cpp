#include "estimate/replica_stats.h"

#include <algorithm>
#include <utility>

#include "base/archive.h"
#include "estimate/usage_estimate.h"

namespace na::estimate {

void ReplicaStats::add(model::Resource resource, Instant at, double usage, double typical,
                       std::optional<model::Size> in_force) {
  load_.add(resource, at, usage, typical);
  const auto [request, limit] = in_force.value_or(model::Size{});
  const auto held = static_cast<float>(request);
  if (std::exchange(request_, held) != held) forgone_ = 0;
  if (step_samples_ == kMostSamples) {  // Halving all three keeps the means.
    step_samples_ = kMostSamples / 2;
    step_.usage /= 2;
    step_.request /= 2;
  }
  ++step_samples_;
  step_.usage += static_cast<float>(usage);
  step_.request += held;
  step_request_known_ = step_request_known_ && in_force;
  if (!is_near_limit(usage, limit)) return;
  step_short_ = true;
  near_limit_second_ = static_cast<std::uint32_t>(at.time_since_epoch() / 1s);
}

bool ReplicaStats::recently_limited(Duration step) const {
  return near_limit_second_ > 0 &&
         load_.latest_at() - Instant(near_limit_second_ * 1s) < std::max<Duration>(3 * step, 5min);
}

void ReplicaStats::shift_clock(Duration jump) {
  if (last_cut()) last_cut_ += jump;
}

void ReplicaStats::account_for(std::optional<Instant> resized_at, Instant saved_at,
                               Instant took_over_at) {
  const bool unheard_of =
      origin_ == Origin::kNew ||
      (resized_at > saved_at && (origin_ == Origin::kRestored || resized_at <= took_over_at));
  if (resized_at && unheard_of) record_cut(*resized_at);
  origin_ = Origin::kAccountedFor;
}

void ReplicaStats::archive(Archive& archive) {
  archive(load_, last_cut_, near_limit_second_, request_, forgone_);
  if (archive.is_reading()) origin_ = Origin::kRestored;
}

std::optional<ReplicaStats::Outcome> ReplicaStats::outcome() const {
  if (step_samples_ == 0 || step_.need < 0) return std::nullopt;
  const bool over_request = step_.usage > step_.request;
  // Summing in floats must not turn usage that equals the need into an excess.
  const bool over_need = step_.usage / static_cast<float>(step_samples_) > step_.need * 1.00001F;
  const Control control = step_request_known_ ? control_ : Control::kAdvised;
  return Outcome{step_short_ || (control == Control::kFollowsPlan ? over_request : over_need),
                 step_short_ || (control == Control::kAdvised ? over_need : over_request)};
}

bool ReplicaStats::is_first_excess_today(double usage) {
  const float allowed = control_ == Control::kAdvised || request_ == 0 ? step_.need : request_;
  if (short_today_ || allowed <= 0 || usage <= allowed) return false;
  short_today_ = true;
  return true;
}

void ReplicaStats::begin_step(double need, double least_change, Duration step) {
  step_ = {.need = static_cast<float>(need)};
  step_samples_ = 0;
  step_short_ = false;
  step_request_known_ = true;
  const auto request = static_cast<double>(request_);
  const double saving = request - need;
  forgone_ =
      saving >= least_change * request ? forgone_ + static_cast<float>(saving * seconds(step)) : 0;
}

}  // namespace na::estimate
