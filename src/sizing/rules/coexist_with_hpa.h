#pragma once

#include "horizontal/coexist.h"
#include "sizing/pod_context.h"

namespace na::sizing::rules {

inline std::optional<std::string_view> why_not_coexist(const ResourceDraft& draft,
                                                       const PodContext& context) {
  if (draft.plan.resource != Resource::kCpu) return "only CPU can be sized beside it";
  if (!draft.input->original) return "someone else has resized this pod";
  return obstacle_to_coexist(context.pod, *draft.plan.container, context.target, context.settings,
                             context.support);
}

/// Raises `shares`, which are of each draft's original request, to what one metric calls for.
inline void add_least_shares(const model::HpaMetric& metric, std::span<ResourceDraft> drafts,
                             const PodContext& context, std::span<double> shares) {
  const auto counts = [&](const ResourceDraft& draft) {
    return draft.plan.resource == Resource::kCpu && metric.covers(draft.plan.container->name);
  };
  Amount ours = 0;
  Amount others = 0;
  bool has_requests = true;
  for (const ResourceDraft& draft : drafts | std::views::filter(counts)) {
    const Amount request =
        (draft.plan.coexists ? *draft.input->original : draft.plan.before()).request;
    (draft.plan.coexists ? ours : others) += request;
    has_requests = has_requests && request > 0;
  }
  const auto least = horizontal::least_request(context.target, metric, context.load,
                                               has_requests ? ours + others : 0);
  for (auto&& [draft, share] : std::views::zip(drafts, shares)) {
    if (!counts(draft) || !draft.plan.coexists) continue;
    if (least) {
      share = std::max(share, (*least - static_cast<double>(others)) / static_cast<double>(ours));
    } else {
      draft.plan.coexists = false;
      draft.why_yields = least.error();
    }
  }
}

/// Puts what the HPA calls for in place of the container's own need, and its original request in
/// place of `max`. The gap between `min` and the need keeps small changes of load from being
/// chased.
inline void size_beside_hpa(SizeInput& in, double share, double utilisation,
                            const horizontal::LoadOutlook& load) {
  constexpr double kAboveLeast = 1.1;
  estimate::UsageEstimate& estimate = in.estimate;
  const auto original = static_cast<double>(in.original->request);
  const double least = std::min(share * original, original);
  const double need = std::min(std::max(least * kAboveLeast, estimate.need), original);
  if (need > estimate.need || need == original)
    estimate.rule = need == original ? Reason::kHpaScalePoint : Reason::kHpaMinimum;
  estimate.need = need;
  estimate.complete = estimate.complete && load.fresh && load.complete;
  estimate.learned_margin = false;
  estimate.slack = 0;
  estimate.levels = {static_cast<float>(least),
                     static_cast<float>(estimate.levels.usual_peak / utilisation),
                     static_cast<float>(estimate.levels.weeks_peak / utilisation)};
  in.policy.max = in.original->request;
  in.policy.min =
      std::min(std::max(in.policy.min, round_up(in.resource, need == original ? need : least)),
               in.policy.max);
  in.former_min = 0;
  in.follow.reset();  // A lower limit would hide load from the HPA.
}

/// With `withHPA: Coexist`, a CPU request that an HPA scales on follows the workload's total load
/// while the HPA would be at its minimum, and is the original from there on. It is never more, so
/// whatever goes wrong can only add replicas.
inline void coexist_with_hpa(std::span<ResourceDraft> drafts, PodContext& context) {
  if (context.target.hpas.empty()) return;
  for (ResourceDraft& draft : drafts) {
    if (context.settings.with_hpa != model::WithHpa::kCoexist || !draft.input ||
        !draft.input->policy.resized || context.hpa_on(draft.plan) == nullptr)
      continue;
    draft.why_yields = why_not_coexist(draft, context).value_or("");
    draft.plan.coexists = draft.why_yields.empty();
  }
  boost::container::small_vector<double, 4> shares(drafts.size());
  for (const model::Hpa& hpa : context.target.hpas) {
    for (const model::HpaMetric& metric : hpa.metrics) {
      if (metric.resource == Resource::kCpu && metric.utilisation > 0)
        add_least_shares(metric, drafts, context, {shares.data(), shares.size()});
    }
  }
  for (auto&& [draft, share] : std::views::zip(drafts, shares)) {
    const ResourcePlan& plan = draft.plan;
    if (plan.coexists) {
      const model::HpaMetric* metric =
          scaled_on(context.target, plan.container->name, plan.resource)
              ->utilisation_of(plan.container->name, plan.resource);
      size_beside_hpa(*draft.input, share, metric->utilisation, context.load);
    } else if (draft.input && context.hpa_on(plan) != nullptr) {
      // So a pending resize is withdrawn whole, and not replaced by a smaller one.
      draft.input->estimate.complete = false;
      draft.input->estimate.why_incomplete = Reason::kHorizontalAutoscaler;
    }
  }
}

}  // namespace na::sizing::rules
