#pragma once

#include "sizing/limits.h"

namespace na::sizing::rules {

/// A process may yet fill the heap that it was promised at its start.
inline void runtime_heap(SizeDecision& decision, const SizeInput& in) {
  const Size from = in.from();
  if (in.resource != Resource::kMemory || decision.paced.request >= from.request) return;
  const Amount floor = in.guaranteed && in.runtime.heap_percent > 0
                           ? from.request
                           : request_for_heap(in.runtime, from);
  if (decision.paced.request < floor) decision.allow({floor, Reason::kRuntimeHeap});
}

}  // namespace na::sizing::rules
