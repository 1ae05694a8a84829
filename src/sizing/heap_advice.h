#pragma once

#include <optional>

#include "model/workload.h"

namespace na::sizing {

/// What is known of one container's JVMs. An amount that is not known is 0.
struct HeapAdvice {
  model::Amount heap = 0;
  model::Amount live = 0;
  model::Amount advised = 0;
  /// What all running pods together request for heap above that.
  model::Amount excess = 0;
};

/// Nothing if neither its options nor its metrics are a JVM's. It is only advice: a heap is fixed
/// at the start, and how much it needs depends on the collector.
std::optional<HeapAdvice> advise_heap(const model::Target& target, std::string_view container);

}  // namespace na::sizing
