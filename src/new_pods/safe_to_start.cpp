#include "new_pods/safe_to_start.h"

#include <algorithm>

#include "sizing/limits.h"
#include "sizing/size_input.h"

namespace na::new_pods {
namespace {

using model::Amount;
using model::Resource;
using model::Size;

constexpr Amount kCore = 1000;

/// The part of the written limit that may not be taken, whatever was used so far.
Amount least_limit(const model::Container& written, Resource resource, model::LimitPolicy limits) {
  const Amount limit = written.spec[resource].limit;
  // A runtime sizes its threads, and a JVM picks its collector, from the CPU limit at its start.
  if (limits == model::LimitPolicy::kKeep || resource == Resource::kCpu) return limit;
  const model::Runtime& runtime = written.runtime;
  if (runtime.heap_unknown || runtime.heap_percent > 0) return limit;
  return std::min(limit, sizing::heap_with_overhead(runtime));
}

}  // namespace

Size safe_to_start(Size size, const model::Container& written, Resource resource, bool guaranteed,
                   const model::ResourcePolicy& policy, model::LimitPolicy limits) {
  if (written.zero_limit[resource]) return written.spec[resource];
  if (resource == Resource::kMemory)
    size.request =
        std::max(size.request, sizing::request_for_heap(written.runtime, written.spec.memory));
  if (written.spec[resource].limit == 0) return {size.request, 0};

  Amount least = least_limit(written, resource, limits);
  if (guaranteed && resource == Resource::kCpu && limits == model::LimitPolicy::kFollow)
    least = std::min(least, policy.max);
  size.limit = std::max({size.limit, size.request, least});
  if (!guaranteed) return size;
  if (resource == Resource::kCpu && has_whole_cores(written, guaranteed)) {
    const Amount above = (size.limit + kCore - 1) / kCore * kCore;
    size.limit =
        above <= std::max(policy.max, written.spec.cpu.limit) ? above : size.limit / kCore * kCore;
  }
  return {size.limit, size.limit};
}

bool has_whole_cores(const model::Container& written, bool guaranteed) {
  return guaranteed && written.spec.cpu.request % kCore == 0;
}

Size whole_cores_within(Size size, const model::Container& written) {
  if (size.request % kCore == 0) return size;
  const Amount cores = std::max(size.request / kCore * kCore, written.spec.cpu.request);
  return {cores, cores};
}

}  // namespace na::new_pods
