#include "controllers/autoscaler/creation_failures.h"

#include <algorithm>

#include "api/core/containers.h"
#include "base/text.h"

namespace na::controllers {
namespace {

using model::Pod;
using model::Size;

/// A rollout's surge is often refused for a moment.
constexpr Duration kFailureLasts = 10s;
constexpr Duration kRecent = 2min;

bool changes_new_pods(const model::StoredState& stored) {
  return stored.boosts() ||
         std::ranges::any_of(stored.new_pods, [&](const model::NewPodSize& entry) {
           const model::Baseline* written =
               find_baseline(stored.baselines, entry.container, entry.resource);
           return written == nullptr || written->size != entry.size;
         });
}

/// The webhook keeps sizes within what a quota will have, so a full one is not their fault.
bool quota_is_full(const model::Target& target) {
  return std::ranges::any_of(model::kResources, [&](model::Resource resource) {
    Size most = total_of(target.template_containers, resource);
    for (const auto& pod : target.pods) {
      const Size held = held_by(*pod, resource);
      most = {std::max(most.request, held.request), std::max(most.limit, held.limit)};
    }
    return std::ranges::any_of(target.quotas, [&](const model::Quota& quota) {
      return quota.free[resource].request < most.request || quota.free[resource].limit < most.limit;
    });
  });
}

/// A quota on the number of pods, or on GPUs, refuses a pod of any size.
std::string unless_other_quota(std::string refusal) {
  const size_t at = refusal.find("requested: ");
  const bool other = refusal.contains("exceeded quota") && at != std::string::npos &&
                     refusal.find("cpu=", at) == std::string::npos &&
                     refusal.find("memory=", at) == std::string::npos;
  return other ? "" : std::move(refusal);
}

bool was_created_larger(const Pod& pod) {
  return std::ranges::any_of(pod.containers, [](const model::Container& one) {
    return one.original && (one.spec.cpu.request > one.original->cpu.request ||
                            one.spec.memory.request > one.original->memory.request);
  });
}

/// Only Deployments and ReplicaSets have a condition for it, and that is gone once a pod comes.
std::string failure_before(Context& context, const std::string& ns, const Pod& pod,
                           const std::stop_token& stop) {
  const auto events = context.kube.send(
      {.path = kube::Kind{"/api/v1", "events"}.in(ns),
       .parameters = {{"fieldSelector", "reason=FailedCreate,involvedObject.uid=" + pod.owner_uid}},
       .timeout = 5s},
      stop);
  if (!events) return "";
  std::pair<Instant, std::string_view> latest{pod.created_at - kRecent, ""};
  for (const json::View event : (*events)["items"].items())
    latest = std::max(latest, {api::decode_time(event["lastTimestamp"]).value_or(Instant()),
                               event["message"].text()});
  return printable(latest.second, 600);
}

}  // namespace

std::string CreationFailures::check(Context& context, const model::Target& target,
                                    const model::StoredState& stored, Instant now,
                                    const std::stop_token& stop) {
  if (std::string refusal = find(context, target, stored, now, stop); !refusal.empty())
    found_ = std::make_unique<std::string>(std::move(refusal));
  return found_ ? *found_ : "";
}

std::string CreationFailures::find(Context& context, const model::Target& target,
                                   const model::StoredState& stored, Instant now,
                                   const std::stop_token& stop) {
  const Pod* unsized = nullptr;
  for (const auto& pod : target.pods) {
    if (!pod->sized_at_creation && (unsized == nullptr || pod->created_at > unsized->created_at))
      unsized = pod.get();
  }
  const std::uint64_t hash = stable_hash(unsized != nullptr ? unsized->uid : "");
  const std::uint64_t checked = std::exchange(checked_pod_, hash);
  if (!changes_new_pods(stored)) return "";

  for (const auto& pod : target.pods) {
    if (!pod->rejection.empty() && now - pod->created_at < kRecent && was_created_larger(*pod))
      return fmt::format("the kubelet rejected pod {}: {}", pod->name, pod->rejection);
  }
  const model::Update& update = target.update;
  if (!update.failure.empty() && now - update.failing_since >= kFailureLasts &&
      !quota_is_full(target))
    return unless_other_quota(update.failure);
  // The webhook lets a pod through unsized when sized ones do not appear: see CreationAttempts.
  const bool came_unsized =
      unsized != nullptr && checked != 0 && checked != hash && now - unsized->created_at < kRecent;
  return came_unsized ? unless_other_quota(failure_before(context, target.ns, *unsized, stop)) : "";
}

}  // namespace na::controllers
