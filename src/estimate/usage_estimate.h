#pragma once

#include <optional>

#include "base/time.h"
#include "model/reason.h"
#include "model/resource.h"

namespace na::estimate {

/// A need that holds through the daily and weekly cycles, and the peak that it covers.
struct Lasting {
  double need = 0;
  double peak = 0;
};

/// The levels by which a node's room is shared. None has a margin.
struct Levels {
  float forecast = 0;    ///< For memory, no less than the last hour's peak.
  float usual_peak = 0;  ///< For CPU, what most half hours of the last week stayed below.
  float weeks_peak = 0;
};

/// The part of a container's memory that is not file cache.
struct CacheSplit {
  float unreclaimable = 0;
  float unreclaimable_peak = 0;
};

/// All that deciding needs to know of the past of one resource of one pod's container.
struct UsageEstimate {
  double need = 0;  ///< Margin included.
  model::Reason rule = model::Reason::kForecast;
  double usage = 0;      ///< The latest sample.
  double sustained = 0;  ///< What usage has stayed at or above for three steps.
  double peak = 0;       ///< What a limit must stay clear of.

  /// For a replica too new to be judged by its own usage, what its siblings need; otherwise 0.
  double siblings_need = 0;
  Duration history{};
  std::optional<Instant> last_cut;
  bool complete = true;  ///< The source is healthy, and its latest answer covered this replica.
  model::Reason why_incomplete = model::Reason::kDoubtfulData;
  bool recently_limited = false;

  bool learned_margin = false;
  double slack = 0;    ///< The usual gap between need and usage: the yardstick for a change.
  double forgone = 0;  ///< What a cut would have saved by now, in amount times seconds.

  Lasting lasting;
  Lasting lasting_of_busiest;   ///< For a pod that may take over from any of its siblings.
  bool start_seen = true;       ///< For memory: the samples include a start of the container.
  model::Amount oom_floor = 0;  ///< What an OOM kill calls for, as request and as limit.
  bool limit_in_doubt = false;  ///< See OomKills::limit_in_doubt. Only while the container runs.
  /// For memory, the peak of a pod that has gone, whose work may now fall to this one. It holds
  /// back cuts, but is no reason to grow.
  double inherited_peak = 0;
  Levels levels;
  float least_in_window = 0;              ///< What a window asks for. `need` includes it.
  std::optional<CacheSplit> cache_split;  ///< Set if file cache is a notable part of its usage.
  std::optional<model::Reason> no_cuts;   ///< Why it may only grow for now.
};

/// How far above the peak a limit of our making stays. It keeps usage from `is_near_limit`, so a
/// cut is never followed by a rescue.
inline constexpr double kLimitClearance = 1.25;

/// Usage this near a limit is being held down by it.
constexpr bool is_near_limit(double usage, model::Amount limit) {
  return limit > 0 && usage >= 0.9 * static_cast<double>(limit);
}

}  // namespace na::estimate
