#include "sizing/within_rules.h"

#include <algorithm>

#include "sizing/limits.h"
#include "sizing/scope.h"

namespace na::sizing {

Proposal within_qos_and_heap(Amount wanted, const CutLimits& in) {
  const Size from = in.container.spec[in.resource];
  const model::Runtime& runtime = in.container.runtime;
  Proposal allowed{wanted, Reason::kForecast};
  const auto at_least = [&](Amount floor, Reason reason) {
    if (floor = std::min(floor, from.request); floor > allowed.request) allowed = {floor, reason};
  };
  if (in.guaranteed && in.limits == model::LimitPolicy::kKeep)
    at_least(from.request, Reason::kGuaranteedQos);
  if (in.resource == Resource::kCpu) return allowed;
  if (in.guaranteed && runtime.heap_percent > 0) at_least(from.request, Reason::kRuntimeHeap);
  if (in.guaranteed && runtime.heap_unknown) at_least(from.request, Reason::kHeapUnknown);
  if (in.guaranteed)
    at_least(round_up(in.resource, in.peak * estimate::kLimitClearance), Reason::kLimitNearUsage);
  at_least(request_for_heap(runtime, from), Reason::kRuntimeHeap);
  return allowed;
}

model::Runtime runtime_of(const model::Target& target, const model::Container& container) {
  model::Runtime runtime = container.runtime;
  const auto jvm = std::ranges::find(target.jvms, container.name, &model::JvmMetrics::container);
  if (jvm == target.jvms.end() || runtime.java_heap > 0 || runtime.heap_percent > 0) return runtime;
  // A variable such as HEAP_SIZE is this same heap.
  runtime.java_heap = std::max<Amount>(jvm->heap - runtime.reserved, 0);
  runtime.heap_unknown = true;
  return runtime;
}

Amount settled_request(const model::Target& target, const model::Pod& pod, const ResourcePlan& item,
                       const model::Settings& settings, model::ResizeSupport support) {
  const SizeDecision& decision = item.decision;
  const Amount from = item.before().request;
  const bool is_replaced =
      target.runs_to_completion ||
      (rolls_out(settings.strategy) && target.update.kind == model::Update::Kind::kRolling);
  if (decision.reason == Reason::kDatabaseMemory || decision.reason == Reason::kShortRuns ||
      !is_resized(*item.container, first_container(target, pod.containers), item.resource,
                  settings) ||
      (!item.coexists && scaled_on(target, item.container->name, item.resource) != nullptr) ||
      (!is_replaced && obstacle_to(pod, *item.container, item.resource, target, support)))
    return from;
  if (decision.reason == Reason::kRoomKept || decision.reason == Reason::kSmallChange ||
      is_obstacle(decision.reason))
    return decision.next.request;
  Amount wanted = decision.recommended.request;
  for (const model::LimitRange& range : target.limit_ranges)
    wanted = std::max(wanted, std::min(range.container[item.resource].min, from));
  if (wanted >= from) return wanted;
  std::optional<model::Container> with_jvm;
  if (!target.jvms.empty())
    with_jvm.emplace(*item.container).runtime = runtime_of(target, *item.container);
  return within_qos_and_heap(wanted, {with_jvm ? *with_jvm : *item.container, item.resource,
                                      qos_of(pod) == model::Qos::kGuaranteed, settings.limits,
                                      item.replacement ? item.replacement->peak : 0})
      .request;
}

std::vector<model::Container> as_written(const model::Target& target,
                                         std::vector<model::Container> containers) {
  for (model::Container& container : containers) {
    for (const Resource resource : model::kResources) {
      container.spec[resource] =
          target.original_of(container, resource).value_or(container.spec[resource]);
    }
  }
  return containers;
}

}  // namespace na::sizing
