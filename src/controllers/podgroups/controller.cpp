#include "controllers/podgroups/controller.h"

#include <algorithm>
#include <set>

#include "api/codec/codec.h"
#include "api/core/patches.h"
#include "base/log.h"
#include "base/text.h"
#include "controllers/status_writer.h"
#include "kube/events.h"

namespace na::controllers {
namespace {

using podgroups::GroupName;

/// A manifest may list its pods before their group.
constexpr Duration kWaitForGroup = 10s;

/// A refusal, as by a policy, would only be repeated. Anything else may be over at the next tick.
Instant retry_time(const Error& error, Instant now) {
  return kube::is_outage(error) ? now : now + 1min;
}

}  // namespace

GateController::GateController(Context& context)
    : context_(context),
      groups_(context.kube, kGatedGroups, api::decode_gated_group, kube::Presence::kOptional) {}

std::shared_ptr<const model::GroupSpec> GateController::group(const GroupName& name) const {
  const auto found = groups_->find(name.ns, name.name);
  return found ? std::make_shared<model::GroupSpec>(found->min_member) : nullptr;
}

void GateController::tick(std::span<const podgroups::PodPointer> pods,
                          const std::stop_token& stop) {
  if (!groups_->synced()) return;
  const Instant now = wall_clock();
  auto members = podgroups::members_by_group(pods);
  std::set<GroupName> present;
  for (const auto& group : groups_->all()) {
    if (group->deleting) continue;
    const GroupName& name = *present.emplace(model::GroupKind::kOurs, group->ns, group->name).first;
    serve(*group, members[name], now, stop);
  }
  std::set<std::string_view> gated;
  for (const auto& [name, of_group] : members) {
    if (name.kind != model::GroupKind::kOurs) continue;
    if (!present.contains(name)) release_strays(name, of_group, now, stop);
    for (const model::Pod* pod : of_group) {
      if (pod->scheduling->has_our_gate) gated.insert(pod->uid);
    }
  }
  std::erase_if(known_, [&](const auto& entry) { return !present.contains(entry.first); });
  std::erase_if(attempts_, [&](const auto& entry) { return !gated.contains(entry.first); });
}

void GateController::serve(const api::GatedGroup& group, Members members, Instant now,
                           const std::stop_token& stop) {
  const model::GroupSpec rule{group.min_member};
  const auto [ready, ungated] = podgroups::readiness_of(rule, members);
  for (const model::Pod* pod : members) {
    if (ready && pod->scheduling->other_gates.empty()) lift(*pod, now, stop);
  }
  const std::string message =
      ready ? fmt::format("at least {} ungated, so ungated members are released",
                          counted(group.min_member, "member"))
            : podgroups::describe_wait(rule, members);
  const api::Condition condition{"Ready", ready ? "True" : "False",
                                 ready ? "Released" : "WaitingForMembers", message,
                                 group.generation};
  report(group, {std::ssize(members), ungated, {condition}}, now, stop);
}

void GateController::report(const api::GatedGroup& group, api::GatedGroupStatus status, Instant now,
                            const std::stop_token& stop) {
  Said& said = known_[{model::GroupKind::kOurs, group.ns, group.name}];
  if (said.uid != group.uid) {
    said = {group.status, group.uid,
            group.status.conditions.empty() ? "" : group.status.conditions.front().message};
  }
  api::Condition& condition = status.conditions.front();
  const bool flipped = set_transition_time(condition, said.status.conditions, now);

  // A large group fills up pod by pod, and an Event for each would drown the others.
  const bool due = flipped || now - said.announced_at >= context_.options.sample_interval;
  if (due && condition.message != said.message) {
    said.message = condition.message;
    said.announced_at = now;
    kube::record_event(context_.kube,
                       {std::string(api::kApiVersion), std::string(api::kGatedGroupKind), group.ns,
                        group.name, group.uid},
                       {false, condition.reason, condition.message}, now, stop);
  }
  if (status == said.status || now < said.retry_at) return;
  const auto written = write_status(context_.kube, {kGatedGroups, group.ns, group.name, group.uid},
                                    api::encode(status), stop);
  if (written) {
    said.status = std::move(status);
  } else {
    said.retry_at = retry_time(written.error(), now);
  }
}

void GateController::release_strays(const GroupName& name, Members members, Instant now,
                                    const std::stop_token& stop) {
  const bool just_deleted = known_.contains(name);
  for (const model::Pod* pod : members) {
    if ((!just_deleted && now - pod->created_at < kWaitForGroup) || !lift(*pod, now, stop))
      continue;
    kube::record_event(
        context_.kube, {"v1", "Pod", name.ns, pod->name, pod->uid},
        {!just_deleted, "PodGroupMissing",
         fmt::format("released, as there is no GatedPodGroup {}", excerpt(name.name))},
        now, stop);
  }
}

/// Returns whether this call lifted it.
bool GateController::lift(const model::Pod& pod, Instant now, const std::stop_token& stop) {
  if (!pod.scheduling->has_our_gate) return false;
  Attempt& last = attempts_[pod.uid];
  if (last.version == pod.version || now < last.retry_at) return false;
  const auto patched = context_.kube.send({.method = "PATCH",
                                           .path = kube::kPods.named(pod.scheduling->ns, pod.name),
                                           .body = api::ungate_patch(pod.uid),
                                           .content_type = kube::kStrategicPatch},
                                          stop);
  if (patched) {
    last.version = pod.version;
    context_.telemetry.count_gate_lifted();
  } else if (patched.error().status != kube::kNotFound && !stop.stop_requested()) {
    last.retry_at = retry_time(patched.error(), now);
    log::warn(
        "cannot lift a gate",
        {{"namespace", pod.scheduling->ns}, {"pod", pod.name}, {"error", patched.error().message}});
  }
  return patched.has_value();
}

}  // namespace na::controllers
