#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "history/replica_load.h"
#include "history/series.h"
#include "model/pod.h"

namespace na::estimate {

/// How a replica's request relates to what we want for it.
enum class Control : std::uint8_t {
  kAdvised,      ///< We only recommend.
  kHeld,         ///< A bound, an obstacle or the kubelet keeps it elsewhere.
  kFollowsPlan,  ///< It follows our plans.
};

/// One resource of one pod's container: its load, and how well its request has served. A large
/// cluster has 400,000, so every byte counts.
class ReplicaStats {
 public:
  struct Outcome {
    bool for_calibration = false;
    bool for_report = false;
  };

  /// `in_force` is unset for samples from the past, when the size is unknown.
  void add(model::Resource resource, Instant at, double usage, double typical,
           std::optional<model::Size> in_force);

  /// Whether the replica has been short in this step; nothing if it was not there for all of it.
  /// Calibration judges the request only while that is ours, and otherwise the need, or a bound
  /// would wind the margin up or down without end.
  std::optional<Outcome> outcome() const;

  /// Makes this step count as short, whatever its usage.
  void note_shortage() { step_short_ = true; }
  /// Starts a step in which the replica is thought to need this much. What a cut to that would
  /// save adds up for as long as it is at least `least_change` of the request.
  void begin_step(double need, double least_change, Duration step);

  /// Whether `usage` is the first since `begin_day` to be above the request, or above the need
  /// while we only advise.
  bool is_first_excess_today(double usage);
  void begin_day() { short_today_ = false; }

  /// See ReplicaLoad::hold_latest.
  void hold_latest() { load_.hold_latest(); }
  /// The same for the mean of the step that is ending.
  void hold_step() {
    if (step_samples_ > 0) load_.hold(step_.usage / static_cast<float>(step_samples_));
  }

  void set_control(Control control) { control_ = control; }
  void record_cut(Instant now) { last_cut_ = std::max(last_cut_, now); }
  /// Keeps the time since the last cut as it was, when the clock has been set.
  void shift_clock(Duration jump);

  /// Takes any resize of its pod that it may not have heard of for a cut, so that neither a crash
  /// nor a lost checkpoint lets the next cut come early. After the first call that is only one from
  /// before the takeover, which a cache that lagged may show late.
  void account_for(std::optional<Instant> resized_at, Instant saved_at, Instant took_over_at);
  bool accounted_for() const { return origin_ == Origin::kAccountedFor; }

  const history::ReplicaLoad& load() const { return load_; }
  std::optional<Instant> last_cut() const {
    return last_cut_ > Instant() ? std::optional(last_cut_) : std::nullopt;
  }
  double forgone() const { return forgone_; }
  /// Whether a limit held usage down so lately that samples may still be showing that limit.
  bool recently_limited(Duration step) const;

  /// Without its open step, which no longer has all of its samples.
  void archive(Archive& archive);

 private:
  enum class Origin : std::uint8_t { kNew, kRestored, kAccountedFor };

  struct Step {
    float need = -1;  ///< Negative until a step has begun.
    float usage = 0;  ///< Summed over its samples, like the request.
    float request = 0;
  };
  static constexpr std::uint16_t kMostSamples = 510;

  [[no_unique_address]] history::ReplicaLoad load_;
  // These six fill the padding at the end of the load.
  std::uint16_t step_samples_ : 9 = 0;
  bool short_today_ : 1 = false;
  bool step_short_ : 1 = false;
  bool step_request_known_ : 1 = true;
  Control control_ : 2 = Control::kAdvised;
  Origin origin_ : 2 = Origin::kNew;

  Instant last_cut_;
  Step step_;
  std::uint32_t near_limit_second_ = 0;  ///< Since the epoch.
  float request_ = 0;                    ///< In force at the latest sample; 0 if unknown.
  float forgone_ = 0;
};

static_assert(sizeof(ReplicaStats) == 88);

}  // namespace na::estimate
