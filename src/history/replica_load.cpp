#include "history/replica_load.h"

#include <algorithm>
#include <cmath>

namespace na::history {
namespace {

/// CPU load moves between replicas within minutes. Memory once needed may be needed again.
constexpr model::PerResource<Duration> kHalfLife{.cpu = 10min, .memory = 5 * kDay};

/// A standby's tenfold spike says little about a leader forty times its size, so the part of a
/// replica's load above the typical follows the typical replica's forecast only this far.
constexpr double kMostRiseOfExcess = 1.5;

}  // namespace

void ReplicaLoad::add(model::Resource resource, Instant at, double usage, double typical) {
  if (samples_++ == 0) {
    latest_at_ = at;
    first_second_ = static_cast<std::uint32_t>(at.time_since_epoch() / 1s);
  }
  held_.advance(latest_at_, at);

  const double kept = std::exp2(-seconds(at - latest_at_) / seconds(kHalfLife[resource]));
  own_peak_ = static_cast<float>(std::max(own_peak_ * kept, usage));
  typical_peak_ = static_cast<float>(std::max(typical_peak_ * kept, typical));
  recent_peak_.add(at, usage);
  latest_ = static_cast<float>(usage);
  latest_at_ = at;
}

double ReplicaLoad::scale(double typical) const {
  if (own_peak_ == typical_peak_) return typical;
  if (own_peak_ < typical_peak_) return typical * own_peak_ / typical_peak_;
  const double rise = typical_peak_ > 0 ? typical / typical_peak_ : 1;
  return typical + (own_peak_ - typical_peak_) * std::clamp(rise, 1.0, kMostRiseOfExcess);
}

}  // namespace na::history
