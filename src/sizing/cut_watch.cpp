#include "sizing/cut_watch.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "sizing/oom_kills.h"

namespace na::sizing {
namespace {

/// Long enough for probes to fail, and for a rate's window to be past the cut.
constexpr Duration kWatchedFor = 10min;
/// Probes are not in step, so an incident reaches pods a moment apart.
constexpr Duration kSiblingsFollowWithin = 5s;
/// A pod that came and went before the cut is taken to be harmed only if it stays down.
constexpr Duration kFlapLasts = 2min;
/// How long the cache may go on showing the size from before a resize.
constexpr Duration kCacheCatchesUp = 1min;
/// Above the longest wait of a canary.
constexpr Duration kLongestWatch = 2 * kDay;
constexpr Duration kProvenFor = 7 * kDay;

auto is_about(const std::string& container, Resource resource) {
  return [&container, resource](const auto& one) {
    return one.resource == resource && one.container == container;
  };
}

Amount faded_floor(const model::CutFloor& floor, Instant now) {
  return round_down(floor.resource, static_cast<Amount>(static_cast<double>(floor.request) *
                                                        fading(now - floor.at)));
}

bool is_flapping(const model::Pod& pod, const model::Container& container, Instant now) {
  const std::optional<Instant> changed = pod.readiness_changed_at();
  if (!container.started_at) return false;
  return (container.restarts > 0 && *container.started_at > now - kWatchedFor) ||
         (changed > now - kWatchedFor && changed > *container.started_at + model::kLongestStartUp);
}

WatchedCut watch_of(const model::Pod& pod, const model::Container& container, Resource resource,
                    Size from, Amount to, Instant at) {
  return {stable_hash(pod.uid),        container.name,    resource, from, to, at,
          pod.readiness_changed_after, container.restarts};
}

/// After trouble that was not the cut's doing, once the pod is Ready again.
void watch_afresh(WatchedCut& cut, const model::Pod& pod, Instant now) {
  if (!pod.ready) return;
  cut.at = now;
  cut.readiness_changed_after = pod.readiness_changed_after;
  cut.restarts = find_container(pod.containers, cut.container)->restarts;
}

bool was_killed_since(const model::Pod& pod, Instant since) {
  return std::ranges::any_of(pod.containers, [&](const model::Container& one) {
    return one.oom_killed_at >= align_down(since, 1s);
  });
}

/// Whether its last resize may have been a cut, and came before any trouble that it has.
bool may_have_been_cut(const model::Pod& pod, Instant since) {
  return pod.running && pod.resized_at >= since &&
         (pod.ready || pod.readiness_changed_at() >= *pod.resized_at - 1s) &&
         std::ranges::none_of(pod.containers, &model::Container::is_boosted);
}

}  // namespace

void CutWatch::recall(const model::StoredState& stored) {
  floors_ = stored.cut_floors;
  proven_ = stored.proven_requests;
  took_over_ = true;
}

void CutWatch::add(WatchedCut cut) {
  const auto place = std::ranges::upper_bound(cuts_, cut.pod, {}, &WatchedCut::pod);
  cuts_.insert(place, std::move(cut));
}

std::span<const WatchedCut> CutWatch::cuts_of(const model::Pod& pod) const {
  if (cuts_.empty()) return {};
  return std::ranges::equal_range(cuts_, stable_hash(pod.uid), {}, &WatchedCut::pod);
}

void CutWatch::note_cuts(const PodPlan& plan, const history::LatestPressure& pressure,
                         Instant now) {
  for (const ResourcePlan& item : plan.items) {
    const SizeDecision& decision = item.decision;
    const Size had = item.container->granted(item.resource);
    if (decision.next.request >= std::min(had.request, item.before().request) ||
        decision.reason == Reason::kStartedUp)
      continue;
    WatchedCut cut =
        watch_of(*plan.pod, *item.container, item.resource, had, decision.next.request, now);
    cut.pressure = pressure.of(plan.pod->name, cut.container);
    cut.was_flapping = is_flapping(*plan.pod, *item.container, now);
    cut.is_canary = decision.is_canary;
    add(std::move(cut));
  }
}

/// A pod shows when we last resized it, but not from what, so the way back is to its original size.
void CutWatch::find_recent_cuts(const Vitals& vitals, const model::Settings& settings) {
  const Instant since = vitals.now - std::max(kWatchedFor, settings.canary_wait.value_or(0s));
  for (const auto& pod : vitals.target.pods) {
    if (!may_have_been_cut(*pod, since) || !cuts_of(*pod).empty()) continue;
    for (const model::Container& container : pod->containers) {
      for (const Resource resource : model::kResources) {
        const Size has = container.spec[resource];
        const Size original = vitals.target.original_of(container, resource).value_or(has);
        if (!container.resized_by_us[resource] || has.request >= original.request) continue;
        WatchedCut cut =
            watch_of(*pod, container, resource, original, has.request, *pod->resized_at - 1s);
        cut.pressure = vitals.pressure.of(pod->name, container.name);
        const Amount proven = record_of(*pod, container.name, resource, vitals.now).proven;
        cut.is_canary =
            settings.canary_wait && is_large_cut(std::min(original.request, proven), has.request);
        add(std::move(cut));
      }
    }
  }
}

void CutWatch::observe(const Vitals& vitals, const model::Settings& settings, bool has_samples) {
  const Instant now = vitals.now;
  std::erase_if(floors_, [&](const model::CutFloor& floor) {
    return faded_floor(floor, now) < model::kDefaultPolicies[floor.resource].min &&
           now - floor.at > kDay;
  });
  std::erase_if(proven_,
                [&](const model::ProvenRequest& one) { return now - one.at > kProvenFor; });
  if (std::exchange(took_over_, false)) find_recent_cuts(vitals, settings);
  if (cuts_.empty()) return;

  std::vector<bool> keep(cuts_.size());
  for (const auto& pod : vitals.target.pods) {
    if (!pod->running) continue;
    for (const WatchedCut& cut : cuts_of(*pod)) {
      const size_t place = &cut - cuts_.data();
      keep[place] = check(cuts_[place], *pod, vitals, settings, has_samples);
    }
  }
  std::vector<WatchedCut> kept;
  for (size_t i = 0; i < keep.size(); ++i) {
    if (keep[i]) kept.push_back(std::move(cuts_[i]));
  }
  kept.shrink_to_fit();
  cuts_ = std::move(kept);
  include_new_pods(vitals.target);
}

/// Without a canary, pods are created with a size as soon as others have been cut to it.
void CutWatch::include_new_pods(const model::Target& target) {
  std::vector<WatchedCut> more;
  for (const model::CutFloor& floor : floors_) {
    const auto harmful = std::ranges::find_if(cuts_, [&](const WatchedCut& cut) {
      return cut.harmful && is_about(floor.container, floor.resource)(cut);
    });
    if (harmful == cuts_.end()) continue;
    for (const auto& pod : target.pods) {
      const model::Container* container = find_container(pod->containers, floor.container);
      if (container != nullptr && pod->running && pod->sized_at_creation &&
          pod->created_at >= align_down(harmful->made_at, 1s) &&
          container->spec[floor.resource].request < harmful->from.request && cuts_of(*pod).empty())
        more.emplace_back(*harmful).pod = stable_hash(pod->uid);
    }
  }
  for (WatchedCut& cut : more) add(std::move(cut));
}

bool CutWatch::check(WatchedCut& cut, const model::Pod& pod, const Vitals& vitals,
                     const model::Settings& settings, bool has_samples) {
  const Instant now = vitals.now;
  const model::Container& container = *find_container(pod.containers, cut.container);
  const bool is_boosted = cut.resource == Resource::kCpu && container.is_boosted();
  const Size asked = is_boosted ? *container.boosted_from : container.spec[cut.resource];
  const Size granted = container.granted(cut.resource);
  if (now - cut.made_at > kLongestWatch || container.sized_by_others(cut.resource)) return false;
  if (asked.request >= cut.from.request && asked.limit >= cut.from.limit) {
    // A pod that is not Ready gets its limit back by another rule. The verdict must still come, or
    // the next pod would get the same cut.
    if (!cut.suspect_since)
      return !cut.harmful && now - cut.at < kCacheCatchesUp && pod.resized_at < cut.at;
    judge(cut.suspected, cut, pod, vitals);
    return true;
  }
  if (cut.harmful) return true;
  // A kill has its own answer, and is the cause of what follows it.
  if (was_killed_since(pod, cut.at)) {
    cut.suspect_since.reset();
    watch_afresh(cut, pod, now);
    return true;
  }
  if (granted == cut.from) {
    cut.at = now;
    return true;
  }

  if (const std::optional<Symptom> symptom = symptom_of(cut, pod, vitals)) {
    judge(*symptom, cut, pod, vitals);
    return true;
  }
  cut.suspect_since.reset();
  if (cut.is_canary && settings.canary_wait) {
    if (now - cut.at < *settings.canary_wait || !has_samples ||
        vitals.target.health_check.state != model::HealthCheck::State::kPassing)
      return true;
    // If it has grown since, it has not shown that less will do.
    std::erase_if(proven_, is_about(cut.container, cut.resource));
    proven_.emplace_back(cut.container, cut.resource, std::max(cut.to, granted.request),
                         align_down(now, 1s));
  }
  cut.is_canary = false;
  return now - cut.at < kWatchedFor;
}

void CutWatch::judge(Symptom symptom, WatchedCut& cut, const model::Pod& pod,
                     const Vitals& vitals) {
  int siblings = 0;
  int alike = 0;
  for (const auto& other : vitals.target.pods) {
    if (!cuts_of(*other).empty()) continue;
    const std::optional<bool> shows = shows_too(symptom, cut, pod, *other, vitals);
    siblings += shows ? 1 : 0;
    alike += shows == true ? 1 : 0;
  }
  if (siblings > 0 && 2 * alike >= siblings) {
    cut.suspect_since.reset();
    watch_afresh(cut, pod, vitals.now);
    return;
  }
  cut.suspect_since = cut.suspect_since.value_or(vitals.now);
  cut.suspected = symptom;
  Duration patience = siblings > 0 ? kSiblingsFollowWithin : 0s;
  if (cut.was_flapping && symptom == Symptom::kUnready) patience = kFlapLasts;
  if (vitals.now - *cut.suspect_since >= patience) condemn(symptom, cut, pod, vitals.now);
}

/// Other pods that have just had the same cut get theirs back too, before it harms them.
void CutWatch::condemn(Symptom symptom, const WatchedCut& cut, const model::Pod& pod, Instant now) {
  const auto same = is_about(cut.container, cut.resource);
  const Amount floor =
      std::max(cut.from.request, record_of(pod, cut.container, cut.resource, now).floor);
  std::erase_if(floors_, same);
  std::erase_if(proven_, same);
  floors_.emplace_back(
      cut.container, cut.resource, floor, align_down(now, 1s),
      fmt::format("pod {} {} after its {} was cut from {} to {}", pod.name, in_words(symptom),
                  name_of(cut.resource), format(cut.resource, cut.from.request),
                  format(cut.resource, cut.to)));
  for (WatchedCut& other : cuts_) {
    if (!same(other)) continue;
    other.harmful = true;
    other.suspect_since.reset();
  }
}

CutRecord CutWatch::record_of(const model::Pod& pod, const std::string& container,
                              Resource resource, Instant now) const {
  const auto same = is_about(container, resource);
  CutRecord record;
  if (const auto floor = std::ranges::find_if(floors_, same); floor != floors_.end())
    record.floor = faded_floor(*floor, now);
  if (const auto proven = std::ranges::find_if(proven_, same); proven != proven_.end())
    record.proven = proven->request;
  for (const WatchedCut& cut : cuts_of(pod)) {
    if (!same(cut)) continue;
    if (cut.harmful) {
      record.take_back = {std::max(record.take_back.request, cut.from.request),
                          std::max(record.take_back.limit, cut.from.limit)};
    }
    if (cut.is_canary) record.canary_from = cut.from.request;
  }
  return record;
}

bool CutWatch::has_canary(const std::string& container, Resource resource) const {
  return std::ranges::any_of(cuts_, [same = is_about(container, resource)](const WatchedCut& cut) {
    return cut.is_canary && same(cut);
  });
}

bool CutWatch::has_suspect() const {
  return std::ranges::any_of(cuts_,
                             [](const WatchedCut& cut) { return cut.suspect_since.has_value(); });
}

}  // namespace na::sizing
