#include "sizing/resource_claim.h"

#include <algorithm>
#include <cmath>

#include "sizing/rules.h"

namespace na::sizing {
namespace {

/// As far down as pacing and the guards would let it go now.
Amount lowest_request(const SizeInput& in) {
  SizeDecision trial{.next = in.from()};
  trial.allow({in.pacer().lowest(in.from().request, in.now)});
  if (trial.next.request < in.from().request) apply_cut_guards(trial, in);
  return trial.next.request;
}

/// Growth that is needed, but is less than the least step, takes a whole one.
Amount need_in_whole_steps(const SizeInput& in) {
  const Amount need = round_up(in.resource, in.estimate.need);
  const Amount has = in.from().request;
  if (need <= has || has >= in.policy.max) return need;
  return std::max(need, in.pacer().pace({std::min(need, in.policy.max)}, has, in.now).request);
}

/// A day shows the daily cycle and a week the weekly one. Until then, whoever wrote the template
/// may know of a peak that is still to come.
double least_kept(const SizeInput& in) {
  constexpr double kShareInFirstWeek = 0.3;
  const auto original = static_cast<double>(in.original.value_or(in.spec).request);
  if (in.estimate.history < kDay) return original;
  return in.estimate.history < 7 * kDay ? kShareInFirstWeek * original : 0;
}

ResourceClaim cpu_claim(const SizeInput& in, float need) {
  constexpr float kPart = 0.6F;
  constexpr float kSlackAboveUsual = 0.25F;
  const estimate::UsageEstimate& estimate = in.estimate;
  const float forecast = std::min(estimate.levels.forecast, need);
  const float usual = estimate.levels.usual_peak;
  const auto slack = static_cast<float>(estimate.learned_margin ? estimate.slack : need - forecast);
  const auto kept = static_cast<float>(least_kept(in));
  const bool first_day = estimate.history < kDay;
  const float top =
      std::max(std::max(need, usual) + kSlackAboveUsual * slack, first_day ? kept : 0);
  const float peak = std::max(std::max(top, estimate.levels.weeks_peak) + slack, kept);
  return {.curve = {{0, std::min(forecast, kPart * usual), std::min(forecast, usual), forecast,
                     need, top, peak}},
          .sustained = static_cast<float>(estimate.sustained),
          .slack = slack,
          .least_kept = kept,
          .first_day = first_day};
}

/// It runs from just above recent usage, which no neighbour's need can take, to its own margin.
ResourceClaim memory_claim(const SizeInput& in, float need) {
  // Its share is changed only by a part of this. With more, a node stays far above what it keeps.
  constexpr float kSlackPerMargin = 0.3F;
  const float own = std::max(need, static_cast<float>(round_up(in.resource, in.own_need)));
  return {.curve = {{need, need, need, need, need, (need + own) / 2, own}},
          .sustained = need,
          .slack = (own - need) * kSlackPerMargin};
}

}  // namespace

double RequestCurve::at(double level) const {
  const size_t below = std::min(static_cast<size_t>(level), kLevels - 2);
  const double from = requests[below];
  return from + (requests[below + 1] - from) * (level - static_cast<double>(below));
}

double RequestCurve::level_for(double request) const {
  const auto* above = std::ranges::upper_bound(requests, request);
  if (above == requests.begin()) return kLeast;
  if (above == requests.end()) return kWeeksPeak;
  const double from = *(above - 1);
  return static_cast<double>(above - requests.begin() - 1) + (request - from) / (*above - from);
}

void RequestCurve::clamp(float least, float most) {
  for (float& request : requests) request = std::max(std::min(request, most), least);
}

RequestCurve& RequestCurve::operator+=(const RequestCurve& other) {
  for (size_t level = 0; level < kLevels; ++level) requests[level] += other.requests[level];
  return *this;
}

ResourceClaim& ResourceClaim::operator+=(const ResourceClaim& other) {
  curve += other.curve;
  sustained += other.sustained;
  slack += other.slack;
  least_step += other.least_step;
  weeks_peak += other.weeks_peak;
  floor += other.floor;
  least_kept += other.least_kept;
  first_day = first_day || other.first_day;
  return *this;
}

ResourceClaim claim_of(const SizeInput& in, Amount least, Amount most) {
  const auto need = static_cast<float>(need_in_whole_steps(in));
  ResourceClaim claim =
      in.resource == Resource::kCpu ? cpu_claim(in, need) : memory_claim(in, need);
  claim.least_step =
      static_cast<float>(std::max(static_cast<double>(least_step(in.resource, in.policy)),
                                  least_change(in.resource, in.policy, in.estimate.learned_margin) *
                                      static_cast<double>(in.from().request)));
  claim.weeks_peak = in.estimate.levels.weeks_peak;
  claim.floor = static_cast<float>(std::max(least, in.policy.min));
  // Room that is only being kept is no reason to raise a limit.
  if (in.spec.limit > 0 && !in.follow)
    most = std::min(most, std::max(in.spec.limit, static_cast<Amount>(need)));
  claim.curve.clamp(static_cast<float>(std::max({least, in.policy.min, lowest_request(in)})),
                    static_cast<float>(std::min(most, in.policy.max)));

  const auto unit = static_cast<float>(granule(in.resource));
  for (float& request : claim.curve.requests) request /= unit;
  for (float* amount : {&claim.sustained, &claim.slack, &claim.least_step, &claim.weeks_peak,
                        &claim.floor, &claim.least_kept})
    *amount /= unit;
  return claim;
}

ResourceClaim claim_without_samples(Amount request) {
  ResourceClaim claim;
  claim.curve.requests.fill(static_cast<float>(request));
  return claim;
}

}  // namespace na::sizing
