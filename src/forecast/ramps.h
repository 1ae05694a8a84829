#pragma once

#include "history/slots.h"

namespace na::forecast {

/// A rise in usage that recurs at the same time of day or week.
struct Ramp {
  Instant at;  ///< The start of the half hour in which it came on earlier days.
  double level = 0;
};

/// The level that a recurring ramp is about to reach, or kNoCode. It changes only once a slot.
/// This is a rule and not learned, because one step a week is too rare for a quantile to care
/// about.
history::Code due_ramp(const history::CoarseSlots& slots, Duration horizon);

/// When the ramp that `due_ramp` has found is expected: as on the latest day that had one. That may
/// be up to an hour ago, if it is late.
Instant ramp_time(const history::CoarseSlots& slots, Duration horizon);

}  // namespace na::forecast
