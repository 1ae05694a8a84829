#include "api/core/containers.h"
#include "api/core/objects.h"
#include "base/text.h"

namespace na::api {
namespace {

using model::Update;

std::int64_t count(json::View number) { return number.integer().value_or(0); }

/// A number of pods, or a percentage of `all`.
std::int64_t pods_in(json::View share, std::int64_t all, bool round_up) {
  if (!share.text().ends_with('%')) return count(share);
  const std::int64_t percent =
      parse_integer(share.text().substr(0, share.text().size() - 1)).value_or(0);
  return (round_up ? model::scale_up : model::scale_down)(all, percent, 100);
}

Update::Kind kind_of(json::View strategy) {
  if (strategy["type"].text() == "Recreate") return Update::Kind::kRecreate;
  return strategy["type"].text() == "OnDelete" ? Update::Kind::kOnDelete : Update::Kind::kRolling;
}

Update decode_update(const model::KindTraits& kind, json::View object) {
  const json::View spec = object["spec"];
  const json::View status = object["status"];
  const json::View strategy = spec[kind.update_strategy];
  const json::View rolling = strategy["rollingUpdate"];
  const bool daemon = kind.one_per_node;
  Update update{
      .kind = kind.update_strategy.empty() ? Update::Kind::kNone : kind_of(strategy),
      .paused = spec["paused"].boolean().value_or(false),
      .partitioned = count(rolling["partition"]) > 0,
      .restart_stamp = spec["template"]["metadata"]["annotations"][kRestartAnnotation].string(),
      .generation = count(object["metadata"]["generation"]),
      .observed_generation = count(status["observedGeneration"]),
      .wanted = count(daemon ? status["desiredNumberScheduled"] : spec["replicas"]),
      .existing = count(status[daemon ? "currentNumberScheduled" : "replicas"]),
      .updated = count(status[daemon ? "updatedNumberScheduled" : "updatedReplicas"]),
      .available = count(status[daemon ? "numberAvailable" : "availableReplicas"])};
  update.surge = pods_in(rolling["maxSurge"], update.wanted, true);

  // Without a surge, at least one pod goes before any comes. A daemon has no sibling to stand in.
  const std::int64_t down = std::max<std::int64_t>(
      pods_in(rolling["maxUnavailable"], update.wanted, false), update.surge > 0 ? 0 : 1);
  update.keeps_one_up = daemon || down < update.wanted;
  constexpr std::int64_t kNoDeadline = 2'147'483'647;
  if (const std::int64_t deadline = count(spec["progressDeadlineSeconds"]);
      deadline > 0 && deadline < kNoDeadline) {
    update.deadline = std::chrono::seconds(deadline);
  }
  update.min_ready = std::chrono::seconds(count(spec["minReadySeconds"]));
  if (const json::View failure = condition_of(status, "ReplicaFailure");
      failure["status"].text() == "True") {
    update.failure = printable(failure["message"].text(), 600);
    update.failing_since = decode_time(failure["lastTransitionTime"]).value_or(Instant());
  }
  return update;
}

std::vector<std::string> custom_owners_of(json::View metadata) {
  std::vector<std::string> owners;
  for (const json::View owner : metadata["ownerReferences"].items()) {
    if (!decode_workload_name(owner)) owners.push_back(kind_and_name(owner));
  }
  return owners;
}

}  // namespace

model::PolicyMetadata decode_policy_metadata(json::View object) {
  const json::View metadata = object["metadata"];
  // Whoever sets it to "yes" or "True" means the same.
  const json::View opt_out = metadata["annotations"][kOptOutAnnotation];
  model::PolicyMetadata policy_metadata{
      .opted_out = opt_out && lower_case(opt_out.text()) != "false",
      .deleting = static_cast<bool>(metadata["deletionTimestamp"])};
  for (const auto& [key, value] : metadata["labels"].members())
    policy_metadata.labels.add(key, value.text());
  return policy_metadata;
}

model::Workload decode_workload(const model::KindTraits& kind, json::View object) {
  const json::View metadata = object["metadata"];
  const json::View pod = object["spec"]["template"]["spec"];
  return {
      .name = metadata["name"].string(),
      .uid = metadata["uid"].string(),
      .owner_uid = controller_of(metadata)["uid"].string(),
      .containers = decode_containers(pod),
      .version = metadata["resourceVersion"].string(),
      .owner = decode_reference(controller_of(metadata)),
      .priority_class = pod["priorityClassName"].string(),
      .update = decode_update(kind, object),
      .ns = metadata["namespace"].string(),
      .policy_metadata = kind.top_level ? decode_policy_metadata(object) : model::PolicyMetadata(),
      .custom_owners = custom_owners_of(metadata)};
}

}  // namespace na::api
