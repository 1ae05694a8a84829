#include "controllers/actuation/rollout_executor.h"

#include "api/core/patches.h"
#include "base/log.h"
#include "base/text.h"

namespace na::controllers {
namespace {

using model::Reason;
using model::Rollout;
using Move = rollout::Course::Move;

Verdict verdict_on(Reason reason, const std::string& detail) {
  return {is_obstacle(reason) ? Verdict::Kind::kProblem : Verdict::Kind::kWaiting,
          std::string(name_of(reason)),
          fmt::format("{}{}{}", explain(reason), detail.empty() ? "" : ": ", detail)};
}

std::string detail_of(const rollout::Course& course) {
  const std::optional<Rollout>& rollout = course.ledger.rollout;
  if (course.state != Reason::kRolloutStalled || !rollout->retry_at) return course.cause;
  return "no other starts before " + format_rfc3339(*rollout->retry_at) +
         ", unless the autoscaler is edited";
}

bool has_become(Rollout::Phase phase, const model::Ledger& ledger, const model::Ledger& previous) {
  return ledger.rollout && ledger.rollout->phase == phase && previous.rollout &&
         previous.rollout->phase != phase;
}

}  // namespace

std::optional<Verdict> Roller::follow(rollout::Course& course,
                                      const model::Ledger& previous) const {
  std::optional<Verdict> trouble;
  if (course.move == Move::kRestart) trouble = start(course);
  if (course.move == Move::kRestore) trouble = stamp(course.ledger.rollout->previous_stamp);
  for (const auto& pod : course.stuck) trouble = remove(*pod);

  if (has_become(Rollout::Phase::kDone, course.ledger, previous)) {
    context.telemetry.count_rollout("done");
    announce("RolloutDone", "the rolling update is complete");
  }
  if (has_become(Rollout::Phase::kReverting, course.ledger, previous))
    context.telemetry.count_rollout("stalled");
  if (trouble || !course.state) return trouble;
  return verdict_on(*course.state, detail_of(course));
}

std::optional<Verdict> Roller::start(rollout::Course& course) const {
  if (!context.rollouts.try_take(autoscaler.uid, context.options.max_concurrent_rollouts)) {
    return verdict_on(Reason::kRolloutCap, course.cause);
  }
  if (const Result<> serving = context.webhook_serves(target.ns, stop); !serving) {
    return verdict_on(Reason::kWebhookNotServing, serving.error().message);
  }
  if (auto trouble = stamp(course.starting->stamp)) return trouble;
  course.note_restart();
  context.telemetry.count_rollout("started");
  announce("RolloutStarted", course.cause);
  return std::nullopt;
}

std::optional<Verdict> Roller::stamp(const std::string& value) const {
  // Flux removes fields whose manager's name begins with kubectl, and leaves ours.
  const auto patched =
      context.kube.send({.method = "PATCH",
                         .path = cluster::api_kind(target.kind).named(target.ns, target.name),
                         .parameters = {{"fieldManager", "neural-autoscaler"}},
                         .body = api::restart_patch(target.version, value),
                         .content_type = kube::kMergePatch},
                        stop);
  if (patched) return std::nullopt;
  if (patched.error().status == kube::kConflict) return verdict_on(Reason::kRolloutPending, "");
  return Verdict::problem("RolloutRefused", patched.error().message);
}

std::optional<Verdict> Roller::remove(const model::Pod& pod) const {
  // With the version, a pod that has become ready meanwhile is spared.
  const std::string guard = fmt::format(R"({{"preconditions":{{"uid":{},"resourceVersion":{}}}}})",
                                        string_literal(pod.uid), string_literal(pod.version));
  const auto deleted = context.kube.send(
      {.method = "DELETE", .path = kube::kPods.named(target.ns, pod.name), .body = guard}, stop);
  if (deleted)
    announce("StuckPodDeleted",
             fmt::format("pod {} of the stalled rollout was never going to be replaced", pod.name));
  if (deleted || deleted.error().status == kube::kConflict ||
      deleted.error().status == kube::kNotFound)
    return std::nullopt;
  return Verdict::problem("RolloutRefused", deleted.error().message);
}

void Roller::announce(const std::string& reason, const std::string& message) const {
  log::info("a rollout moved on",
            {{"workload", target.key()}, {"reason", reason}, {"message", message}});
  publisher.announce(autoscaler, {false, reason, message}, wall_clock(), stop);
}

}  // namespace na::controllers
