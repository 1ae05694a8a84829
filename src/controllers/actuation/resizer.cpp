#include "controllers/actuation/resizer.h"

#include <algorithm>
#include <set>

#include <fmt/ranges.h>

#include "api/core/objects.h"
#include "api/core/patches.h"
#include "base/log.h"
#include "base/text.h"
#include "controllers/actuation/pod_resize.h"

namespace na::controllers {
namespace {

using engine::ApplyResult;
using model::ResizeState;

Urgency most_urgent(const sizing::PodPlan& plan) {
  Urgency most = Urgency::kCut;
  for (const sizing::ResourcePlan& item : plan.items) {
    // What a kubelet holds back holds up everything else.
    const bool withdraws = item.changes() && item.decision.reason == model::Reason::kWithdrawn;
    most = std::min({most, urgency_of(item), withdraws ? Urgency::kGrowth : Urgency::kCut});
  }
  return most;
}

std::optional<ConditionState> kubelet_trouble(const model::Pod& pod) {
  const auto because = [&](std::string reason, std::string_view fallback) {
    return ConditionState::problem(std::move(reason), pod.resize_message.empty()
                                                          ? std::string(fallback)
                                                          : printable(pod.resize_message));
  };
  switch (pod.resize) {
    case ResizeState::kDeferred: return because("Deferred", "its node has no room now");
    case ResizeState::kInfeasible: return because("Infeasible", "its node is too small");
    case ResizeState::kError: return because("KubeletError", "its kubelet could not resize it");
    default: return std::nullopt;
  }
}

}  // namespace

ConditionState explain_hold(model::Reason reason, const std::string& bound_by,
                            const std::string& container, model::Resource resource) {
  return ConditionState::problem(
      std::string(name_of(reason)),
      fmt::format("{} of container {}: {}{}{}", name_of(resource), container, bound_by,
                  bound_by.empty() ? "" : ": ", explain(reason)));
}

std::string describe_changes(const sizing::PodPlan& plan) {
  std::vector<std::string> changes;
  for (const sizing::ResourcePlan& item : plan.items) {
    if (!item.changes()) continue;
    const auto shown = [&](model::Amount amount) { return format(item.resource, amount); };
    const model::Size from = item.before();
    const model::Size to = item.decision.next;
    changes.push_back(fmt::format("{} {} {} -> {}{} ({})", item.container->name,
                                  name_of(item.resource), shown(from.request), shown(to.request),
                                  to.limit == from.limit ? "" : ", limit " + shown(to.limit),
                                  name_of(item.decision.reason)));
  }
  return fmt::format("{}", fmt::join(changes, ", "));
}

std::vector<ApplyResult> Resizer::apply(const model::Target& target, sizing::Plan& plan,
                                        model::ResizeSupport support, WriteBudget leeway,
                                        Instant now, const std::stop_token& stop) {
  std::vector<ApplyResult> results(plan.size(), ApplyResult::kApplied);
  std::vector<std::pair<Urgency, size_t>> order;
  for (size_t i = 0; i < plan.size(); ++i) {
    if (!plan[i].changes()) continue;
    results[i] = ApplyResult::kRefused;
    order.emplace_back(most_urgent(plan[i]), i);
  }
  std::ranges::sort(order);

  failures_.clear();
  for (const auto& [urgency, i] : order) {
    const model::Pod& pod = *plan[i].pod;
    if (stop.stop_requested() || context_.cluster.pause_of(target.ns, target.lineage)) break;
    if (urgency == Urgency::kCut && !leeway.allows()) {
      results[i] = ApplyResult::kPostponed;
      continue;
    }
    const Result<> resized = PodResize(context_, target, plan[i], support, now, stop).run();
    if (resized && plan[i].changes()) {
      log::info(
          "resized a pod",
          {{"namespace", target.ns}, {"pod", pod.name}, {"changes", describe_changes(plan[i])}});
      context_.telemetry.count_resize("applied");
      results[i] = ApplyResult::kApplied;
    } else if (!resized && kube::is_race(resized.error())) {
      context_.telemetry.count_resize("conflict");
      log::debug("a pod changed before its resize", {{"pod", pod.name}});
    } else if (!resized) {
      context_.telemetry.count_resize("failed");
      log::warn("cannot resize a pod", {{"pod", pod.name}, {"error", resized.error().message}});
      failures_[pod.uid] = resized.error().message;
      if (resized.error().status == 0 || resized.error().status >= 500)
        results[i] = ApplyResult::kUnknown;
    }
  }
  return results;
}

std::optional<ConditionState> Resizer::trouble_with(const sizing::PodPlan& plan) const {
  if (const auto failure = failures_.find(plan.pod->uid); failure != failures_.end())
    return ConditionState::problem("Refused", failure->second);
  for (const sizing::ResourcePlan& item : plan.items) {
    if (item.decision.reason == model::Reason::kRefused)
      return ConditionState::problem("Refused", item.refusal->message);
  }
  if (auto trouble = kubelet_trouble(*plan.pod)) return trouble;
  std::optional<ConditionState> caveat;
  for (const sizing::ResourcePlan& item : plan.items) {
    const model::Reason reason = item.decision.reason;
    const bool yields = reason == model::Reason::kHorizontalAutoscaler;
    if (!yields && !is_obstacle(reason)) continue;
    ConditionState condition =
        explain_hold(reason, item.bound_by, item.container->name, item.resource);
    if (item.shortfall() > 0)
      condition.message += fmt::format("; it is {} short", format(item.resource, item.shortfall()));
    if (!yields) return condition;
    caveat = {ConditionState::Kind::kCaveat, condition.reason, condition.message};
  }
  return caveat;
}

ConditionState Resizer::judge(const sizing::Plan& plan) const {
  std::optional<ConditionState> first;
  size_t others = 0;
  for (const sizing::PodPlan& pod_plan : plan) {
    std::optional<ConditionState> trouble = trouble_with(pod_plan);
    if (trouble && first) ++others;
    if (!trouble || (first && (!first->holds() || trouble->holds()))) continue;
    first = std::move(trouble);
    first->message = fmt::format("pod {}: {}", pod_plan.pod->name, first->message);
  }
  if (!first)
    return ConditionState::good("UpToDate", "every pod has the size that the rules allow now");
  if (others > 0) first->message += fmt::format(" (and {})", counted(others, "other pod"));
  return *first;
}

}  // namespace na::controllers
