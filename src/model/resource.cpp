#include "model/resource.h"

#include <algorithm>
#include <cmath>

namespace na::model {

Amount round_up(Resource resource, double usage) {
  // Rounding error must not turn 500m x 1.2 into 601m.
  constexpr double kNoise = 1e-6;
  const double bounded = std::clamp(usage, 0.0, static_cast<double>(kLargestAmount));
  const double granules = bounded / static_cast<double>(granule(resource));
  return static_cast<Amount>(std::ceil(granules - std::min(granules * kNoise, 0.01))) *
         granule(resource);
}

Amount scale_down(Amount amount, Amount by, Amount over) {
  return static_cast<Amount>(std::min<__int128_t>(__int128_t{amount} * by / over, kLargestAmount));
}

Amount scale_up(Amount amount, Amount by, Amount over) {
  return scale_down(amount, by, over) + (__int128_t{amount} * by % over != 0 ? 1 : 0);
}

Amount amount_of(Resource resource, Quantity quantity) {
  return std::clamp<Amount>(resource == Resource::kCpu ? quantity.milli() : quantity.whole(), 0,
                            kLargestAmount);
}

std::string format(Resource resource, Amount amount) {
  return resource == Resource::kCpu ? format_milli(amount) : format_binary(amount);
}

}  // namespace na::model
