#include "sizing/cut_symptoms.h"

#include <algorithm>

namespace na::sizing {
namespace {

constexpr float kWorseBy = 2;

bool fails_health_check(const model::Pod& pod, const model::HealthCheck& check) {
  return check.state == model::HealthCheck::State::kFailing &&
         (check.failing_pods.empty() || std::ranges::binary_search(check.failing_pods, pod.name));
}

}  // namespace

std::string_view in_words(Symptom symptom) {
  switch (symptom) {
    case Symptom::kUnready: return "turned unready";
    case Symptom::kRestart: return "restarted";
    case Symptom::kThrottling: return "was throttled";
    case Symptom::kStall: return "stalled";
    case Symptom::kHealthCheck: return "failed the health check";
  }
  return {};
}

std::optional<Symptom> symptom_of(const WatchedCut& cut, const model::Pod& pod,
                                  const Vitals& vitals) {
  const model::Container& container = *find_container(pod.containers, cut.container);
  if (container.restarts > cut.restarts && !cut.was_flapping) return Symptom::kRestart;
  if (pod.starting ||
      (pod.readiness_changed_after != cut.readiness_changed_after && !cut.was_flapping))
    return Symptom::kUnready;
  if (fails_health_check(pod, vitals.target.health_check)) return Symptom::kHealthCheck;

  if (vitals.pressure.at() <= cut.at) return std::nullopt;
  const history::Pressure now = vitals.pressure.of(pod.name, cut.container);
  // Only a limit throttles, and that shows as a stall too.
  if (cut.resource == model::Resource::kCpu && now.is_throttled()) {
    const bool worse = container.granted(cut.resource).limit < cut.from.limit &&
                       now.throttled > kWorseBy * cut.pressure.throttled;
    return worse ? std::optional(Symptom::kThrottling) : std::nullopt;
  }
  if (now.is_stalled(cut.resource) &&
      now.stalled[cut.resource] > kWorseBy * cut.pressure.stalled[cut.resource])
    return Symptom::kStall;
  return std::nullopt;
}

std::optional<bool> shows_too(Symptom symptom, const WatchedCut& cut, const model::Pod& pod,
                              const model::Pod& sibling, const Vitals& vitals) {
  // Pods recover from one incident at about the same time.
  constexpr Duration kRecoverWithin = 1min;
  const model::Container* container = find_container(sibling.containers, cut.container);
  const Instant since = align_down(cut.at, 1s);
  const std::optional<Instant> changed = sibling.readiness_changed_at();
  if (container == nullptr || !sibling.running || sibling.created_at > since ||
      (sibling.starting && changed && *changed < since))
    return std::nullopt;

  const history::Pressure pressure = vitals.pressure.of(sibling.name, cut.container);
  const history::Pressure own = vitals.pressure.of(pod.name, cut.container);
  switch (symptom) {
    case Symptom::kUnready:
      return sibling.starting || changed > std::max(since, vitals.now - kRecoverWithin);
    case Symptom::kRestart:
      return container->restarts > 0 && (!container->running || container->started_at >= since);
    case Symptom::kThrottling: return kWorseBy * pressure.throttled >= own.throttled;
    case Symptom::kStall:
      return kWorseBy * pressure.stalled[cut.resource] >= own.stalled[cut.resource];
    case Symptom::kHealthCheck: break;
  }
  const model::HealthCheck& check = vitals.target.health_check;
  return check.failing_pods.empty() ? std::nullopt
                                    : std::optional(fails_health_check(sibling, check));
}

}  // namespace na::sizing
