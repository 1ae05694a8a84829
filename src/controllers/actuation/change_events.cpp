#include "controllers/actuation/change_events.h"

#include <algorithm>

#include <fmt/ranges.h>

#include "base/text.h"

namespace na::controllers {
namespace {

/// "container app's cpu request from 2 to 590m (the forecast peak plus a margin)".
std::string changes_in_words(const sizing::PodPlan& plan) {
  std::vector<std::string> changes;
  for (const sizing::ResourcePlan& item : plan.items) {
    std::vector<std::string> parts;
    for (const auto& [name, part] :
         {std::pair{"request", &model::Size::request}, {"limit", &model::Size::limit}}) {
      if (item.before().*part == item.decision.next.*part) continue;
      parts.push_back(fmt::format("{} from {} to {}", name,
                                  format(item.resource, item.before().*part),
                                  format(item.resource, item.decision.next.*part)));
    }
    if (parts.empty()) continue;
    changes.push_back(fmt::format("container {}'s {} {} ({})", item.container->name,
                                  name_of(item.resource), fmt::join(parts, " and "),
                                  explain(item.decision.reason)));
  }
  return fmt::format("{}", fmt::join(changes, ", and "));
}

}  // namespace

void ChangeEvents::add_resizes(const model::Target& target,
                               std::span<const sizing::PodPlan* const> applied, Instant now) {
  const std::scoped_lock lock(mutex_);
  for (const sizing::PodPlan* plan : applied) {
    push(of_pods_, {{"v1", "Pod", target.ns, plan->pod->name, plan->pod->uid},
                    fmt::format("Changed {}, in place.", changes_in_words(*plan)),
                    now});
  }
  if (!target.kind.traits().has_template) return;
  push(of_workloads_,
       {{fmt::format("{}/v1", target.kind.group()), std::string(target.kind.name()), target.ns,
         target.name, target.uid},
        fmt::format("Resized {} in place. In {}, changed {}. The template stays as it is.",
                    counted(applied.size(), "pod"), applied.front()->pod->name,
                    changes_in_words(*applied.front())),
        now});
}

void ChangeEvents::push(std::deque<Waiting>& queue, Waiting event) {
  // Five minutes' worth. Anything older is mostly out of date.
  constexpr size_t kMostWaiting = 300;
  const auto same = std::ranges::find(queue, event.about.uid,
                                      [](const Waiting& one) -> auto& { return one.about.uid; });
  (same != queue.end() ? *same : queue.emplace_back()) = std::move(event);
  if (queue.size() > kMostWaiting) queue.pop_front();
}

std::optional<ChangeEvents::Waiting> ChangeEvents::pop(bool workload_first) {
  const std::scoped_lock lock(mutex_);
  auto& queue =
      of_pods_.empty() || (workload_first && !of_workloads_.empty()) ? of_workloads_ : of_pods_;
  if (queue.empty()) return std::nullopt;
  Waiting next = std::move(queue.front());
  queue.pop_front();
  return next;
}

void ChangeEvents::flush(kube::Client& kube, const std::stop_token& stop) {
  for (const bool workload_first : {true, false}) {
    const std::optional<Waiting> next = kube.has_spare() ? pop(workload_first) : std::nullopt;
    if (next) record_event(kube, next->about, {false, "Resized", next->message}, next->at, stop);
  }
}

}  // namespace na::controllers
