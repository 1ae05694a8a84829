#pragma once

#include "forecast/daily_peaks.h"
#include "sizing/limits.h"

namespace na::sizing::rules {

/// The work of a pod that has gone may fall to this one, so its peak holds a cut back.
inline void gone_pods_peak(SizeDecision& decision, const SizeInput& in) {
  constexpr double kMargin = 1 + forecast::DailyPeaks::kLeastMargin;
  if (in.own_need > 0) return;  // Its node allows for that.
  const Amount from = in.from().request;
  const Amount floor =
      std::min({from, in.policy.max, round_up(in.resource, in.estimate.inherited_peak * kMargin)});
  if (decision.paced.request >= floor) return;
  const bool worth_it = in.pacer().worth_changing(from, floor) || from > in.policy.max;
  decision.allow({worth_it ? floor : from, Reason::kGonePodsPeak});
}

}  // namespace na::sizing::rules
