#include "sizing/refusals.h"

#include <algorithm>

#include "base/text.h"

namespace na::sizing {
namespace {

using model::Container;
using model::Pod;
using model::ResizeState;

/// A change that a kubelet denied is not asked for again for this many resize timeouts.
constexpr int kTimeoutsAfterRefusal = 3;

Duration doubled(Duration first, int count, Duration longest) {
  return std::min(first * (1 << std::clamp(count - 1, 0, 10)), std::max(first, longest));
}

struct Change {
  bool growth = false;
  bool cut = false;

  bool any() const { return growth || cut; }
};

Change pending_change(const Pod& pod, Resource resource) {
  Change change;
  for (const Container& container : pod.containers) {
    const model::Amount by = container.spec[resource].request - container.granted(resource).request;
    change = {change.growth || by > 0, change.cut || by < 0};
  }
  return change;
}

model::Size granted_to(const Pod& pod, Resource resource) {
  model::Size sum;
  for (const Container& container : pod.containers) {
    sum.request += container.granted(resource).request;
    sum.limit += container.granted(resource).limit;
  }
  return sum;
}

/// Where the node's own figures explain a refusal, they also say what would fit.
bool lacks_room(const Pod& pod, const model::NodeRoom* host, Resource resource) {
  return host != nullptr && host->node.allocatable[resource] > 0 &&
         pending_change(pod, resource).growth &&
         pod_total(pod, resource).request > held_by(pod, resource).request + host->free[resource];
}

std::optional<Resource> named_in(std::string_view message) {
  const std::string lower = lower_case(message);
  const bool memory = lower.contains("memory") || lower.contains("swap");
  if (memory == lower.contains("cpu")) return std::nullopt;
  return memory ? Resource::kMemory : Resource::kCpu;
}

/// With nothing to go by, the change that matters less is held, so that the other gets a try alone.
std::optional<std::pair<Resource, KubeletRefusal>> blame(const Pod& pod,
                                                         const model::NodeRoom* host) {
  if (pod.resize == ResizeState::kError) {
    const auto stuck = [&](const Container& one) { return cannot_lower_limit(pod, one); };
    if (std::ranges::none_of(pod.containers, stuck)) return std::nullopt;
    return std::pair(Resource::kMemory,
                     KubeletRefusal{.reason = Reason::kKubeletError, .of_cuts = true});
  }
  const Change cpu = pending_change(pod, Resource::kCpu);
  const Change memory = pending_change(pod, Resource::kMemory);
  if (lacks_room(pod, host, Resource::kCpu) || lacks_room(pod, host, Resource::kMemory) ||
      (!cpu.any() && !memory.any()))
    return std::nullopt;

  std::optional<Resource> known = named_in(pod.resize_message);
  if (!cpu.any() || !memory.any()) known = cpu.any() ? Resource::kCpu : Resource::kMemory;
  const Resource resource = known.value_or(memory.growth ? Resource::kCpu : Resource::kMemory);
  const Change change = resource == Resource::kCpu ? cpu : memory;
  const bool deferred = pod.resize == ResizeState::kDeferred;
  // A cut needs no room, so one that is Infeasible shows a resource that cannot change at all.
  return std::pair(resource,
                   KubeletRefusal{.reason = deferred ? Reason::kDeferred : Reason::kInfeasible,
                                  .of_growth = change.growth || (known && !deferred),
                                  .of_cuts = change.cut,
                                  .guessed = !known});
}

}  // namespace

bool cannot_lower_limit(const Pod& pod, const Container& container) {
  const model::Amount asked = container.spec.memory.limit;
  return pod.resize == ResizeState::kError && asked > 0 &&
         asked < container.granted(Resource::kMemory).limit;
}

void note_kubelet_refusal(const Pod& pod, const model::NodeRoom* host, Duration resize_timeout,
                          Instant now, KubeletRefusals& kubelet_refusals) {
  if (pod.resize == ResizeState::kNone || pod.resize == ResizeState::kInProgress) return;
  const auto blamed = blame(pod, host);
  if (!blamed) return;
  auto [resource, refusal] = *blamed;

  const std::optional<KubeletRefusal>& last = kubelet_refusals[resource];
  refusal.count = last ? last->count + (now >= last->until ? 1 : 0) : 1;
  // Room comes back, and file cache is dropped. A node's policy stays.
  const Duration longest = refusal.reason == Reason::kDeferred || refusal.guessed ? 0s : kDay;
  refusal.until = now + doubled(kTimeoutsAfterRefusal * resize_timeout, refusal.count, longest);
  for (const Resource other : model::kResources) {
    if (!refusal.guessed && kubelet_refusals[other] && kubelet_refusals[other]->guessed)
      kubelet_refusals[other].reset();
  }
  refusal.granted = granted_to(pod, resource);
  kubelet_refusals[resource] = refusal;
}

void forget_refusals_overcome(const Pod& pod, KubeletRefusals& kubelet_refusals) {
  for (const Resource resource : model::kResources) {
    std::optional<KubeletRefusal>& refusal = kubelet_refusals[resource];
    if (!refusal) continue;
    const model::Size granted = granted_to(pod, resource);
    const bool overcome =
        refusal->reason == Reason::kKubeletError
            ? granted.limit < refusal->granted.limit
            : (refusal->of_growth && granted.request > refusal->granted.request) ||
                  (refusal->of_cuts && granted.request < refusal->granted.request);
    if (overcome) refusal.reset();
  }
}

Refusal refusal_of(const ResourcePlan& item, std::string message, bool about_size, Instant now) {
  const int count =
      item.refusal && item.refusal->grew == item.grows() ? item.refusal->count + 1 : 1;
  return {std::move(message),
          item.grows(),
          item.distance(),
          item.decision.recommended,
          about_size,
          count,
          now + doubled(1min, count, 15min)};
}

Refusal infeasible_on_node(const ResourcePlan& item, std::string message, Instant now) {
  Refusal refusal = refusal_of(item, std::move(message), true, now);
  refusal.reason = Reason::kInfeasible;
  refusal.retry_at = now + doubled(15min, refusal.count, kDay);
  return refusal;
}

}  // namespace na::sizing
