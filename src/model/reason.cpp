#include "model/reason.h"

#include <utility>

namespace na::model {
namespace {

struct Words {
  std::string_view name;
  std::string_view explanation;
};

Words words_for(Reason reason) {
  using enum Reason;
  switch (reason) {
    case kForecast: return {"Forecast", "the forecast peak plus a margin"};
    case kDailyPeaks: return {"DailyPeaks", "the peaks of recent days plus a margin"};
    case kRecentPeak: return {"RecentPeak", "the recent peak plus a margin"};
    case kNearLimit: return {"NearLimit", "usage is near the limit, which hides demand"};
    case kOomMargin: return {"OOMMargin", "the limit equals the request, so the margin is wider"};
    case kMinimum: return {"Minimum", "raised to min"};
    case kMaximum: return {"Maximum", "capped at max"};
    case kMinimumLowered: return {"MinimumLowered", "only an earlier, higher min held it"};
    case kSourceDown:
      return {"SourceDown",
              "with no samples for long, it goes back up to its original size or the day's peak"};
    case kHandedBack:
      return {"HandedBack", "it is no longer ours to size, so what we cut is given back"};
    case kSmallChange: return {"SmallChange", "the change is too small to be worth making"};
    case kRecentlyLimited: return {"RecentlyLimited", "a limit hid demand in the last few minutes"};
    case kShortHistory: return {"ShortHistory", "a cut waits for scaleDown.minHistory"};
    case kCoolingDown: return {"CoolingDown", "a cut waits for scaleDown.interval"};
    case kSmallSaving: return {"SmallSaving", "a cut waits until it would have paid for itself"};
    case kCutLimited: return {"CutLimited", "a cut takes at most scaleDown.maxPercent"};
    case kNewReplica: return {"NewReplica", "a new pod is not cut below its siblings"};
    case kDoubtfulData: return {"DoubtfulData", "nothing shrinks while samples are missing"};
    case kResizePending: return {"ResizePending", "the kubelet has not applied the last resize"};
    case kRecommendOnly: return {"RecommendOnly", "this resource is not set to be resized"};
    case kGuaranteedQos:
      return {"GuaranteedQoS",
              "a Guaranteed pod shrinks only with its limits; set resize.limits to Follow"};
    case kLimitNearUsage:
      return {"LimitNearUsage", "a Guaranteed pod's limit is not lowered to near its usage"};
    case kMemoryLimitFixed:
      return {"MemoryLimitFixed",
              "a Guaranteed pod's memory limit can be lowered safely only from Kubernetes 1.34"};
    case kRestartPolicy:
      return {"RestartPolicy",
              "its resizePolicy is RestartContainer, so a resize would restart it"};
    case kSidecarUnsupported:
      return {"SidecarUnsupported", "native sidecars can be resized only from Kubernetes 1.33"};
    case kBestEffort:
      return {"BestEffort",
              "a BestEffort pod cannot gain requests, as its QoS class would change; set one in "
              "the template"};
    case kStaticPod: return {"StaticPod", "static pods cannot be resized"};
    case kWindowsPod: return {"WindowsPod", "Windows pods cannot be resized"};
    case kPodLevelResources:
      return {"PodLevelResources", "pods with pod-level resources cannot be resized"};
    case kNodeUnsupported:
      return {"NodeUnsupported",
              "its kubelet does not report container resources; is InPlacePodVerticalScaling on?"};
    case kLimitRangeDefault:
      return {
          "LimitRangeDefault",
          "a resize would give it the default limit of a LimitRange that is newer than the pod"};
    case kOomKill: return {"OOMKill", "it was killed for lack of memory"};
    case kStartUpPeak: return {"StartUpPeak", "the peak of a start plus a margin"};
    case kWithdrawn:
      return {"Withdrawn", "the kubelet has not applied the last resize, so it is taken back"};
    case kRuntimeHeap:
      return {"RuntimeHeap",
              "the process may yet fill the GOMEMLIMIT or heap that it was promised"};
    case kHeapUnknown:
      return {"HeapUnknown",
              "its heap may be set by envFrom, valueFrom or a file, so its memory limit stays"};
    case kGonePodsPeak:
      return {"GonePodsPeak", "a pod that has gone used this much in the last eight days"};
    case kNotReady:
      return {"NotReady", "a pod that is not Ready is not cut, and has its original CPU limit"};
    case kManualRaise:
      return {"ManualRaise", "someone else's size stands for resize.keepManualRaise"};
    case kStartUnseen: return {"StartUnseen", "a limit is lowered only once a start has been seen"};
    case kHorizontalAutoscaler:
      return {"HorizontalAutoscaler", "an HPA scales on its utilisation, so it is left alone"};
    case kRolloutPending: return {"RolloutPending", "a rollout is about to start"};
    case kRollingOut: return {"RollingOut", "pods are being replaced"};
    case kRolloutCap: return {"RolloutCap", "the cluster is at --max-concurrent-rollouts"};
    case kMidRollout:
      return {"MidRollout", "the workload is in the middle of a rollout or of scaling"};
    case kUnavailable: return {"Unavailable", "not every pod is available"};
    case kLimitRange: return {"LimitRange", "admission allows no more of this change"};
    case kResourceQuota:
      return {"ResourceQuota", "no more fits, with room left for a rollout's surge"};
    case kNodeFull:
      return {"NodeFull", "its node has no more room now, so asking for more would be Deferred"};
    case kNodeTooSmall:
      return {"NodeTooSmall", "its node is too small, so asking for more would be Infeasible"};
    case kDeferred:
      return {"Deferred", "its kubelet kept deferring the resize, which was withdrawn"};
    case kInfeasible:
      return {"Infeasible", "its kubelet found the resize infeasible, and it was withdrawn"};
    case kResizeStuck:
      return {"ResizeStuck", "its kubelet has not applied the resize within --resize-timeout"};
    case kIneffective:
      return {"ResizeIneffective",
              "it is still OOM-killed after three raises, which may not have reached its cgroup; a "
              "new pod would get the raised size"};
    case kOomAtMaximum: return {"OOMAtMaximum", "it was OOM-killed, but is capped at max"};
    case kOomUnderHpa:
      return {"OOMUnderHPA",
              "it was OOM-killed, but cannot have more without changing the request that an HPA "
              "scales on; raise it in the template"};
    case kZeroLimit:
      return {"ZeroLimit",
              "its limit is written as 0, and no request may be above that; remove the limit from "
              "the template"};
    case kMinimumTooLarge:
      return {"MinimumTooLarge",
              "its min is more than any node has, so it is not resized; check the unit"};
    case kRefused: return {"Refused", "the API server refused this change"};
    case kKubeletError:
      return {"KubeletError",
              "its kubelet would not lower the memory limit, so that was withdrawn"};
    case kUnschedulable:
      return {"Unschedulable", "no node has had room for the size that it was born with"};
    case kWebhookNotServing:
      return {"WebhookNotServing",
              "new pods would not get their sizes, as the webhook is not serving"};
    case kNotRollable:
      return {"NotRollable", "only Deployments, StatefulSets and DaemonSets have rolling updates"};
    case kPaused: return {"Paused", "the Deployment is paused"};
    case kRecreate: return {"Recreate", "the Recreate strategy would stop every pod at once"};
    case kOnDelete: return {"OnDelete", "the OnDelete strategy replaces no pod by itself"};
    case kSingleReplica: return {"SingleReplica", "its rolling update would leave no pod running"};
    case kPartitioned: return {"Partitioned", "the StatefulSet is partitioned"};
    case kRolloutStalled:
      return {"RolloutStalled", "the rollout stalled, so pods go back to the last good sizes"};
    case kNewPodsRefused:
      return {"NewPodsRefused",
              "new pods get their template's sizes, as pods with ours could not start"};
    case kRolloutRepeated:
      return {"RolloutRepeated",
              "some pods missed the last rollout, which is not repeated for the same sizes"};
  }
  std::unreachable();
}

}  // namespace

std::string_view name_of(Reason reason) { return words_for(reason).name; }
std::string_view explain(Reason reason) { return words_for(reason).explanation; }

std::optional<Reason> reason_named(std::string_view name) {
  for (unsigned i = 0; i <= std::to_underlying(Reason::kRolloutRepeated); ++i) {
    if (name_of(static_cast<Reason>(i)) == name) return static_cast<Reason>(i);
  }
  return std::nullopt;
}

}  // namespace na::model
