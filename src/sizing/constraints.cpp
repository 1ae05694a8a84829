#include "sizing/constraints.h"

#include <algorithm>

namespace na::sizing {
namespace {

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

}  // namespace

std::string bound_name(const model::LimitRange& range) { return "LimitRange " + range.name; }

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

void fit_growth(PodPlan& plan, const GrowthLimit& growth_limit) {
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
    if (requests_equal_limits(pod)) fitted.limit = fitted.request;
    // A pod-level request can grow for a container's limit, and a pod-level limit for a request.
    if (pod.has_pod_level()) {
      size = grown_to(fitted);
      const Size after = pod_total(pod, held, item.resource);
      const Size most = ceiling[item.resource];
      if (after.request > most.request || after.limit > most.limit) fitted = item.before();
    }
    restrict_to(item, fitted, growth_limit.reason, growth_limit.name);
    size = grown_to(item.decision.next);
  }
}

}  // namespace na::sizing
