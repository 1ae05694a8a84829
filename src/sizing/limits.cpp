#include "sizing/limits.h"

#include <algorithm>

namespace na::sizing {
namespace {

using estimate::kLimitClearance;

/// Stacks, metadata and code come on top of a heap.
constexpr double kGoOverhead = 1.1;
constexpr double kHeapOverhead = 1.25;

}  // namespace

std::optional<Reason> why_limit_stays(const SizeInput& in) {
  if (!in.may_lower_limit) return Reason::kMemoryLimitFixed;
  if (!in.estimate.start_seen) return Reason::kStartUnseen;
  if (in.resource != Resource::kMemory) return std::nullopt;
  if (in.runtime.heap_unknown) return Reason::kHeapUnknown;
  return in.runtime.heap_percent > 0 ? std::optional(Reason::kRuntimeHeap) : std::nullopt;
}

Amount clear_of_peak(const SizeInput& input) {
  return std::max(round_up(input.resource, input.estimate.peak * kLimitClearance),
                  input.estimate.oom_floor);
}

Amount lowest_limit(const SizeInput& input) {
  return std::max(clear_of_peak(input),
                  round_up(input.resource, input.estimate.inherited_peak * kLimitClearance));
}

bool needs_rescue(const SizeInput& input, Proposal wanted) {
  return is_rescue(wanted.reason) ||
         (wanted.reason == Reason::kMaximum && input.estimate.recently_limited);
}

Amount heap_with_overhead(const model::Runtime& runtime) {
  const double heap = std::max(static_cast<double>(runtime.go.memory) * kGoOverhead,
                               static_cast<double>(runtime.java_heap) * kHeapOverhead);
  return round_up(Resource::kMemory, heap + static_cast<double>(runtime.reserved) * kHeapOverhead);
}

Amount request_for_heap(model::Runtime runtime, Size size) {
  if (runtime.heap_percent > 0 && size.limit == 0) return size.request;
  // The fixed heap may be only the initial one, as with -Xms.
  const double share = static_cast<double>(size.limit) * runtime.heap_percent / 100;
  runtime.java_heap = std::max(runtime.java_heap, round_up(Resource::kMemory, share));
  return std::min(size.request, heap_with_overhead(runtime));
}

}  // namespace na::sizing
