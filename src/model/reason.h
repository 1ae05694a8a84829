#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace na::model {

/// The rule that decided a size.
enum class Reason : std::uint8_t {
  // What a container should have.
  kForecast,
  kDailyPeaks,
  kRecentPeak,
  kNearLimit,
  kOomMargin,
  kOomKill,
  kStartUpPeak,
  kMinimum,
  kMaximum,
  kMinimumLowered,
  kSourceDown,
  kHandedBack,
  // Why it does not get that yet.
  kSmallChange,
  kRecentlyLimited,
  kShortHistory,
  kCoolingDown,
  kSmallSaving,
  kCutLimited,
  kNewReplica,
  kDoubtfulData,
  kResizePending,
  kWithdrawn,
  kRuntimeHeap,
  kStartUnseen,
  kHeapUnknown,
  kGonePodsPeak,
  kNotReady,
  kManualRaise,
  kRecommendOnly,
  kHorizontalAutoscaler,
  kRolloutPending,
  kRollingOut,
  kRolloutCap,
  kMidRollout,
  kUnavailable,
  // Why it cannot get that in place. See `is_obstacle`.
  kGuaranteedQos,
  kLimitNearUsage,
  kMemoryLimitFixed,
  kRestartPolicy,
  kSidecarUnsupported,
  kBestEffort,
  kStaticPod,
  kWindowsPod,
  kPodLevelResources,
  kNodeUnsupported,
  kLimitRangeDefault,
  kLimitRange,
  kResourceQuota,
  kNodeFull,
  kNodeTooSmall,
  kDeferred,
  kInfeasible,
  kResizeStuck,
  kIneffective,
  kOomAtMaximum,
  kOomUnderHpa,
  kZeroLimit,
  kMinimumTooLarge,
  kRefused,
  kKubeletError,
  kUnschedulable,
  // Why it cannot get that by a rollout.
  kWebhookNotServing,
  kNotRollable,
  kPaused,
  kRecreate,
  kOnDelete,
  kSingleReplica,
  kPartitioned,
  kRolloutStalled,
  kNewPodsRefused,
  kRolloutRepeated,
};

/// Whether waiting will not help, so the user should be told.
constexpr bool is_obstacle(Reason reason) { return reason >= Reason::kGuaranteedQos; }

/// Whether the container is being throttled or killed, so that no growth is too small to make.
constexpr bool is_rescue(Reason reason) {
  return reason == Reason::kNearLimit || reason == Reason::kOomKill ||
         reason == Reason::kOomAtMaximum;
}

/// In CamelCase, as conditions and status give it.
std::string_view name_of(Reason reason);
std::string_view explain(Reason reason);
std::optional<Reason> reason_named(std::string_view name);

}  // namespace na::model
