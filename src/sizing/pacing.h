#pragma once

#include "estimate/usage_estimate.h"
#include "model/reason.h"
#include "model/settings.h"

namespace na::sizing {

using model::Reason;

struct Proposal {
  model::Amount request = 0;
  Reason reason = Reason::kForecast;
  Duration wait{};  ///< How much longer `reason` will hold a cut back, where that is known.
};

/// The rules of pacing for one resource of one container.
struct Pacer {
  model::Resource resource;
  const estimate::UsageEstimate& estimate;
  const model::ResourcePolicy& policy;

  bool worth_changing(model::Amount current, model::Amount wanted) const;

  /// How far to go now toward `wanted`, which must be within the policy's bounds. Growth is never
  /// delayed. In order of precedence: nothing shrinks on doubtful data; the bounds hold; a cut
  /// obeys `scale_down`.
  Proposal pace(Proposal wanted, model::Amount current, Instant now) const;

  /// The least that a cut could leave now, if it made room for another pod. Such a cut need not pay
  /// for itself.
  model::Amount lowest(model::Amount current, Instant now) const;

 private:
  Proposal pace_growth(Proposal wanted, model::Amount current) const;
  Proposal pace_cut(Proposal wanted, model::Amount current, Instant now) const;
};

}  // namespace na::sizing
