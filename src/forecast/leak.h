#pragma once

#include "history/series.h"

namespace na::forecast {

/// How much memory has grown in a day, if it has climbed steadily since the container's start, and
/// otherwise 0. A climb of less than a day may be a warm-up or the daily cycle, so that counts only
/// if the run before this start climbed too.
double leak_per_day(const history::Series& series, Instant started_at);

}  // namespace na::forecast
