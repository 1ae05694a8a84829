#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/time.h"
#include "model/resource.h"
#include "model/window.h"

namespace na::model {

struct Horizon {
  int steps = 12;
  Duration step = 1min;

  Duration length() const { return steps * step; }
  bool operator==(const Horizon&) const = default;
};

enum class ForecastModel : std::uint8_t { kAuto, kBuiltin, kChronos2, kHistogram };
inline constexpr auto kForecastModels = std::to_array<EnumName<ForecastModel>>({
    {ForecastModel::kAuto, "Auto"},
    {ForecastModel::kBuiltin, "Builtin"},
    {ForecastModel::kChronos2, "Chronos2"},
    {ForecastModel::kHistogram, "Histogram"},
});

enum class LimitPolicy : std::uint8_t { kKeep, kFollow };
inline constexpr auto kLimitPolicies = std::to_array<EnumName<LimitPolicy>>({
    {LimitPolicy::kKeep, "Keep"},
    {LimitPolicy::kFollow, "Follow"},
});

enum class Strategy : std::uint8_t { kInPlace, kInPlaceOrRollout, kRollout, kInPlaceOrMove };
inline constexpr auto kStrategies = std::to_array<EnumName<Strategy>>({
    {Strategy::kInPlace, "InPlace"},
    {Strategy::kInPlaceOrRollout, "InPlaceOrRollout"},
    {Strategy::kRollout, "Rollout"},
    {Strategy::kInPlaceOrMove, "InPlaceOrMove"},
});

/// Whether it may start a workload's rolling update.
constexpr bool rolls_out(Strategy strategy) {
  return strategy == Strategy::kInPlaceOrRollout || strategy == Strategy::kRollout;
}

enum class NodeRoomPolicy : std::uint8_t { kKeep, kRelease };
inline constexpr auto kNodeRoomPolicies = std::to_array<EnumName<NodeRoomPolicy>>({
    {NodeRoomPolicy::kKeep, "Keep"},
    {NodeRoomPolicy::kRelease, "Release"},
});

/// Who holds the margin for memory: each pod, or a node's pods together.
enum class MemoryHeadroom : std::uint8_t { kPerPod, kPerNode };
inline constexpr auto kMemoryHeadrooms = std::to_array<EnumName<MemoryHeadroom>>({
    {MemoryHeadroom::kPerPod, "Pod"},
    {MemoryHeadroom::kPerNode, "Node"},
});

/// What becomes of a CPU request whose utilisation an HPA scales on.
enum class WithHpa : std::uint8_t { kYield, kCoexist };
inline constexpr auto kWithHpaPolicies = std::to_array<EnumName<WithHpa>>({
    {WithHpa::kYield, "Yield"},
    {WithHpa::kCoexist, "Coexist"},
});

struct ScaleDown {
  Duration interval;
  double max_percent;
  Duration min_history;
  /// A cut also waits until it would have paid for itself. Off once the user sets an interval.
  bool must_pay = true;
};

inline constexpr ScaleDown kConservativeScaleDown{1h, 20, 24h};

/// How one resource of one container is sized.
struct ResourcePolicy {
  bool resized = true;  ///< If not, it gets a recommendation only.
  Amount min = 0;
  Amount max = kLargestAmount;
  std::optional<double> min_change_percent;  ///< Unset: it suits the margin in use.
  ScaleDown scale_down;
  ScaleDown scale_down_by_rollout = kConservativeScaleDown;
  bool left_to_database = false;  ///< That is why it is not `resized`.
  bool left_to_vpa = false;       ///< Or that is.
};

inline constexpr PerResource<ResourcePolicy> kDefaultPolicies{
    .cpu = {.min = 10, .scale_down = {15min, 90, 0s}},
    .memory = {.min = 32 * kMi, .scale_down = kConservativeScaleDown}};

/// The smallest change worth making, as a share of the request.
double least_change(Resource resource, const ResourcePolicy& policy, bool learned_margin);

/// The same as an amount. A share of a small request is noise, and frees nothing on a node.
Amount least_step(Resource resource, const ResourcePolicy& policy);

/// What `resize.containers` says of one resource of one container.
struct Override {
  std::optional<bool> enabled;
  Amount min = 0;
  Amount max = kLargestAmount;
  bool left_to_vpa = false;  ///< It is not resized, even if it is enabled.
};

/// An autoscaler's spec with every default filled in.
struct Settings {
  Horizon horizon;
  ForecastModel model = ForecastModel::kAuto;
  double risk_percent = 1;
  std::optional<double> headroom_percent;  ///< Replaces calibration.

  PerResource<bool> collected{true, true};
  std::string container_name;  ///< Empty for the first container, "*" for all.
  LimitPolicy limits = LimitPolicy::kKeep;
  PerResource<ResourcePolicy> policies = kDefaultPolicies;
  std::map<std::string, PerResource<Override>, std::less<>> overrides;  ///< By container.
  Strategy strategy = Strategy::kInPlace;
  NodeRoomPolicy node_room = NodeRoomPolicy::kKeep;
  double moves_per_day = 3;  ///< For each replica.

  Duration keep_manual_raise = 24h;
  bool restore_on_delete = false;
  Duration resize_timeout = 5min;    ///< How long a pod may wait for a size in place.
  Duration rollout_timeout = 10min;  ///< For workloads with no progress deadline of their own.
  Duration move_timeout = 10min;     ///< How long a move may wait for room.
  MemoryHeadroom memory_headroom = MemoryHeadroom::kPerPod;
  WithHpa with_hpa = WithHpa::kYield;
  bool replicas_ahead = false;
  /// `resize.resources` names memory, so it is resized even under a database's operator.
  bool memory_is_listed = false;
  std::optional<Duration> canary_wait;
  bool start_up_boost = true;
  std::vector<Window> windows;
};

/// One copy for all that are equal, as a fleet's mostly are. Safe to call from any thread.
std::shared_ptr<const Settings> shared(const Settings& settings);

}  // namespace na::model
