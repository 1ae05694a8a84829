#pragma once

#include "sizing/size_input.h"

// What several rules need to know about limits and heaps.

namespace na::sizing {

/// What keeps a limit where it is, whatever the usage.
std::optional<Reason> why_limit_stays(const SizeInput& in);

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

}  // namespace na::sizing
