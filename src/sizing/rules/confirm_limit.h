#pragma once

#include "sizing/limits.h"

namespace na::sizing::rules {

/// A raise that found its container dead may not have reached the pod's cgroup: see
/// OomKills::limit_in_doubt. Any change of the limit makes the kubelet set that too.
inline void confirm_limit(SizeDecision& decision, const SizeInput& in) {
  const Amount limit = in.spec.limit + granule(in.resource);
  if (!in.estimate.limit_in_doubt || is_held_back(in.resize) ||
      decision.next.limit != in.spec.limit || in.spec != in.in_force || in.spec.limit == 0 ||
      limit > in.policy.max)
    return;
  decision.raise_limit(limit, in.guaranteed, Reason::kOomKill);
}

}  // namespace na::sizing::rules
