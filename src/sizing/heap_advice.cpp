#include "sizing/heap_advice.h"

#include <algorithm>

namespace na::sizing {
namespace {

using model::Amount;

/// With less, collectors run much more often.
constexpr double kHeapPerLive = 3;
/// A larger heap is advised only below this, since garbage that has not been collected yet passes
/// for live.
constexpr double kLeastHeapPerLive = 1.5;
constexpr Amount kSmallestHeap = 128 * model::kMi;
constexpr Amount kHeapStep = 32 * model::kMi;

Amount heap_for(Amount live, double factor) {
  const auto heap = static_cast<Amount>(static_cast<double>(live) * factor);
  return (heap + kHeapStep - 1) / kHeapStep * kHeapStep;
}

Amount heap_in_options(const model::Container& container) {
  const double share =
      static_cast<double>(container.spec.memory.limit) * container.runtime.heap_percent / 100;
  return std::max(container.runtime.java_heap, static_cast<Amount>(share));
}

}  // namespace

std::optional<HeapAdvice> advise_heap(const model::Target& target, std::string_view container) {
  const auto metrics = std::ranges::find(target.jvms, container, &model::JvmMetrics::container);
  if (metrics == target.jvms.end()) {
    const model::Container* newest =
        target.pods.empty()
            ? nullptr
            : find_container(std::ranges::max(target.pods, {}, &model::Pod::created_at)->containers,
                             container);
    if (newest == nullptr || !newest->runtime.jvm) return std::nullopt;
    return HeapAdvice{heap_in_options(*newest)};
  }
  HeapAdvice advice{metrics->heap, metrics->live_heap};
  if (advice.live == 0) return advice;
  advice.advised = std::min(std::max(heap_for(advice.live, kHeapPerLive), kSmallestHeap),
                            std::max(advice.heap, heap_for(advice.live, kLeastHeapPerLive)));
  for (const auto& pod : target.pods) {
    const model::Container* own = find_container(pod->containers, container);
    if (own == nullptr || !pod->running) continue;
    advice.excess +=
        std::max<Amount>(std::min(advice.heap, own->spec.memory.request) - advice.advised, 0);
  }
  return advice;
}

}  // namespace na::sizing
