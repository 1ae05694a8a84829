#include "controllers/actuation/resizer.h"

#include <algorithm>
#include <ranges>

#include <fmt/ranges.h>

#include "base/log.h"
#include "controllers/actuation/pod_resize.h"

namespace na::controllers {

using engine::ApplyResult;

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

ResizeOutcome Resizer::apply(sizing::Plan& plan, const WriteBudget* budget) const {
  const auto priorities = context.room.prioritise(target, plan, now);
  ResizeOutcome outcome{std::vector(plan.size(), ApplyResult::kApplied)};
  std::vector<size_t> order;
  for (size_t i = 0; i < plan.size(); ++i) {
    if (!priorities[i]) continue;
    outcome.results[i] = ApplyResult::kPostponed;
    if (!note_failure(*plan[i].pod, *priorities[i], outcome)) order.push_back(i);
  }
  if (order.empty()) return outcome;
  std::ranges::stable_sort(order, {}, [&](size_t i) { return rank_of(*priorities[i]); });
  if (budget == nullptr) {
    outcome.left = sooner_of(outcome.left, *priorities[order.front()]);
    return outcome;
  }

  const auto plan_at = [&](size_t i) -> const sizing::PodPlan* { return &plan[i]; };
  const std::vector<bool> reserved = context.room.reserve(
      target, order | std::views::transform(plan_at) | std::ranges::to<std::vector>());
  bool wanted = true;
  for (const auto& [i, has_room] : std::views::zip(order, reserved)) {
    // Waiting for the rate limit comes first, so that the other checks are the last thing before
    // the write.
    const bool has_turn = wanted && has_room && budget->allows(*priorities[i]);
    wanted = wanted && !stop.stop_requested() && !context.cluster.pause_of(target) &&
             (!still_wanted || still_wanted());
    if (wanted && has_turn) {
      outcome.results[i] = resize(plan[i]);
      note_failure(*plan[i].pod, *priorities[i], outcome);
      continue;
    }
    if (has_room) context.room.finish(*plan[i].pod, std::nullopt);
    if (!wanted) continue;
    outcome.left = sooner_of(outcome.left, *priorities[i]);
    outcome.waits_for_cache = outcome.waits_for_cache || !has_room;
  }
  return outcome;
}

bool Resizer::note_failure(const model::Pod& pod, nodes::Priority priority,
                           ResizeOutcome& outcome) const {
  // Longer than a healthy watch takes to show what the conflict was with.
  constexpr Duration kWatchesFor = 3s;
  const auto known = failed.find(pod.uid);
  if (known == failed.end() || known->second.version != pod.version) return false;
  const FailedWrite& write = known->second;
  if (!write.message.empty()) {
    outcome.failures[pod.uid] = write.message;
  } else if (priority == nodes::Priority::kRescue && uptime() - write.at < kWatchesFor) {
    // The kubelet rewrites a pod's status just after a kill, so a rescue often meets a conflict.
    outcome.left = priority;
    outcome.waits_for_cache = true;
  }
  return true;
}

ApplyResult Resizer::resize(sizing::PodPlan& plan) const {
  const model::Pod& pod = *plan.pod;
  PodResize calls(context, target, plan, support, now, stop);
  const Result<> resized = calls.run();
  if (resized && plan.changes()) {
    context.room.finish(pod, calls.version());
    context.telemetry.count_resize("applied");
    log::info("resized a pod",
              {{"namespace", target.ns}, {"pod", pod.name}, {"changes", describe_changes(plan)}});
    return ApplyResult::kApplied;
  }
  if (resized || kube::is_race(resized.error())) {
    context.room.finish(pod, std::nullopt);
    if (resized) return ApplyResult::kRefused;
    failed[pod.uid] = {pod.version, "", uptime()};
    context.telemetry.count_resize("conflict");
    log::debug("a pod changed before its resize", {{"pod", pod.name}});
    return ApplyResult::kRefused;
  }
  const bool may_be_made = resized.error().status == 0 || resized.error().status >= 500;
  context.room.finish(pod, may_be_made ? std::optional<std::string>("") : std::nullopt);
  context.telemetry.count_resize("failed");
  log::warn("cannot resize a pod", {{"pod", pod.name}, {"error", resized.error().message}});
  failed[pod.uid] = {pod.version, resized.error().message, uptime()};
  return may_be_made ? ApplyResult::kUnknown : ApplyResult::kRefused;
}

}  // namespace na::controllers
