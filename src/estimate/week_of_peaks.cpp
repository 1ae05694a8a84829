#include "estimate/week_of_peaks.h"

#include <algorithm>

namespace na::estimate {

void WeekOfPeaks::add(const history::Series& series, Instant now, Instant from) {
  const history::CoarseSlots& slots = series.coarse();
  const std::int64_t lag =
      std::max<std::int64_t>(now.time_since_epoch() / kWidth - slots.newest(), 0);
  std::array<history::Code, kSlots> codes{};
  const auto counted = std::min<std::int64_t>((now - from) / kWidth, kSlots);
  for (int age = 0; age < counted; ++age) codes.at(age) = slots.ago(age - lag);
  const history::Code top = std::ranges::max(codes);
  for (int age = kPerDay; age < kSlots; ++age) {
    if (codes.at(age) == history::kNoCode) codes.at(age) = codes.at(age - kPerDay);
  }
  for (int age = kSlots - 1; age >= 0; --age) {
    history::Code& code = codes.at(age);
    if (code == history::kNoCode) code = age + kPerDay < kSlots ? codes.at(age + kPerDay) : top;
    by_age.at(age) += static_cast<float>(history::decode(code));
  }
  highest += static_cast<float>(history::decode(top));
  retained = std::max(retained, std::min(series.retained(), now - from));
}

}  // namespace na::estimate
