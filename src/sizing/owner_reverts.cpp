#include "sizing/owner_reverts.h"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

namespace na::sizing {
namespace {

/// A controller answers a change to its pod within seconds.
constexpr Duration kOwnerAnswersWithin = 2min;
/// A database may take this long to shut down, or to become Ready.
constexpr Duration kLongestRound = 30min;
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

/// An owner may wait until a pod that the webhook sized is Ready before it replaces it.
bool is_starting_at_our_size(const model::Pod& pod, Instant now) {
  return pod.sized_at_creation &&
         (!pod.ready || pod.readiness_changed_at() > now - kOwnerAnswersWithin);
}

bool stays_under_custom_owner(const std::shared_ptr<const model::Pod>& pod) {
  return !pod->custom_owner.empty() && !pod->runs_to_completion && !pod->deleting;
}

}  // namespace

void OwnerReverts::observe(const model::Target& target, Instant now) {
  if (found && now >= found->until) found.reset();
  size_t still_there = 0;
  bool some_start = false;
  const model::Pod* newcomer = nullptr;
  for (const auto& pod : target.pods | std::views::filter(stays_under_custom_owner)) {
    const bool is_watched = std::ranges::contains(watched, pod->uid);
    const auto at = resized_back_at(*pod, is_watched ? std::optional(watched_since) : std::nullopt);
    if (!found && at > now - kLeftAloneFor) {
      found = {fmt::format("pod {} of {} was resized back", pod->name, pod->custom_owner),
               *at + kLeftAloneFor};
    }
    if (is_watched) {
      ++still_there;
      some_start |= is_starting_at_our_size(*pod, now);
    } else if (pod->created_at >= align_down(watched_since, 1s)) {
      newcomer = pod.get();
    }
  }

  if (!watched.empty()) {
    const bool lost_one = still_there < watched.size();
    const Duration patience = lost_one || some_start ? kLongestRound : kOwnerAnswersWithin;
    if ((!lost_one || newcomer == nullptr) && now - watched_since <= patience) return;
    end_round(lost_one ? newcomer : nullptr, now);
  }
  // An owner that minds the size will replace a pod that the webhook has sized, too.
  if (newcomer != nullptr && newcomer->sized_at_creation &&
      now - newcomer->created_at < kOwnerAnswersWithin)
    note_resize(*newcomer, now);
}

void OwnerReverts::end_round(const model::Pod* replacement, Instant now) {
  watched.clear();
  rounds_replaced = replacement != nullptr ? rounds_replaced + 1 : 0;
  if (rounds_replaced < kRoundsReplacedInALoop || found) return;
  found = {fmt::format("{} replaced pods just after each resize", replacement->custom_owner),
           align_down(now, 1s) + kLeftAloneFor};
}

void OwnerReverts::note_resize(const model::Pod& pod, Instant now) {
  if (pod.custom_owner.empty() || std::ranges::contains(watched, pod.uid)) return;
  if (watched.empty()) watched_since = now;
  watched.push_back(pod.uid);
}

}  // namespace na::sizing
