#include "sizing/pacing.h"

#include <algorithm>
#include <cstdlib>

namespace na::sizing {
namespace {

using model::Amount;

// A change has a price, in units of the series' usual slack, so that a rough series is not chased.
constexpr double kGrowthPrice = 0.25;
constexpr Duration kCutPrice = 24min;

}  // namespace

bool Pacer::worth_changing(Amount current, Amount wanted) const {
  const Amount change = std::abs(wanted - current);
  return change >= least_step(resource, policy) &&
         static_cast<double>(change) / static_cast<double>(std::max<Amount>(current, 1)) >=
             least_change(resource, policy, estimate.learned_margin);
}

Proposal Pacer::pace(Proposal wanted, Amount current, Instant now) const {
  if (wanted.request == current) return wanted;
  if (wanted.request > current) return pace_growth(wanted, current);
  if (!estimate.complete) return {current, estimate.why_incomplete};
  const Proposal cut = pace_cut(wanted, current, now);
  return cut.request > policy.max ? Proposal{policy.max, Reason::kMaximum} : cut;
}

Amount Pacer::lowest(Amount current, Instant now) const {
  const model::ScaleDown& rule = policy.scale_down;
  if (!estimate.complete || estimate.recently_limited || estimate.history < rule.min_history ||
      (estimate.last_cut && now - *estimate.last_cut < rule.interval))
    return current;
  const double least =
      std::max(estimate.siblings_need, static_cast<double>(current) * (1 - rule.max_percent / 100));
  return std::min(round_up(resource, least), current);
}

Proposal Pacer::pace_growth(Proposal wanted, Amount current) const {
  const bool capped_rescue = wanted.reason == Reason::kMaximum && estimate.recently_limited;
  if (current < policy.min || is_rescue(wanted.reason) || capped_rescue) return wanted;
  // However rough the series usually is, a shortage that lasts is not noise.
  const bool within_noise =
      !policy.min_change_percent && estimate.sustained <= static_cast<double>(current) &&
      static_cast<double>(wanted.request - current) < kGrowthPrice * estimate.slack;
  if (within_noise) return {current, Reason::kSmallChange};
  if (worth_changing(current, wanted.request)) return wanted;

  // Growth that is needed, but is less than the least step, takes a whole one.
  const bool needed =
      resource == model::Resource::kMemory || estimate.usage > static_cast<double>(current);
  const double share = static_cast<double>(wanted.request - current) /
                       static_cast<double>(std::max<Amount>(current, 1));
  if (!needed || share < least_change(resource, policy, estimate.learned_margin))
    return {current, Reason::kSmallChange};
  return {std::min(current + least_step(resource, policy), policy.max), wanted.reason};
}

Proposal Pacer::pace_cut(Proposal wanted, Amount current, Instant now) const {
  const model::ScaleDown& rule = policy.scale_down;
  if (!worth_changing(current, wanted.request)) return {current, Reason::kSmallChange};
  if (estimate.recently_limited) return {current, Reason::kRecentlyLimited};
  if (estimate.history < rule.min_history)
    return {current, Reason::kShortHistory, rule.min_history - estimate.history};
  if (estimate.last_cut && now - *estimate.last_cut < rule.interval)
    return {current, Reason::kCoolingDown, *estimate.last_cut + rule.interval - now};
  if (estimate.last_cut && rule.must_pay &&
      estimate.forgone < seconds(kCutPrice) * estimate.slack) {
    return {current, Reason::kSmallSaving};
  }
  if (const Amount siblings = round_up(resource, estimate.siblings_need);
      wanted.request < siblings) {
    wanted = {siblings < current && worth_changing(current, siblings) ? siblings : current,
              Reason::kNewReplica};
  }
  const Amount lowest =
      round_up(resource, static_cast<double>(current) * (1 - rule.max_percent / 100));
  return wanted.request < lowest ? Proposal{std::min(lowest, current), Reason::kCutLimited}
                                 : wanted;
}

}  // namespace na::sizing
