#include <array>

#include "api/crd/status.h"

namespace na::api {
namespace {

using model::Resource;

template <class Enum>
void required_choice(Fields& f, Field field, const auto& names, Enum& member) {
  std::optional<Enum> slot = member;
  field.required = true;
  f.choice(field, names, slot);
  member = *slot;
}

void describe_container_and_resource(Fields& f, auto& entry) {
  f.value({.name = "container", .doc = "The container's name.", .required = true},
          &entry.container);
  required_choice(f, {.name = "resource", .doc = "The resource."}, model::kResourceNames,
                  entry.resource);
}

/// What a Baseline and a NewPodSize share.
void describe_size(Fields& f, auto& entry) {
  describe_container_and_resource(f, entry);
  describe_amount(f, {"request", "Its request."}, entry.resource, entry.size.request);
  describe_amount(f, {"limit", "Its limit."}, entry.resource, entry.size.limit);
  f.plain({"goValue", "GOMAXPROCS, or GOMEMLIMIT in bytes."}, entry.go_value);
}

}  // namespace

// Fields::object finds these by argument-dependent lookup, which does not see into an unnamed
// namespace. NOLINTBEGIN(misc-use-anonymous-namespace)

static void describe(Fields& f, model::Baseline& baseline) {
  describe_size(f, baseline);
  describe_amount(f, {"javaHeap", "The JVM's -Xmx."}, Resource::kMemory, baseline.java_heap);
  f.value({"editTime", "When an edit of it was seen."}, &baseline.edited_at);
  f.value({"raiseTime", "When an edit that raised it was seen."}, &baseline.raised_at);
}

static void describe(Fields& f, model::NewPodSize& size) {
  describe_size(f, size);
  f.value(
      {"place", "A StatefulSet's pod or a DaemonSet's node pool that needs more than the rest."},
      &size.size_group);
}

static void describe(Fields& f, model::OomFloor& floor) {
  f.value({.name = "container", .doc = "The container's name.", .required = true},
          &floor.container);
  describe_amount(
      f, {"floor", "The memory that the kill calls for. It holds for a day, then halves each day."},
      Resource::kMemory, floor.amount);
  f.plain({"time", "When it was last killed."}, floor.killed_at);
}

static void describe(Fields& f, model::RollbackSize& earlier) {
  f.value({.name = "container", .doc = "The container's name.", .required = true},
          &earlier.container);
  f.value({"images", "Hashes of the names of the earlier images."}, &earlier.images);
  describe_amount(f, {"request", "The memory that they needed."}, Resource::kMemory,
                  earlier.size.request);
  describe_amount(f, {"limit", "A limit that is clear of their peak."}, Resource::kMemory,
                  earlier.size.limit);
}

static void describe(Fields& f, model::BindingMin& min) {
  describe_container_and_resource(f, min);
  describe_amount(f, {"min", "The `min` that it was raised to."}, min.resource, min.amount);
}

static void describe(Fields& f, model::Withdrawal& withdrawal) {
  f.value({"message", "Why they could not start."}, &withdrawal.message);
  f.plain({"retryTime", "When new pods are sized again. An edit of the spec ends the wait."},
          withdrawal.until);
}

static void describe(Fields& f, model::OwnerRevert& revert) {
  f.value({"message", "What the owner did."}, &revert.message);
  f.plain({"retryTime", "When pods are resized again."}, revert.until);
}

static void describe(Fields& f, model::StartUpCpu& start) {
  f.value({.name = "container", .doc = "The container's name.", .required = true},
          &start.container);
  describe_amount(f, {"limit", "A CPU limit that does not hold a start back."}, Resource::kCpu,
                  start.limit);
  describe_amount(f, {"request", "The CPU request for a start, if starts have stalled without it."},
                  Resource::kCpu, start.request);
  f.plain({"duration", "How long it takes to become Ready."}, start.length);
  f.plain({"boosted", "Whether a container that starts with less is given these."}, start.boosted);
}

static void describe(Fields& f, model::CutFloor& floor) {
  describe_container_and_resource(f, floor);
  describe_amount(
      f, {"floor", "The request before the cut. It holds for a day, then halves each day."},
      floor.resource, floor.request);
  f.plain({"time", "When the cut was taken back."}, floor.at);
  f.value({"message", "What happened."}, &floor.message);
}

static void describe(Fields& f, model::ProvenRequest& proven) {
  describe_container_and_resource(f, proven);
  describe_amount(f, {"request", "Its request."}, proven.resource, proven.request);
  f.plain({"time", "When its wait ended. It counts for a week."}, proven.at);
}

static void describe(Fields& f, model::Rollout& rollout) {
  static constexpr auto kPhases = std::to_array<EnumName<model::Rollout::Phase>>({
      {model::Rollout::Phase::kRolling, "Rolling"},
      {model::Rollout::Phase::kDone, "Done"},
      {model::Rollout::Phase::kReverting, "Reverting"},
      {model::Rollout::Phase::kReverted, "Reverted"},
  });
  required_choice(f, {.name = "phase", .doc = "How it stands."}, kPhases, rollout.phase);
  f.value({"restartedAt", "The annotation given to the template."}, &rollout.stamp);
  f.value({"previousRestartedAt", "The annotation that the template had before."},
          &rollout.previous_stamp);
  f.value({"workloadUid", "The workload's UID."}, &rollout.workload_uid);
  f.plain({"generation", "The workload's generation once annotated."}, rollout.generation);
  f.plain({"startTime", "When it started."}, rollout.started_at);
  f.plain({"progressTime", "When it last made progress."}, rollout.progressed_at);
  f.plain({"readyPods", "The most new pods that have been ready."}, rollout.ready_pods);
  f.plain({"newestReadyPodTime", "When the newest of those was created."}, rollout.newest_ready_at);
  f.plain({"unavailableAtStart", "The pods that were down before it began."},
          rollout.down_at_start);
  f.list({"sizes", "The sizes that it is for."}, rollout.sizes);
  f.list({"lastGood", "The sizes to go back to if it stalls."}, rollout.last_good);
  f.plain({"failures", "How many rollouts in a row have stalled."}, rollout.failures);
  f.value({"retryTime", "After a stall, when another may start. An edit of the spec clears it."},
          &rollout.retry_at);
}

static void describe(Fields& f, model::MovingPod& pod) {
  f.value({.name = "name", .doc = "The pod's name.", .required = true}, &pod.name);
  f.value({.name = "uid", .doc = "Its UID.", .required = true}, &pod.uid);
}

static void describe(Fields& f, model::Moves& moves) {
  f.plain({"day", "The start of the day that is counted."}, moves.day);
  f.plain({"count", "The pods moved on that day, with those below."}, moves.count);
  f.list({"pods", "The pods that are being moved."}, moves.pods);
  f.plain({"startTime", "When the latest move started."}, moves.started_at);
  f.value({"retryTime", "After a move for which no room came, when another may start."},
          &moves.retry_at);
}

static void describe(Fields& f, model::RaisedFloor& floor) {
  f.value({"hpaVersion", "The HPA's resourceVersion after the first raise."}, &floor.hpa_version);
  f.plain({"original", "Its minReplicas before that."}, floor.original);
  f.value(
      {"retryTime",
       "After someone else's change, when it may be raised again. An edit of the spec clears it."},
      &floor.retry_at);
  f.value({"changedBy", "The field manager that made that change."}, &floor.changed_by);
  f.plain({"reverted", "Whether it was back to the original."}, floor.reverted);
}

// NOLINTEND(misc-use-anonymous-namespace)

void describe(Fields& fields, model::StoredState& stored) {
  fields.value({"workload", "What the fields below are about, as namespace/Kind/name."},
               &stored.workload);
  fields.list({"template",
               "The template's sizes, and those of injected containers. A new pod that differs "
               "from them is left alone."},
              stored.baselines);
  fields.list({"newPods", "The sizes that the webhook gives to new pods."}, stored.new_pods);
  fields.object({"newPodsWithdrawn",
                 "Set while new pods get their template's sizes, because pods with the operator's "
                 "could not start."},
                stored.withdrawal);
  fields.list({"oomKills", "Recent OOM kills and evictions for memory, by container."},
              stored.oom_floors);
  fields.list(
      {"heldByMin", "What only `min` keeps up, and so is freed at once if that is lowered."},
      stored.binding_mins);
  fields.value({"nextRestartedAt", "The annotation of a rollout that is about to start."},
               &stored.next_stamp);
  fields.object({"rollout", "The latest rollout that the operator started."}, stored.rollout);
  fields.object({"moves", "Evictions by InPlaceOrMove."}, stored.moves);
  fields.list({"rollbackSizes",
               "After a release that needs far less memory, what new pods of earlier images get."},
              stored.rollback_sizes);
  fields.object(
      {"raisedMinReplicas", "Set while the HPA's minReplicas is raised, or is being left alone."},
      stored.raised_floor);
  fields.object(
      {"ownerReverts", "Set while nothing is resized, because the pods' owner undid that."},
      stored.owner_revert);
  fields.list({"startUps", "The CPU that containers have needed to start."}, stored.start_ups);
  fields.list({"revertedCuts", "Cuts that did harm, and the floors that they have left."},
              stored.cut_floors);
  fields.list({"canaries", "The lowest requests that a canary has passed with."},
              stored.proven_requests);
}

}  // namespace na::api
