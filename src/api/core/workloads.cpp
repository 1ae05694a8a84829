#include "api/core/containers.h"
#include "api/core/objects.h"
#include "api/core/sizing_annotations.h"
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

/// From a Job's spec. A CronJob's status lists its active Jobs, and so counts no pods.
Update decode_progress(json::View spec, json::View status) {
  const std::int64_t wanted = spec["parallelism"].integer().value_or(1);
  const std::int64_t active = count(status["active"]);
  return {.wanted = wanted, .existing = active, .updated = std::max(wanted, active)};
}

std::vector<std::string> custom_owners_of(json::View metadata) {
  std::vector<std::string> owners;
  for (const json::View owner : metadata["ownerReferences"].items()) {
    if (!decode_workload_name(owner)) owners.push_back(kind_and_name(owner));
  }
  return owners;
}

}  // namespace

bool is_opted_out(json::View metadata) {
  // Whoever sets it to "yes" or "True" means the same.
  const json::View opt_out = metadata["annotations"][kOptOutAnnotation];
  return opt_out && lower_case(opt_out.text()) != "false";
}

model::LabelSet decode_labels(json::View metadata) {
  model::LabelSet labels;
  for (const auto& [key, value] : metadata["labels"].members()) labels.add(key, value.text());
  return labels;
}

model::PolicyMetadata decode_policy_metadata(json::View object) {
  const json::View metadata = object["metadata"];
  return {decode_labels(metadata), is_opted_out(metadata),
          static_cast<bool>(metadata["deletionTimestamp"])};
}

model::Workload decode_custom_owner(json::View object) {
  const json::View metadata = object["metadata"];
  return {.name = metadata["name"].string(),
          .uid = metadata["uid"].string(),
          .owner_uid = controller_of(metadata)["uid"].string(),
          .owner = decode_reference(controller_of(metadata)),
          .ns = metadata["namespace"].string(),
          .custom_owners = custom_owners_of(metadata)};
}

model::Workload decode_workload(const model::KindTraits& kind, json::View object) {
  const json::View spec =
      &kind == &model::kCronJob ? object["spec"]["jobTemplate"]["spec"] : object["spec"];
  const json::View pod = spec["template"]["spec"];
  model::Workload workload = decode_custom_owner(object);
  workload.containers = decode_containers(pod);
  workload.version = object["metadata"]["resourceVersion"].string();
  workload.has_pod_level = decode_sizes(pod["resources"]) != model::Sizes();
  workload.priority_class = pod["priorityClassName"].string();
  workload.update = kind.runs_to_completion ? decode_progress(spec, object["status"])
                                            : decode_update(kind, object);
  if (kind.top_level) workload.policy_metadata = decode_policy_metadata(object);
  if (kind.top_level) workload.annotations = decode_sizing_annotations(object["metadata"]);
  return workload;
}

}  // namespace na::api
