#pragma once

#include <optional>

#include "estimate/usage_estimate.h"
#include "model/pod.h"
#include "model/settings.h"
#include "sizing/pacing.h"

namespace na::sizing {

/// A size that someone else chose, in the template or on the pod.
struct ManualRaise {
  model::Size size;
  Instant until;
};

/// One resource of one container, and everything that bears on its size.
struct SizeInput {
  model::Resource resource{};
  estimate::UsageEstimate estimate;
  model::ResourcePolicy policy;
  model::Size spec;
  model::Size in_force;
  model::ResizeState resize = model::ResizeState::kNone;
  bool guaranteed = false;
  bool fixed_headroom = false;
  bool may_lower_limit = true;  ///< As far as the cluster's version goes.
  /// With `limits: Follow`, the size whose ratio of limit to request is kept.
  std::optional<model::Size> follow;
  model::Runtime runtime;  ///< What the running process believes.
  bool withdraw = false;   ///< A pending resize is to be taken back now.
  bool starting = false;   ///< Its pod is not Ready.
  /// Its size before our first change; unset if that is unknown, or someone else has resized it.
  std::optional<model::Size> original;
  std::optional<ManualRaise> manual_raise;
  model::Amount former_min = 0;  ///< A `min` that has held it up, and has been lowered since.
};

struct SizeDecision {
  Proposal recommended;  ///< What it should have, whether or not it can have it now.
  model::Size next;      ///< What to ask for now; the spec itself if nothing changes.
  Reason reason{};       ///< The rule that decided `next`.
  Proposal paced;        ///< How far pacing lets it go now, if nothing else stood in the way.
  /// How much of `next.limit` it needs even if its request cannot grow. A limit takes no room.
  model::Amount needed_limit = 0;
};

/// The least limit that is clear of the peak, and of any OOM kill.
model::Amount clear_of_peak(const SizeInput& input);

/// The least that a limit may be lowered to: clear of that, and of an inherited peak.
model::Amount lowest_limit(const SizeInput& input);

/// Whether it is being throttled or killed, so that no growth is too small or has to wait.
bool needs_rescue(const SizeInput& input, Proposal wanted);

/// The least memory for a process with these fixed heaps and caches; 0 if it has none.
model::Amount heap_with_overhead(const model::Runtime& runtime);

/// How much of the memory request in `size` its heaps keep, with those that are a share of the
/// limit.
model::Amount request_for_heap(model::Runtime runtime, model::Size size);

SizeDecision decide(const SizeInput& input, Instant now);

}  // namespace na::sizing
