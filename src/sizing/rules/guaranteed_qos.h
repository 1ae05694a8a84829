#pragma once

#include "sizing/limits.h"

namespace na::sizing::rules {

/// A Guaranteed pod's request falls only as far as its limit may. That binds only a resize in
/// place, so `paced` stays as it is.
inline void guaranteed_qos(SizeDecision& decision, const SizeInput& in) {
  const Amount from = in.from().request;
  if (!in.guaranteed || decision.next.request >= from) return;
  const auto stop_at = [&](Amount request, Reason reason) {
    decision.next.request = request;
    decision.reason = reason;
  };
  const Amount floor = lowest_limit(in);
  if (const auto reason = in.follow ? why_limit_stays(in) : Reason::kGuaranteedQos) {
    stop_at(from, *reason);
  } else if (decision.next.request >= floor) {
    return;
  } else if (floor < from && in.pacer().worth_changing(from, floor)) {
    stop_at(floor, Reason::kLimitNearUsage);
  } else {
    stop_at(from, from > in.policy.max ? Reason::kLimitNearUsage : Reason::kSmallChange);
  }
}

}  // namespace na::sizing::rules
