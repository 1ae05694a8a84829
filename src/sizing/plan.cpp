#include "sizing/plan.h"

#include <ranges>

#include "sizing/growth_limits.h"
#include "sizing/replacement.h"
#include "sizing/rules.h"

namespace na::sizing {
namespace {

/// Pods say when they were last given sizes, so the pace of rollouts needs no clock of its own.
std::optional<Instant> rolled_at(const model::Target& target) {
  std::optional<Instant> oldest;
  for (const auto& pod : target.pods) {
    if (!pod->running || !pod->sized_at_creation) continue;
    oldest = std::min(oldest.value_or(pod->created_at), pod->created_at);
  }
  return oldest;
}

/// Of the pods that wait for a canary, the busiest that can take the cut becomes it, as that is the
/// most likely to show harm. `as_canary` makes one's plan again.
void choose_canary(Plan& plans, const CutWatch& cuts,
                   const std::function<PodPlan(size_t)>& as_canary) {
  std::vector<std::pair<double, size_t>> candidates;
  for (size_t i = 0; i < plans.size(); ++i) {
    const auto waiting = std::ranges::find_if(plans[i].items, [&](const ResourcePlan& item) {
      return item.decision.reason == Reason::kCanary &&
             !cuts.has_canary(item.container->name, item.resource);
    });
    if (waiting != plans[i].items.end()) candidates.emplace_back(-waiting->need, i);
  }
  std::ranges::sort(candidates);
  for (const auto& [need, i] : candidates) {
    PodPlan tried = as_canary(i);
    const auto is_tried = [](const ResourcePlan& item) {
      return item.decision.is_canary && item.changes();
    };
    if (std::ranges::none_of(tried.items, is_tried)) continue;
    plans[i] = std::move(tried);
    return;
  }
}

}  // namespace

Plan plan(const model::Target& target, const UsageEstimates& estimates,
          const model::Settings& settings, model::ResizeSupport support, Instant now,
          const EventHistory& events, const PodFilter& only, const horizontal::LoadOutlook& load) {
  const std::optional<Instant> rolled = rolled_at(target);
  const auto context_of = [&](size_t index) {
    const auto own = [&](const std::vector<model::NodeShare>& shares) {
      return shares.empty() ? nullptr : &shares.at(index);
    };
    return PodContext{target,
                      settings,
                      events,
                      support,
                      now,
                      rolled,
                      *target.pods[index],
                      own(target.node_shares),
                      own(target.memory_shares),
                      load};
  };
  std::vector<size_t> places;
  places.reserve(target.pods.size());
  for (size_t i = 0; i < target.pods.size(); ++i) {
    if (target.pods[i]->running && (!only || only(i))) places.push_back(i);
  }
  Plan plans;
  plans.reserve(places.size());
  for (const size_t i : places) plans.push_back(plan_pod(target.pods[i], estimates, context_of(i)));
  if (settings.canary_wait) {
    choose_canary(plans, events.cuts, [&](size_t i) {
      PodContext context = context_of(places[i]);
      context.may_be_canary = true;
      return plan_pod(target.pods[places[i]], estimates, context);
    });
  }
  cap_unsized_pods(plans);

  // Room is shared out only once every pod has said what it wants.
  GrowthBudget budget(target, plans);
  for (const auto& [pod, place] : std::views::zip(plans, places)) {
    if (pod.changes()) {
      apply_constraints(pod, target.limit_ranges, budget.for_pod(pod));
      budget.take(pod);
    }
    apply_outcome_rules(pod, context_of(place));
  }
  return plans;
}

Plan plan_hand_back(const model::Target& target, model::ResizeSupport support, Instant now) {
  return plan(target, {}, {.collected = {false, false}}, support, now);
}

}  // namespace na::sizing
