#include "sizing/owner_reverts.h"

#include <algorithm>

#include <fmt/format.h>

namespace na::sizing {
namespace {

/// A controller answers a change to its pod within seconds.
constexpr Duration kOwnerAnswersWithin = 2min;
constexpr Duration kLeftAloneFor = kDay;
/// One may be a drain or a release that came just then.
constexpr int kRoundsReplacedInALoop = 2;

/// When someone else put it back as it was before us, or resized it at all since `watched_since`.
std::optional<Instant> resized_back_at(const model::Pod& pod,
                                       std::optional<Instant> watched_since) {
  std::optional<Instant> latest;
  for (const model::Container& container : pod.containers) {
    for (const model::Resource resource : model::kResources) {
      if (!container.original || !container.sized_by_others(resource)) continue;
      const std::optional<Instant> at = container.resized_by_others_at[resource];
      if (container.spec[resource] == (*container.original)[resource] ||
          (watched_since && at > watched_since))
        latest = std::max(latest, at);
    }
  }
  return latest;
}

}  // namespace

void OwnerReverts::observe(const model::Target& target, Instant now) {
  if (found && now >= found->until) found.reset();
  size_t still_there = 0;
  const model::Pod* newcomer = nullptr;
  for (const auto& pod : target.pods) {
    if (pod->custom_owner.empty() || pod->runs_to_completion || pod->deleting) continue;
    const bool is_watched = std::ranges::contains(watched, pod->uid);
    const auto at = resized_back_at(*pod, is_watched ? std::optional(watched_since) : std::nullopt);
    if (!found && at > now - kLeftAloneFor) {
      found = {fmt::format("pod {} of {} was resized back", pod->name, pod->custom_owner),
               *at + kLeftAloneFor};
    }
    still_there += is_watched ? 1 : 0;
    if (!is_watched && pod->created_at >= align_down(watched_since, 1s)) newcomer = pod.get();
  }
  if (watched.empty()) return;

  if (still_there < watched.size() && newcomer != nullptr) {
    watched.clear();
    if (++rounds_replaced >= kRoundsReplacedInALoop && !found) {
      found = {fmt::format("{} replaced pods just after each resize", newcomer->custom_owner),
               align_down(now, 1s) + kLeftAloneFor};
    }
    // An owner that minds the size will replace one that the webhook has sized, too.
    if (newcomer->sized_at_creation) note_resize(*newcomer, now);
  } else if (now - watched_since > kOwnerAnswersWithin) {
    if (still_there == watched.size()) rounds_replaced = 0;
    watched.clear();
  }
}

void OwnerReverts::note_resize(const model::Pod& pod, Instant now) {
  if (pod.custom_owner.empty() || std::ranges::contains(watched, pod.uid)) return;
  if (watched.empty()) watched_since = now;
  watched.push_back(pod.uid);
}

}  // namespace na::sizing
