#include "estimate/file_cache.h"

#include <utility>

namespace na::estimate {
namespace {

constexpr double kNotableShare = 0.1;
constexpr Duration kNotableFor = 9 * kDay;
/// While samples have no split, as when metrics-server stands in for Prometheus, the cache is taken
/// to stay as it was.
constexpr Duration kSplitLasts = kDay;

}  // namespace

void FileCache::add(Instant at, double usage, double unreclaimable) {
  const auto second = static_cast<std::uint32_t>(at.time_since_epoch() / 1s);
  unreclaimable = std::min(unreclaimable, usage);
  peak_.advance(Instant(second_ * 1s), at);
  peak_.add(unreclaimable);
  if (usage - unreclaimable > kNotableShare * usage) notable_second_ = second;
  if (std::exchange(second_, second) == second && unreclaimable < unreclaimable_) return;
  unreclaimable_ = static_cast<float>(unreclaimable);
  cache_ = static_cast<float>(usage - unreclaimable);
}

std::optional<CacheSplit> FileCache::split(double usage, Instant at) const {
  const Duration age = at - Instant(second_ * 1s);
  if (age > kSplitLasts || at - Instant(notable_second_ * 1s) > kNotableFor) return std::nullopt;
  const auto used = static_cast<float>(usage);
  const float now = std::min(used, std::max(unreclaimable_, age >= 1s ? used - cache_ : 0));
  return CacheSplit{now, std::max(now, static_cast<float>(peak_.value()))};
}

}  // namespace na::estimate
