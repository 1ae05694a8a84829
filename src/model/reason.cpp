#include "model/reason.h"

#include <utility>

namespace na::model {
namespace {

struct Description {
  ReasonCategory category{};
  std::string_view name;
  std::string_view explanation;
};

/// With an empty name for a number that is no Reason.
Description describe(Reason reason) {
  using enum ReasonCategory;
  using enum Reason;
  switch (reason) {
    case kForecast: return {kNeed, "Forecast", "the forecast peak plus a margin"};
    case kDailyPeaks: return {kNeed, "DailyPeaks", "the peaks of recent days plus a margin"};
    case kRecentPeak: return {kNeed, "RecentPeak", "the recent peak plus a margin"};
    case kNearLimit: return {kNeed, "NearLimit", "usage is near the limit, which hides demand"};
    case kOomMargin:
      return {kNeed, "OOMMargin", "the limit equals the request, so the margin is wider"};
    case kMinimum: return {kNeed, "Minimum", "raised to min"};
    case kMaximum: return {kNeed, "Maximum", "capped at max"};
    case kMinimumLowered: return {kNeed, "MinimumLowered", "only an earlier, higher min held it"};
    case kSourceDown:
      return {kNeed, "SourceDown",
              "with no samples for long, it goes back up to its original size or the day's peak"};
    case kHandedBack:
      return {kNeed, "HandedBack", "it is no longer ours to size, so what we cut is given back"};
    case kWindow: return {kNeed, "Window", "a window asks for more"};
    case kInWindow: return {kWait, "InWindow", "nothing is cut in a window, nor for an hour after"};
    case kCutsPaused: return {kWait, "CutsPaused", "cuts are paused"};
    case kInvalidAnnotation:
      return {kWait, "InvalidAnnotation",
              "nothing is cut until the workload's annotation is mended"};
    case kSmallChange: return {kWait, "SmallChange", "the change is too small to be worth making"};
    case kRecentlyLimited:
      return {kWait, "RecentlyLimited", "a limit hid demand in the last few minutes"};
    case kShortHistory: return {kWait, "ShortHistory", "a cut waits for scaleDown.minHistory"};
    case kCoolingDown: return {kWait, "CoolingDown", "a cut waits for scaleDown.interval"};
    case kSmallSaving:
      return {
          kWait, "SmallSaving",
          "small CPU cuts are delayed, so that a noisy workload is not resized every few minutes"};
    case kRoomKept:
      return {kWait, "RoomKept",
              "its node keeps the room that its pods will need again; see resize.nodeRoom, and "
              "headroom for memory"};
    case kCutLimited: return {kWait, "CutLimited", "a cut takes at most scaleDown.maxPercent"};
    case kNewReplica: return {kWait, "NewReplica", "a new pod is not cut below its siblings"};
    case kDoubtfulData: return {kWait, "DoubtfulData", "nothing shrinks while samples are missing"};
    case kResizePending:
      return {kWait, "ResizePending", "the kubelet has not applied the last resize"};
    case kRecommendOnly: return {kWait, "RecommendOnly", "this resource is not set to be resized"};
    case kGuaranteedQos:
      return {kInPlaceObstacle, "GuaranteedQoS",
              "a Guaranteed pod shrinks only with its limits; set resize.limits to Follow"};
    case kLimitNearUsage:
      return {kInPlaceObstacle, "LimitNearUsage",
              "a Guaranteed pod's limit is not lowered to near its usage"};
    case kMemoryLimitFixed:
      return {kInPlaceObstacle, "MemoryLimitFixed",
              "a Guaranteed pod's memory limit can be lowered safely only from Kubernetes 1.34, on "
              "the API server and on its node"};
    case kRestartPolicy:
      return {kInPlaceObstacle, "RestartPolicy",
              "its resizePolicy is RestartContainer, so a resize would restart it"};
    case kSidecarUnsupported:
      return {kInPlaceObstacle, "SidecarUnsupported",
              "native sidecars can be resized only from Kubernetes 1.33, on the API server and on "
              "its node"};
    case kBestEffort:
      return {kInPlaceObstacle, "BestEffort",
              "a BestEffort pod cannot gain requests, as its QoS class would change; set one in "
              "the template"};
    case kStaticPod: return {kInPlaceObstacle, "StaticPod", "static pods cannot be resized"};
    case kWindowsPod: return {kInPlaceObstacle, "WindowsPod", "Windows pods cannot be resized"};
    case kPodLevelResources:
      return {kInPlaceObstacle, "PodLevelResources",
              "its pod-level resources stand in the way; resizing them in place takes Kubernetes "
              "1.36, on the API server and on its node"};
    case kNodeUnsupported:
      return {kInPlaceObstacle, "NodeUnsupported",
              "its kubelet does not report container resources; is InPlacePodVerticalScaling on?"};
    case kLimitRangeDefault:
      return {
          kInPlaceObstacle, "LimitRangeDefault",
          "a resize would give it the default limit of a LimitRange that is newer than the pod"};
    case kOomKill: return {kNeed, "OOMKill", "it was killed for lack of memory"};
    case kStartUpPeak: return {kNeed, "StartUpPeak", "the peak of a start plus a margin"};
    case kNodeHeadroom:
      return {kNeed, "NodeHeadroom", "just above the last hour's peak, as its node has the margin"};
    case kFileCache:
      return {kNeed, "FileCache",
              "the rest of its usage is file cache, which is no reason to grow"};
    case kNewRelease:
      return {kNeed, "NewRelease", "the peaks since a release that needs far less, plus a margin"};
    case kHpaMinimum:
      return {kNeed, "HPAMinimum",
              "enough to keep its HPA at minReplicas through the forecast of total load"};
    case kHpaScalePoint:
      return {kNeed, "HPAScalePoint",
              "the load is near or past where its HPA scales out, so it has its original request"};
    case kWithdrawn:
      return {kWait, "Withdrawn",
              "the kubelet has not applied the last resize, so it is taken back"};
    case kRuntimeHeap:
      return {kWait, "RuntimeHeap",
              "the process may yet fill the GOMEMLIMIT or heap that it was promised"};
    case kHeapUnknown:
      return {kWait, "HeapUnknown",
              "its heap may be set by envFrom, valueFrom or a file, so its memory limit stays"};
    case kGonePodsPeak:
      return {kWait, "GonePodsPeak", "a pod that has gone used this much in the last eight days"};
    case kNotReady:
      return {kWait, "NotReady",
              "a pod that is not Ready is not cut, and has its original CPU limit"};
    case kManualRaise:
      return {kWait, "ManualRaise", "someone else's size stands for resize.keepManualRaise"};
    case kStartUnseen:
      return {kWait, "StartUnseen", "a limit is lowered only once a start has been seen"};
    case kHorizontalAutoscaler:
      return {kWait, "HorizontalAutoscaler",
              "an HPA scales on its utilisation, so it is left alone; see resize.withHPA"};
    case kRolloutPending: return {kWait, "RolloutPending", "a rollout is about to start"};
    case kRollingOut: return {kWait, "RollingOut", "pods are being replaced"};
    case kRolloutCap: return {kWait, "RolloutCap", "the cluster is at --max-concurrent-rollouts"};
    case kMidRollout:
      return {kWait, "MidRollout", "the workload is in the middle of a rollout or of scaling"};
    case kUnavailable: return {kWait, "Unavailable", "not every pod is available"};
    case kPastRuns: return {kNeed, "PastRuns", "what past runs used plus a margin"};
    case kThisRun: return {kNeed, "ThisRun", "what this run has used so far plus a margin"};
    case kJobRunning: return {kWait, "JobRunning", "a pod that runs to completion only grows"};
    case kFewRuns: return {kWait, "FewRuns", "a cut waits for eight successful runs with samples"};
    case kShortRuns:
      return {kWait, "ShortRuns", "its runs are too short to sample, so nothing is cut"};
    case kStartUpBoost: return {kNeed, "StartUpBoost", "it has more CPU for as long as it starts"};
    case kStartedUp: return {kNeed, "StartedUp", "its start is over, so its boost is taken back"};
    case kCutReverted: return {kNeed, "CutReverted", "a cut did harm, so it is taken back"};
    case kHarmfulCut:
      return {kWait, "HarmfulCut",
              "a cut below this did harm; the floor holds for a day, then halves each day"};
    case kCanary:
      return {kWait, "Canary", "a large cut is tried on one pod for resize.canary.wait"};
    case kHealthCheckFailing:
      return {kWait, "HealthCheckFailing",
              "nothing is cut while resize.healthCheck is above its max"};
    case kHealthCheckMissing:
      return {kWait, "HealthCheckMissing", "nothing is cut while resize.healthCheck has no value"};
    case kVpaStartupBoost:
      return {kWait, "VPAStartupBoost",
              "a VPA's startupBoost writes this CPU even in updateMode Off, so it is only advised; "
              "remove startupBoost from the VPA to have it resized"};
    case kDatabaseMemory:
      return {kWait, "DatabaseMemory",
              "a database's operator derives settings from its memory, so that is only advised; "
              "list memory in resize.resources to resize it"};
    case kOwnerReverts:
      return {kInPlaceObstacle, "OwnerReverts",
              "its owner undoes resizes, so none is made for a day; set the size in the owner"};
    case kLimitRange:
      return {kInPlaceObstacle, "LimitRange", "admission allows no more of this change"};
    case kResourceQuota:
      return {kInPlaceObstacle, "ResourceQuota",
              "no more fits, with room left for a rollout's surge"};
    case kNodeFull:
      return {kInPlaceObstacle, "NodeFull",
              "its node has no more room now, so asking for more would be Deferred"};
    case kNodeTooSmall:
      return {kInPlaceObstacle, "NodeTooSmall",
              "its node is too small, so asking for more would be Infeasible"};
    case kDeferred:
      return {kInPlaceObstacle, "Deferred",
              "its kubelet kept deferring the resize, which was withdrawn"};
    case kInfeasible:
      return {kInPlaceObstacle, "Infeasible",
              "the resize is infeasible on its node, and was withdrawn or refused"};
    case kResizeStuck:
      return {kInPlaceObstacle, "ResizeStuck",
              "its kubelet has not applied the resize within --resize-timeout"};
    case kIneffective:
      return {kInPlaceObstacle, "ResizeIneffective",
              "it is still OOM-killed after three raises, which may not have reached its cgroup; a "
              "new pod would get the raised size"};
    case kOomAtMaximum:
      return {kInPlaceObstacle, "OOMAtMaximum", "it was OOM-killed, but is capped at max"};
    case kOomUnderHpa:
      return {kInPlaceObstacle, "OOMUnderHPA",
              "it was OOM-killed, but cannot have more without changing the request that an HPA "
              "scales on; raise it in the template"};
    case kZeroLimit:
      return {kInPlaceObstacle, "ZeroLimit",
              "its limit is written as 0, and no request may be above that; remove the limit from "
              "the template"};
    case kMinimumTooLarge:
      return {kInPlaceObstacle, "MinimumTooLarge",
              "its min is more than any node has, so it is not resized; check the unit"};
    case kRefused: return {kInPlaceObstacle, "Refused", "the API server refused this change"};
    case kKubeletError:
      return {kInPlaceObstacle, "KubeletError",
              "its kubelet would not lower the memory limit, so that was withdrawn"};
    case kUnschedulable:
      return {kInPlaceObstacle, "Unschedulable",
              "no node has had room for the size that it was created with"};
    case kWebhookNotServing:
      return {kRolloutObstacle, "WebhookNotServing",
              "new pods would not get their sizes, as the webhook is not serving"};
    case kNotRollable:
      return {kRolloutObstacle, "NotRollable",
              "only Deployments, StatefulSets and DaemonSets have rolling updates"};
    case kPaused: return {kRolloutObstacle, "Paused", "the Deployment is paused"};
    case kRecreate:
      return {kRolloutObstacle, "Recreate", "the Recreate strategy would stop every pod at once"};
    case kOnDelete:
      return {kRolloutObstacle, "OnDelete", "the OnDelete strategy replaces no pod by itself"};
    case kSingleReplica:
      return {kRolloutObstacle, "SingleReplica", "its rolling update would leave no pod running"};
    case kPartitioned: return {kRolloutObstacle, "Partitioned", "the StatefulSet is partitioned"};
    case kRolloutStalled:
      return {kRolloutObstacle, "RolloutStalled",
              "the rollout stalled, so pods go back to the last good sizes"};
    case kNewPodsRefused:
      return {kRolloutObstacle, "NewPodsRefused",
              "new pods get their template's sizes, as pods with ours could not start"};
    case kRolloutRepeated:
      return {kRolloutObstacle, "RolloutRepeated",
              "some pods missed the last rollout, which is not repeated for the same sizes"};
  }
  return {};
}

}  // namespace

ReasonCategory category_of(Reason reason) { return describe(reason).category; }
std::string_view name_of(Reason reason) { return describe(reason).name; }
std::string_view explain(Reason reason) { return describe(reason).explanation; }

std::optional<Reason> reason_named(std::string_view name) {
  for (unsigned i = 0; i <= UINT8_MAX && !name.empty(); ++i) {
    if (name_of(static_cast<Reason>(i)) == name) return static_cast<Reason>(i);
  }
  return std::nullopt;
}

}  // namespace na::model
