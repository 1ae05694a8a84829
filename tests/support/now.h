#pragma once

#include "base/time.h"

namespace na::test {

/// The present, for tests of code that reads no clock.
inline constexpr Instant kNow(1'800'000'000s);

}  // namespace na::test
