#pragma once

#include <optional>
#include <span>
#include <string>

#include "backtest/recommenders.h"

namespace na::backtest {

/// The least that any rule is taken to request.
inline constexpr model::PerResource<model::Amount> kFloors{10, 32 * model::kMi};

/// How well requests served a trace.
struct Score {
  double reserved = 0;    ///< Mean request over mean usage.
  double time_short = 0;  ///< The share of samples, or for CPU of steps, above the request.
  double unmet = 0;       ///< Usage above the request, over all usage.
  double bad_days = 0;    ///< The share of days with any sample above the request.
  double changes_per_day = 0;

  /// Time short for CPU; bad days for memory, where one excess can kill.
  double risk(model::Resource resource) const {
    return resource == model::Resource::kCpu ? time_short : bad_days;
  }
};

/// Adds up how requests served the samples of one series, from any number of pods.
class Tally {
 public:
  Tally() = default;
  /// A rule's requests count as at least the floor. What a pod really has counts as it is.
  /// With a `step`, for one pod only, usage is judged by its mean over each step.
  explicit Tally(model::Resource resource, bool floored = true, Duration step = {})
      : resource_(resource), least_(floored ? kFloors[resource] : 0), step_(step) {}

  /// Times must not go back. `before` is the same pod's request at its previous sample.
  void add(Instant at, double usage, model::Amount request, model::Amount before);

  /// Nothing without samples at two times.
  std::optional<Score> score() const;
  double mean_request() const { return requested_ / samples_; }
  double mean_usage() const { return used_ / samples_; }

 private:
  void end_step(Instant at);

  model::Resource resource_{};
  model::Amount least_ = 0;
  Duration step_{};
  Instant sampled_at_;
  Instant step_ended_at_;
  double step_excess_ = 0;  ///< Usage less the request, summed over the open step.
  double steps_ = 0;
  Instant first_at_;
  Instant latest_at_;
  double rows_ = 0;
  double moments_ = 0;
  double samples_ = 0;
  double used_ = 0;
  double requested_ = 0;
  Score sums_;
  double days_ = 0;
  std::int64_t day_ = -1;
  std::int64_t bad_day_ = -1;
};

/// The start of a history that is not scored: two days, or half of one shorter than four.
constexpr Duration warm_up(Duration length) { return std::min(2 * kDay, length / 2); }

/// Why a trace says too little of a resource to be scored, if it does.
std::optional<std::string> too_short(const history::Trace& trace, model::Resource resource);

/// Whether several CPU samples make one forecast step. The risk is promised for their mean.
bool is_finer_than(const history::Trace& trace, Duration step);

/// Of the rows after the warm-up, or of none if the trace is too short. `step` is the forecast's.
Tally tally_of(const history::Trace& trace, const Requests& requests, model::Resource resource,
               Duration step = model::Horizon().step);

/// Nothing if the trace is too short.
std::optional<Score> score(const history::Trace& trace, const Requests& requests,
                           model::Resource resource, Duration step = model::Horizon().step);

/// Whether theirs is no worse in reserve or risk, and clearly better in one.
bool beats(const Score& theirs, const Score& ours, model::Resource resource);

/// A promise, a share of CPU time, is broken at 1.3 times its size.
inline bool breaks_promise(const Score& cpu, double promise) {
  return cpu.time_short > 1.3 * promise;
}

/// Every series counts once. `reserved` is a ratio, so it takes the geometric mean.
Score combine(std::span<const Score> scores);

}  // namespace na::backtest
