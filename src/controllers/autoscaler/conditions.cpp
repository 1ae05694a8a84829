#include "controllers/autoscaler/conditions.h"

#include <algorithm>

#include "base/text.h"
#include "sizing/scope.h"

namespace na::controllers {
namespace {

using model::ResizeState;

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

ConditionState explain_hold(model::Reason reason, const std::string& bound_by,
                            const std::string& container, model::Resource resource) {
  return ConditionState::problem(
      std::string(name_of(reason)),
      fmt::format("{} of container {}: {}{}{}", name_of(resource), container, bound_by,
                  bound_by.empty() ? "" : ": ", explain(reason)));
}

std::optional<ConditionState> trouble_with(const sizing::PodPlan& plan,
                                           const std::map<std::string, std::string>& failures) {
  if (const auto failure = failures.find(plan.pod->uid); failure != failures.end())
    return ConditionState::problem("Refused", failure->second);
  for (const sizing::ResourcePlan& item : plan.items) {
    if (item.is_refused())
      return ConditionState::problem(std::string(name_of(item.decision.reason)),
                                     item.refusal->message);
  }
  if (auto trouble = kubelet_trouble(*plan.pod)) return trouble;
  std::optional<ConditionState> caveat;
  for (const sizing::ResourcePlan& item : plan.items) {
    const model::Reason reason = item.decision.reason;
    const bool yields =
        reason == model::Reason::kHorizontalAutoscaler || reason == model::Reason::kVpaStartupBoost;
    if (!yields && !is_obstacle(reason)) continue;
    ConditionState condition =
        explain_hold(reason, item.bound_by, item.container->name, item.resource);
    if (item.shortfall() > 0)
      condition.message += fmt::format("; it is {} short", format(item.resource, item.shortfall()));
    if (yields) condition.kind = ConditionState::Kind::kCaveat;
    // Its owner has chosen that class, so there is nothing to mend.
    if (reason == model::Reason::kGuaranteedQos || reason == model::Reason::kLimitNearUsage)
      condition.kind = ConditionState::Kind::kWaiting;
    if (condition.kind == ConditionState::Kind::kProblem) return condition;
    if (!caveat || condition.outranks(*caveat)) caveat = std::move(condition);
  }
  return caveat;
}

}  // namespace

std::optional<ConditionState> check_container_name(const model::Target& target,
                                                   const model::Settings& settings) {
  const auto has_one = [&](const auto& pod) {
    return std::ranges::any_of(pod->containers, [&](const model::Container& container) {
      return sizing::is_selected(container, sizing::first_container(target, pod->containers),
                                 settings);
    });
  };
  if (target.pods.empty() || settings.container_name.empty() ||
      std::ranges::any_of(target.pods, has_one))
    return std::nullopt;
  return ConditionState::problem(
      "ContainerNotFound",
      fmt::format(
          "spec.resize.containerName: the target's pods have no container or native sidecar {}",
          excerpt(settings.container_name)));
}

std::optional<ConditionState> check_bounds(const model::Target& target, const sizing::Plan& plan) {
  if (const std::string& error = target.annotations.error; !error.empty()) {
    const model::Reason reason = model::Reason::kInvalidAnnotation;
    return ConditionState::problem(std::string(name_of(reason)),
                                   fmt::format("{}: {}", explain(reason), error));
  }
  for (const sizing::PodPlan& pod : plan) {
    for (const sizing::ResourcePlan& item : pod.items) {
      if (item.decision.reason == model::Reason::kMinimumTooLarge)
        return explain_hold(item.decision.reason, "", item.container->name, item.resource);
    }
  }
  return std::nullopt;
}

const estimate::SeriesSummary* longest_series(const engine::Snapshot& snapshot) {
  const auto found =
      std::ranges::max_element(snapshot.series, {}, &estimate::SeriesSummary::samples);
  return found == snapshot.series.end() ? nullptr : &*found;
}

ConditionState forecast_condition(const engine::Snapshot& snapshot, bool model_is_loaded) {
  if (const auto& runs = snapshot.runs) {
    const std::string seen = fmt::format("{} ended, {} of them long enough to sample",
                                         counted(runs->ended, "run"), runs->sampled);
    const auto is_known = [](const auto& entry) { return entry.second.cpu || entry.second.memory; };
    return std::ranges::any_of(runs->containers, is_known)
               ? ConditionState::good("PastRuns", seen)
               : ConditionState::waiting("WarmingUp", seen);
  }
  const estimate::SeriesSummary* longest = longest_series(snapshot);
  if (longest == nullptr || !longest->forecast) {
    return ConditionState::waiting(
        "WarmingUp", fmt::format("{} of {} samples", longest != nullptr ? longest->samples : 0,
                                 forecast::kFewestSamples));
  }
  const auto fallback = [](std::string reason, std::string_view cause) {
    return ConditionState{ConditionState::Kind::kCaveat, std::move(reason),
                          fmt::format("using the builtin model: {}", cause)};
  };
  if (snapshot.settings->model == model::ForecastModel::kChronos2 && !model_is_loaded) {
    return fallback("ModelNotLoaded",
                    "spec.forecast.model is Chronos2, but the operator has no --model-path");
  }
  for (const estimate::SeriesSummary& series : snapshot.series) {
    if (!series.model_failure.empty()) return fallback("ModelFailed", series.model_failure);
  }
  return ConditionState::good("Forecasting", fmt::format("using the {} model", longest->model));
}

ConditionState resize_condition(const sizing::Plan& plan,
                                const std::map<std::string, std::string>& failures) {
  if (std::ranges::all_of(plan, [](const sizing::PodPlan& pod) { return pod.items.empty(); }))
    return ConditionState::waiting("NoRecommendation", "no pod has a forecast and a fresh sample");
  std::optional<ConditionState> first;
  size_t others = 0;
  for (const sizing::PodPlan& pod_plan : plan) {
    std::optional<ConditionState> trouble = trouble_with(pod_plan, failures);
    if (trouble && first) ++others;
    if (!trouble || (first && !trouble->outranks(*first))) continue;
    first = std::move(trouble);
    first->message = fmt::format("pod {}: {}", pod_plan.pod->name, first->message);
  }
  if (!first)
    return ConditionState::good("UpToDate", "every pod has the size that the rules allow now");
  if (others > 0) first->message += fmt::format(" (and {})", counted(others, "other pod"));
  return *first;
}

std::optional<ConditionState> cuts_condition(const engine::Snapshot& snapshot, Instant now) {
  using enum model::Reason;
  const auto problem = [](model::Reason reason, const std::string& detail) {
    return ConditionState::problem(std::string(name_of(reason)),
                                   fmt::format("{}: {}", explain(reason), detail));
  };
  const auto& floors = snapshot.events.cuts.floors();
  const auto latest = std::ranges::max_element(floors, {}, &model::CutFloor::at);
  if (latest != floors.end() && now - latest->at < kDay)
    return problem(kCutReverted,
                   fmt::format("container {}: {}", latest->container, latest->message));
  const model::Target& target = snapshot.cluster.target;
  const model::HealthCheck& check = target.health_check;
  if (check.state == model::HealthCheck::State::kPassing ||
      std::ranges::none_of(target.pods, &model::Pod::running))
    return std::nullopt;
  return problem(check.state == model::HealthCheck::State::kFailing ? kHealthCheckFailing
                                                                    : kHealthCheckMissing,
                 check.message);
}

std::optional<ConditionState> rollout_condition(const rollout::RolloutPlan& plan,
                                                model::Strategy strategy) {
  if (!plan.state) {
    const auto& bound = plan.bound;
    if (!bound || strategy != model::Strategy::kRollout) return std::nullopt;
    return explain_hold(bound->reason, bound->name, bound->container, bound->resource);
  }
  const std::optional<model::Rollout>& last = plan.stored.rollout;
  const bool backs_off = plan.state == model::Reason::kRolloutStalled && last->retry_at;
  return ConditionState::of(
      *plan.state, backs_off
                       ? fmt::format("no other starts before {}, unless the autoscaler is edited",
                                     format_rfc3339(*last->retry_at))
                       : plan.cause);
}

}  // namespace na::controllers
