#include "backtest/score.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/text.h"

namespace na::backtest {
namespace {

using history::Trace;

/// The first row after the warm-up. A long gap teaches nothing, so it is no part of the warm-up,
/// and no row is scored before there are enough samples for a forecast.
size_t first_scored(const Trace& trace, model::Resource resource) {
  const Duration long_gap = std::max(kDay, 2 * trace.step(resource));
  std::vector<std::pair<size_t, Duration>> samples;  // Each one's row, and the history before it.
  Instant before = trace.rows.front().at;
  Duration covered{};
  for (size_t i = 0; i < trace.rows.size(); ++i) {
    if (history::is_gap(trace.rows[i].usage[resource])) continue;
    const Duration gap = trace.rows[i].at - std::exchange(before, trace.rows[i].at);
    samples.emplace_back(i, covered += gap > long_gap ? 0s : gap);
  }
  return std::ranges::lower_bound(samples.begin() + forecast::kFewestSamples, samples.end(),
                                  warm_up(covered), {}, &std::pair<size_t, Duration>::second)
      ->first;
}

}  // namespace

void Tally::add(Instant at, double usage, model::Amount request, model::Amount before) {
  if (rows_++ == 0) first_at_ = at;
  if (std::exchange(latest_at_, at) != at || moments_ == 0) ++moments_;
  const model::Amount floored = std::max(request, least_);
  if (floored != std::max(before, least_)) ++sums_.changes_per_day;
  if (history::is_gap(usage)) return;

  const std::int64_t day = (at - first_at_) / kDay;
  if (std::exchange(day_, day) != day) ++days_;
  ++samples_;
  used_ += usage;
  requested_ += static_cast<double>(request);
  sums_.reserved += static_cast<double>(floored);
  step_excess_ += usage - static_cast<double>(floored);
  // As in history::Series, a step ends with the sample nearest to its end.
  const Duration spacing = at - std::exchange(sampled_at_, at);
  if (step_ == 0s || samples_ == 1 || at - step_ended_at_ + spacing / 2 >= step_) end_step(at);
}

void Tally::end_step(Instant at) {
  step_ended_at_ = at;
  ++steps_;
  const double excess = std::exchange(step_excess_, 0);
  if (excess <= 0) return;
  ++sums_.time_short;
  sums_.unmet += excess;
  if (std::exchange(bad_day_, day_) != day_) ++sums_.bad_days;
}

std::optional<Score> Tally::score() const {
  if (samples_ == 0 || latest_at_ == first_at_) return std::nullopt;
  const auto floor = static_cast<double>(kFloors[resource_]);
  const double pod_days = rows_ / moments_ * seconds(latest_at_ - first_at_) / seconds(kDay);
  return Score{sums_.reserved / samples_ / std::max(used_ / samples_, floor),
               sums_.time_short / steps_, sums_.unmet / std::max(used_, floor),
               sums_.bad_days / days_, sums_.changes_per_day / pod_days};
}

std::optional<std::string> too_short(const Trace& trace, model::Resource resource) {
  constexpr size_t kFewest = 2 * forecast::kFewestSamples;
  const size_t samples = trace.samples(resource);
  if (samples >= kFewest) return std::nullopt;
  return fmt::format("{} of {}, and a backtest needs {}", counted(samples, "sample"),
                     name_of(resource), kFewest);
}

bool is_finer_than(const Trace& trace, Duration step) {
  return trace.samples(model::Resource::kCpu) > 1 &&
         trace.step(model::Resource::kCpu) * 3 / 2 < step;
}

Tally tally_of(const Trace& trace, const Requests& requests, model::Resource resource,
               Duration step) {
  const bool by_steps = resource == model::Resource::kCpu && is_finer_than(trace, step);
  Tally tally(resource, true, by_steps ? step : 0s);
  if (too_short(trace, resource)) return tally;
  const auto& rows = trace.rows;
  const size_t first = first_scored(trace, resource);
  for (size_t i = first; i < rows.size(); ++i) {
    tally.add(rows[i].at, rows[i].usage[resource], requests[i][resource],
              requests[i == first ? i : i - 1][resource]);
  }
  return tally;
}

std::optional<Score> score(const history::Trace& trace, const Requests& requests,
                           model::Resource resource, Duration step) {
  return tally_of(trace, requests, resource, step).score();
}

bool beats(const Score& theirs, const Score& ours, model::Resource resource) {
  constexpr double kClearlyLess = 0.98;
  const double their_risk = theirs.risk(resource);
  const double our_risk = ours.risk(resource);
  return theirs.reserved <= ours.reserved && their_risk <= our_risk &&
         (theirs.reserved < kClearlyLess * ours.reserved || their_risk < kClearlyLess * our_risk);
}

Score combine(std::span<const Score> scores) {
  const auto count = static_cast<double>(scores.size());
  Score mean;
  for (const Score& one : scores) {
    mean.reserved += std::log(one.reserved) / count;
    mean.time_short += one.time_short / count;
    mean.unmet += one.unmet / count;
    mean.bad_days += one.bad_days / count;
    mean.changes_per_day += one.changes_per_day / count;
  }
  mean.reserved = std::exp(mean.reserved);
  return mean;
}

}  // namespace na::backtest
