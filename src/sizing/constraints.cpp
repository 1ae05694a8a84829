#include "sizing/constraints.h"

#include <algorithm>

namespace na::sizing {
namespace {

using model::Amount;
using model::LimitRange;
using model::Qos;
using model::Resource;
using model::Size;

std::string name_of(const LimitRange& range) { return "LimitRange " + range.name; }

void restrict_to(ResourcePlan& item, Size next, Reason reason, const std::string& name) {
  if (next == item.decision.next) return;
  // Room comes and goes by crumbs, and a resize for each would never end.
  const Amount before = item.before().request;
  const Amount change = std::abs(next.request - before);
  const bool trifling =
      next.request != item.decision.next.request && !is_rescue(item.decision.recommended.reason) &&
      item.decision.needed_limit <= item.before().limit &&
      (change < item.least_step ||
       static_cast<double>(change) < item.least_change * static_cast<double>(before));
  item.decision.next = trifling ? item.before() : next;
  item.decision.reason = reason;
  item.bound_by = name;
}

/// A pod that is older than the range and above it is not pushed down: that could kill it.
Size within(Size next, Size before, Resource resource, model::Bounds bounds) {
  next.request = std::min(std::max(next.request, bounds.min), std::max(bounds.max, before.request));
  if (next.limit == 0) return next;
  next.limit = std::min(std::max(next.limit, next.request), std::max(bounds.max, before.limit));
  if (bounds.ratio_milli == 0) return next;
  const Amount most =
      round_down(resource, model::scale_down(next.request, bounds.ratio_milli, 1000));
  next.limit = std::min(next.limit, std::max({most, before.limit, next.request}));
  const Amount least = model::scale_up(next.limit, 1000, bounds.ratio_milli);
  if (next.request < least) {
    next.request = std::min(round_down(resource, least + granule(resource) - 1), next.limit);
  }
  return next;
}

/// A limit that was to rise with the request rises in step with what the request gets, or as far
/// as it is needed for its own sake.
Size within(const ResourcePlan& item, Size most) {
  const Size next = item.decision.next;
  const Size before = item.before();
  Size fitted{std::min(next.request, most.request), std::min(next.limit, most.limit)};
  if (next.limit == 0) return fitted;
  fitted.request = std::min(fitted.request, fitted.limit);
  if (fitted.request < next.request && next.limit > before.limit) {
    const Amount in_step =
        round_down(item.resource, model::scale_down(next.limit, fitted.request, next.request));
    fitted.limit =
        std::min(fitted.limit,
                 std::max({in_step, before.limit, fitted.request, item.decision.needed_limit}));
  }
  return fitted;
}

/// Room is for the pod's total, so growth below an init container's size takes none. A cut frees
/// none until the kubelet has made it.
void share_out(PodPlan& plan, const GrowthLimit& growth_limit) {
  const model::Pod& pod = *plan.pod;
  std::vector<model::Container> held = pod.containers;
  model::Sizes ceiling;
  for (const Resource resource : model::kResources) {
    for (model::Container& one : held) one.spec[resource] = held_by(pod, one, resource);
    const Size total = pod_total(pod, held, resource);
    const Size room = growth_limit.room[resource];
    ceiling[resource] = {total.request + std::max<Amount>(room.request, 0),
                         total.limit + std::max<Amount>(room.limit, 0)};
  }

  for (ResourcePlan& item : plan.items) {
    Size& size = held.at(item.container - pod.containers.data()).spec[item.resource];
    const Size base = size;
    const auto grown_to = [&](Size next) {
      return Size{std::max(base.request, next.request), std::max(base.limit, next.limit)};
    };
    if (!item.changes()) continue;
    size = grown_to(item.decision.next);
    const Size total = pod_total(pod, held, item.resource);
    const auto reach = [&](Amount Size::* part) {
      const Amount over = total.*part - ceiling[item.resource].*part;
      return over <= 0 ? size.*part
                       : std::max(base.*part, round_down(item.resource, size.*part - over));
    };
    Size fitted = within(item, {reach(&Size::request), reach(&Size::limit)});
    if (qos_of(pod.containers) == Qos::kGuaranteed) fitted.limit = fitted.request;
    restrict_to(item, fitted, growth_limit.reason, growth_limit.name);
    size = grown_to(item.decision.next);
  }
}

/// A limit that rose without its request may have outrun the ratio.
void fit_ratio(PodPlan& plan, const LimitRange& range) {
  for (ResourcePlan& item : plan.items) {
    const Amount ratio = range.container[item.resource].ratio_milli;
    Size& next = item.decision.next;
    if (ratio == 0 || next.limit <= item.before().limit) continue;
    const Amount most = round_down(item.resource, model::scale_down(next.request, ratio, 1000));
    next.limit = std::min(next.limit, std::max({most, item.before().limit, next.request}));
  }
}

void fit_range(PodPlan& plan, const LimitRange& range) {
  for (ResourcePlan& item : plan.items) {
    if (!item.changes()) continue;
    restrict_to(
        item,
        within(item.decision.next, item.before(), item.resource, range.container[item.resource]),
        Reason::kLimitRange, name_of(range));
  }
  GrowthLimit below_max{Reason::kLimitRange, name_of(range)};
  for (const Resource resource : model::kResources) {
    const Size total = total_of(plan.pod->containers, resource);
    const Amount max = range.pod[resource].max;
    below_max.room[resource] = {max - total.request, max - total.limit};
  }
  share_out(plan, below_max);
}

/// Requests that reach their limits everywhere would make the pod Guaranteed.
void stay_burstable(PodPlan& plan, bool limits_are_free) {
  if (!plan.changes() || qos_of(plan.result()) != Qos::kGuaranteed) return;
  ResourcePlan& item = *std::ranges::find_if(plan.items, &ResourcePlan::changes);
  Size& next = item.decision.next;
  if (limits_are_free) {
    next.limit += granule(item.resource);
  } else if (next.request > granule(item.resource)) {
    next.request -= granule(item.resource);
  }
}

/// The last word, for what clamping cannot mend, such as a pod's minimum. The server judges the
/// whole pod, so a fault that is not ours blocks every change.
void hold_unless_admitted(PodPlan& plan, const LimitRange& range) {
  for (const Resource resource : model::kResources) {
    if (range.admits(plan.result(), resource)) continue;
    const bool ours = range.admits(plan.pod->containers, resource);
    for (ResourcePlan& item : plan.items) {
      if (!item.changes() || (ours && item.resource != resource)) continue;
      item.hold(Reason::kLimitRange);
      item.bound_by = name_of(range);
    }
  }
}

/// A quota that exempts BestEffort pods will, once this one is not, insist that every container
/// sets all that it counts.
void hold_unless_specified(PodPlan& plan, const GrowthLimit& quota) {
  const auto lacks = [&](const model::Container& container) {
    return std::ranges::any_of(model::kResources, [&](Resource resource) {
      const Size room = quota.room[resource];
      return (room.request < model::kLargestAmount && container.spec[resource].request == 0) ||
             (room.limit < model::kLargestAmount && container.spec[resource].limit == 0);
    });
  };
  if (quota.reason != Reason::kResourceQuota || std::ranges::none_of(plan.result(), lacks)) return;
  for (ResourcePlan& item : plan.items) {
    item.hold(quota.reason);
    item.bound_by = quota.name;
  }
}

}  // namespace

void apply_constraints(PodPlan& plan, std::span<const LimitRange> ranges,
                       std::span<const GrowthLimit> growth_limits) {
  if (!plan.changes()) return;
  for (const LimitRange& range : ranges) fit_range(plan, range);
  for (const GrowthLimit& growth_limit : growth_limits) share_out(plan, growth_limit);
  for (const LimitRange& range : ranges) fit_ratio(plan, range);

  const Qos qos = qos_of(plan.pod->containers);
  const auto counts_limits = [](const GrowthLimit& one) {
    return one.reason == Reason::kResourceQuota;
  };
  if (qos == Qos::kBurstable) {
    stay_burstable(plan, ranges.empty() && std::ranges::none_of(growth_limits, counts_limits));
  }
  for (const LimitRange& range : ranges) hold_unless_admitted(plan, range);
  if (qos == Qos::kBestEffort) {
    for (const GrowthLimit& growth_limit : growth_limits) hold_unless_specified(plan, growth_limit);
  }
  if (qos == Qos::kBestEffort || qos_of(plan.result()) == qos) return;
  for (ResourcePlan& item : plan.items) {
    if (item.changes()) item.hold(Reason::kLimitRange);
  }
}

}  // namespace na::sizing
