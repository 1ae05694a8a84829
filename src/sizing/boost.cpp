#include "sizing/boost.h"

#include <algorithm>

#include "sizing/scope.h"

namespace na::sizing {
namespace {

using model::StartUpCpu;

constexpr Amount kOneCore = 1000;
constexpr Amount kMostTimesTheLimit = 4;

bool is_notably_more(auto a, auto b) { return a * 10 > b * 11; }

/// A boost must have a way back in place, and must not show in an HPA's utilisation.
bool can_boost(const StartUpCpu& start, const model::Target& target,
               const model::Settings& settings, model::ResizeSupport support) {
  if (!settings.start_up_boost || settings.strategy == model::Strategy::kRollout) return false;
  const bool scaled = scaled_on(target, start.container, Resource::kCpu) != nullptr;
  return std::ranges::all_of(target.pods, [&](const auto& pod) {
    const model::Container* own = find_container(pod->containers, start.container);
    if (!pod->running || own == nullptr) return true;
    return is_resized(*own, first_container(target, pod->containers), Resource::kCpu, settings) &&
           !obstacle_to(*pod, *own, Resource::kCpu, target, support) && !pod->has_pod_level() &&
           (!scaled || qos_of(*pod) != model::Qos::kGuaranteed);
  });
}

}  // namespace

const StartUpCpu* find_start_up(std::span<const StartUpCpu> all, std::string_view container) {
  const auto found = std::ranges::find(all, container, &StartUpCpu::container);
  return found == all.end() ? nullptr : &*found;
}

std::vector<StartUpCpu> choose_boosts(std::vector<StartUpCpu> learned,
                                      std::span<const StartUpCpu> stored,
                                      const model::Target& target, const model::Settings& settings,
                                      model::ResizeSupport support) {
  const auto differ = [](auto a, auto b) { return is_notably_more(a, b) || is_notably_more(b, a); };
  for (const StartUpCpu& before : stored) {
    const auto now = std::ranges::find(learned, before.container, &StartUpCpu::container);
    if (now == learned.end()) {
      learned.push_back(before);
    } else if (!differ(now->limit, before.limit) && (now->request > 0) == (before.request > 0) &&
               (!differ(now->length, before.length) ||
                std::chrono::abs(now->length - before.length) < 10s)) {
      *now = before;
    } else {
      now->boosted = before.boosted;
    }
  }
  std::ranges::sort(learned, {}, &StartUpCpu::container);
  for (StartUpCpu& start : learned) {
    // With no pod running, nothing new shows whether there is a way back.
    start.boosted = (start.boosted || std::ranges::any_of(target.pods, &model::Pod::running)) &&
                    can_boost(start, target, settings, support);
    if (scaled_on(target, start.container, Resource::kCpu) != nullptr) start.request = 0;
  }
  return learned;
}

Size boosted(Size size, const StartUpCpu& start, Size original, bool guaranteed, Amount max) {
  // Under the static CPU policy, whole cores cannot be resized, so a boost of them would stay.
  if (!start.boosted || (guaranteed && original.request % kOneCore == 0)) return size;
  Size next = size;
  const Amount limit = std::min({start.limit, kMostTimesTheLimit * original.limit, max});
  if (size.limit > 0 && is_notably_more(limit, size.limit))
    next.limit = guaranteed && limit % kOneCore == 0 ? limit - 1 : limit;
  if (guaranteed) return {next.limit, next.limit};
  // Equal to its limit, it could make the pod Guaranteed.
  const Amount request = std::min({start.request, max, next.limit > 0 ? next.limit - 1 : max});
  if (size.request > 0 && is_notably_more(request, size.request)) next.request = request;
  return next;
}

bool is_starting_up(const model::Pod& pod, const model::Container& container, Instant now) {
  // Caches fill and code is compiled for a while after a probe has passed.
  constexpr Duration kLongestWarmUp = 1min;
  const std::optional<model::StartUpTimes> times = start_up_of(pod, container);
  if (pod.ready)
    return times && now < *times->ready + std::min(*times->ready - times->began, kLongestWarmUp);
  if (container.running && !times) return false;
  // A first start does not count the wait for its image, and a crash loop counts as one start.
  const Instant since = times && container.restarts == 0
                            ? times->began
                            : pod.readiness_changed_at().value_or(pod.created_at);
  return now - since < model::kLongestStartUp;
}

Size after_boost(Size has, Size from, double usage) {
  // Less than the boost by something at least, so that there is a resize to end it with.
  const Amount clear =
      std::min(round_up(Resource::kCpu, usage * estimate::kLimitClearance), has.limit - 1);
  const Amount limit = has.limit == 0 ? 0 : std::min(has.limit, std::max(from.limit, clear));
  return {has.request == has.limit && from.request == from.limit
              ? limit
              : std::min(from.request, has.request),
          limit};
}

PodPlan plan_end_of_boosts(const std::shared_ptr<const model::Pod>& pod, Instant now) {
  PodPlan plan{pod};
  for (const model::Container& container : pod->containers) {
    if (!pod->running || !container.is_boosted() || is_starting_up(*pod, container, now)) continue;
    plan.items.push_back({&container,
                          Resource::kCpu,
                          {.next = after_boost(container.spec.cpu, *container.boosted_from),
                           .reason = Reason::kStartedUp}});
  }
  return plan;
}

}  // namespace na::sizing
