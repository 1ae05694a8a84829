#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace na::model {

/// Why a size is what it is. The order means nothing: reason.cpp gives each its category.
enum class Reason : std::uint8_t {
  // What a container should have.
  kForecast,
  kDailyPeaks,
  kRecentPeak,
  kNearLimit,
  kOomMargin,
  kOomKill,
  kStartUpPeak,
  kNodeHeadroom,
  kFileCache,
  kNewRelease,
  kHpaMinimum,
  kHpaScalePoint,
  kMinimum,
  kMaximum,
  kMinimumLowered,
  kSourceDown,
  kHandedBack,
  kPastRuns,
  kThisRun,
  kStartUpBoost,
  kStartedUp,
  kCutReverted,
  // Why it does not get that yet.
  kSmallChange,
  kRecentlyLimited,
  kShortHistory,
  kCoolingDown,
  kSmallSaving,
  kRoomKept,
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
  kDatabaseMemory,
  kJobRunning,
  kFewRuns,
  kShortRuns,
  kHarmfulCut,
  kCanary,
  kHealthCheckFailing,
  kHealthCheckMissing,
  kVpaStartupBoost,
  // Why it cannot get that in place.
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
  kOwnerReverts,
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
  // What people have asked for.
  kWindow,
  kInWindow,
  kCutsPaused,
  kInvalidAnnotation,
};

enum class ReasonCategory : std::uint8_t {
  kNeed,             ///< What a container should have.
  kWait,             ///< Why it does not get that yet.
  kInPlaceObstacle,  ///< Why it cannot get that in place.
  kRolloutObstacle,  ///< Why it cannot get that by a rollout.
};
ReasonCategory category_of(Reason reason);

/// Whether waiting will not help, so the user should be told.
inline bool is_obstacle(Reason reason) {
  const ReasonCategory category = category_of(reason);
  return category == ReasonCategory::kInPlaceObstacle ||
         category == ReasonCategory::kRolloutObstacle;
}

/// Whether the container is being throttled, killed or harmed by a cut, so that no growth is too
/// small to make.
constexpr bool is_rescue(Reason reason) {
  return reason == Reason::kNearLimit || reason == Reason::kOomKill ||
         reason == Reason::kOomAtMaximum || reason == Reason::kCutReverted;
}

/// In CamelCase, as conditions and status give it.
std::string_view name_of(Reason reason);
std::string_view explain(Reason reason);
std::optional<Reason> reason_named(std::string_view name);

}  // namespace na::model
