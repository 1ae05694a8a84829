#pragma once

#include "sizing/limits.h"

namespace na::sizing::rules {

/// Where the memory limit will equal the request, any excess is a kill, so the margin is wider.
inline void oom_margin(SizeDecision& decision, const SizeInput& in) {
  const Proposal wanted = decision.recommended;
  if (in.resource != Resource::kMemory || in.fixed_headroom || wanted.reason == Reason::kNearLimit)
    return;
  const bool follows_exactly = in.follow && in.follow->limit == in.follow->request;
  const bool limit_will_equal =
      in.spec.limit > 0 && (in.guaranteed || follows_exactly || wanted.request >= in.spec.limit);
  if (limit_will_equal && wanted.request < clear_of_peak(in))
    decision.recommend({clear_of_peak(in), Reason::kOomMargin});
}

}  // namespace na::sizing::rules
