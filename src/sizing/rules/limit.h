#pragma once

#include "sizing/limits.h"

namespace na::sizing::rules {

inline Amount limit_for(Amount request, Size from, const SizeInput& in) {
  if (from.limit == 0 || request == from.request) return from.limit;
  if (in.guaranteed) return request;
  if (!in.follow) return std::max(from.limit, request);
  const double ratio =
      static_cast<double>(in.follow->limit) / static_cast<double>(in.follow->request);
  const Amount followed =
      std::max(request, round_up(in.resource, static_cast<double>(request) * ratio));
  if (request > from.request) return std::max(from.limit, followed);
  if (why_limit_stays(in)) return from.limit;
  const Amount theirs = in.manual_raise ? in.manual_raise->size.limit : 0;
  return std::min(from.limit, std::max({followed, lowest_limit(in), theirs}));
}

/// Gives the request its limit, by `resize.limits`. No limit is ever added or removed.
inline void limit(SizeDecision& decision, const SizeInput& in) {
  decision.next.limit = limit_for(decision.next.request, in.from(), in);
  if (in.guaranteed || !needs_rescue(in, decision.recommended)) return;
  const Amount original = in.estimate.oom_floor > 0 ? in.original.value_or(Size()).limit : 0;
  decision.needed_limit =
      std::min(decision.next.limit, std::max(decision.recommended.request, original));
}

}  // namespace na::sizing::rules
