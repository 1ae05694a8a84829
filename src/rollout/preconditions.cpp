#include "rollout/preconditions.h"

#include <algorithm>

#include <fmt/format.h>

#include "new_pods/choose_sizes.h"

namespace na::rollout {
namespace {

using model::Amount;
using Need = sizing::Replacement::Need;

constexpr double kSameSizes = 0.05;
constexpr Duration kRepeatAfter = kDay;

/// Whether `given` takes the item far enough toward what it wants to be worth a rollout.
bool gains(const sizing::ResourcePlan& item, Amount given) {
  const sizing::Replacement& replacement = *item.replacement;
  if (replacement.need != Need::kForSize) return replacement.need == Need::kAlways;
  const Amount has = item.container->granted(item.resource).request;
  const Amount wanted = replacement.paced.request - has;
  const Amount gained = wanted > 0 ? given - has : has - given;
  if (wanted == 0 || gained <= 0) return false;
  // A Burstable pod may stop one granule short of its limit.
  return gained + granule(item.resource) >= std::abs(wanted) ||
         static_cast<double>(gained) >= item.least_change * static_cast<double>(has);
}

/// A pod that outlived the rollout shows that someone undid it, as a GitOps tool may. One created
/// since has missed the webhook, or has been resized; that earns another try, but not soon.
bool would_repeat(const model::Pod& pod, const model::NewPodSizes& sizes,
                  const std::optional<model::Rollout>& last, Instant now) {
  if (!last || last->phase != model::Rollout::Phase::kDone ||
      !new_pods::alike(sizes, last->sizes, kSameSizes))
    return false;
  return pod.created_at < last->started_at || now - last->started_at < kRepeatAfter;
}

}  // namespace

std::optional<RolloutCause> cause_for_rollout(const model::Target& target, const sizing::Plan& plan,
                                              const model::NewPodSizes& sizes,
                                              const std::optional<model::Rollout>& last,
                                              Instant now) {
  std::optional<RolloutCause> strongest;
  const auto strength = [](const RolloutCause& cause) {
    return std::pair(!cause.repeats, cause.grows);
  };
  for (const sizing::PodPlan& pod : plan) {
    for (const sizing::ResourcePlan& item : pod.items) {
      if (!item.replacement) continue;
      const model::NewPodSize* entry =
          find_size(sizes, item.container->name, item.resource, target.size_group_of(*pod.pod));
      const Amount given = entry != nullptr ? entry->size.request : item.replacement->paced.request;
      const bool has_template = !target.template_containers.empty();
      const bool from_template = item.replacement->cause == model::Reason::kHandedBack;
      if ((entry == nullptr && has_template && !from_template) || !gains(item, given)) continue;
      const Amount has = item.container->granted(item.resource).request;
      RolloutCause cause{.grows = given >= has,
                         .repeats = would_repeat(*pod.pod, sizes, last, now)};
      if (strongest && strength(cause) <= strength(*strongest)) continue;
      cause.cause = fmt::format("{} {} {} -> {} ({})", item.container->name, name_of(item.resource),
                                format(item.resource, has), format(item.resource, given),
                                name_of(item.replacement->cause));
      strongest = std::move(cause);
    }
  }
  return strongest;
}

std::optional<model::Reason> rollout_blocker(const model::Target& target,
                                             const RolloutCause& cause) {
  using Kind = model::Update::Kind;
  const model::Update& update = target.update;
  if (update.kind == Kind::kNone) return model::Reason::kNotRollable;
  if (update.kind == Kind::kRecreate) return model::Reason::kRecreate;
  if (update.kind == Kind::kOnDelete) return model::Reason::kOnDelete;
  if (update.paused) return model::Reason::kPaused;
  if (update.partitioned) return model::Reason::kPartitioned;
  if (!update.keeps_one_up) return model::Reason::kSingleReplica;
  if (!update.settled()) return model::Reason::kMidRollout;
  if (cause.repeats) return model::Reason::kRolloutRepeated;
  // Growth may be the cure for unready pods, but a StatefulSet would only wait for them.
  const bool may_be_degraded = cause.grows && !target.kind.traits().waits_for_unready_pods;
  if (!update.healthy() && !may_be_degraded) return model::Reason::kUnavailable;
  return std::nullopt;
}

}  // namespace na::rollout
