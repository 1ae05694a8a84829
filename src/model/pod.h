#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.h"
#include "model/resource.h"
#include "model/scheduling.h"

namespace na::model {

struct Size {
  Amount request = 0;
  Amount limit = 0;

  bool operator==(const Size&) const = default;
};
using Sizes = PerResource<Size>;

enum class Role : std::uint8_t { kApp, kSidecar, kInit };

/// What a process reads once, at its start. 0 is "not set, or not a literal".
struct Runtime {
  PerResource<Amount> go;  ///< GOMAXPROCS, and GOMEMLIMIT in bytes.
  Amount java_heap = 0;
  double heap_percent = 0;    ///< A heap that is a share of the memory limit at the start.
  Amount reserved = 0;        ///< Other runtimes' heaps, caches, and volumes in memory, added up.
  bool heap_unknown = false;  ///< Its options come from somewhere that we cannot read.
  bool jvm = false;           ///< Its command or its variables are a JVM's.

  /// Whether it may fill more memory than it has used so far.
  bool has_promised_memory() const {
    return go.memory > 0 || java_heap > 0 || heap_percent > 0 || reserved > 0 || heap_unknown;
  }
  bool operator==(const Runtime&) const = default;
};

/// Which parts of a container's size are not its own, but its pod's. See model/pod_level.h.
struct FromPod {
  bool request = false;
  bool limit = false;

  bool operator==(const FromPod&) const = default;
};

struct Container {
  std::string name;
  Role role = Role::kApp;
  Sizes spec;
  std::optional<Sizes> in_force;  ///< What the kubelet reports having applied.
  PerResource<bool> restarts_on_resize;
  bool running = false;
  PerResource<FromPod> from_pod;
  Runtime runtime;
  std::optional<Instant> started_at;     ///< While it runs.
  std::optional<Instant> oom_killed_at;  ///< If that is how it last ended, or it was evicted.
  Amount evicted_using = 0;              ///< The memory that the kubelet says it had then.
  PerResource<bool> zero_limit;  ///< Written as 0: no limit, yet no request may be above it.
  bool is_default = false;       ///< kubectl's annotation names it, as injectors see to.

  // Who was the last to set a request or a limit by a resize. Each may have set one of the two.
  PerResource<bool> resized_by_us;
  PerResource<std::optional<Instant>> resized_by_others_at;
  std::optional<Sizes> original;  ///< From before our first change, if an annotation has that.
  std::uint32_t image = 0;        ///< A hash of its name. The cache of pods leaves it out.
  std::int32_t restarts = 0;
  /// The CPU that it goes back to after a start, if an annotation has that.
  std::optional<Size> boosted_from;

  /// Whether it has more CPU for a start. The record of a boost that has ended is removed before we
  /// next resize the container.
  bool is_boosted() const {
    return boosted_from && !sized_by_others(Resource::kCpu) &&
           (spec.cpu.request > boosted_from->request || spec.cpu.limit > boosted_from->limit);
  }
  Size granted(Resource resource) const { return in_force.value_or(spec)[resource]; }
  /// What is written in the container itself.
  Size own(Resource resource) const {
    return {from_pod[resource].request ? 0 : spec[resource].request,
            from_pod[resource].limit ? 0 : spec[resource].limit};
  }
  Sizes own() const { return {own(Resource::kCpu), own(Resource::kMemory)}; }
  bool sized_by_others(Resource resource) const {
    return resized_by_others_at[resource] && !resized_by_us[resource];
  }
  bool operator==(const Container&) const = default;
};

enum class Qos : std::uint8_t { kBestEffort, kBurstable, kGuaranteed };

/// What the kubelet says of the latest resize.
enum class ResizeState : std::uint8_t { kNone, kInProgress, kDeferred, kInfeasible, kError };

/// Whether the kubelet is holding a resize back, and not merely at work on it.
constexpr bool is_held_back(ResizeState state) {
  return state != ResizeState::kNone && state != ResizeState::kInProgress;
}

/// A property that makes the API server refuse every resize of a pod. Pod-level resources do
/// so only before Kubernetes 1.36.
enum class ResizeBlocker : std::uint8_t { kNone, kStaticPod, kWindows, kPodLevelResources };

/// What an eviction would cost a pod.
enum class Mobility : std::uint8_t {
  kStateless,
  kHasVolumes,  ///< Persistent ones, which have to be attached again.
  kLocalData,
  kProtected,  ///< It is marked not to be disrupted or evicted, or is critical to the cluster.
};

/// What a pod asks for apart from its containers.
struct PodResources {
  PerResource<Amount> overhead;   ///< From its RuntimeClass.
  Sizes pod_level;                ///< Each that is set stands in place of the containers' total.
  std::optional<Sizes> in_force;  ///< The same, as the kubelet reports it, if it can resize them.
  PerResource<bool> fixed;        ///< `pod_level` cannot change while this pod runs.
};

struct Pod {
  std::string name;  ///< It comes first, so that packed pods can be looked up by it.
  std::string uid;
  std::string version;
  std::string owner_uid;              ///< Of its controller, if any.
  std::vector<Container> containers;  ///< `spec.containers`, then `spec.initContainers`.
  std::string resize_message;
  ResizeState resize = ResizeState::kNone;
  ResizeBlocker resize_blocker = ResizeBlocker::kNone;
  bool running = false;  ///< Running, or Pending with a killed sidecar; not being deleted.
  bool ready = false;
  bool finished = false;  ///< It has succeeded or failed, and holds no resources.
  bool deleting = false;
  bool daemon = false;  ///< A DaemonSet owns it.

  bool sized_at_creation = false;  ///< By our webhook.
  Instant created_at;
  std::optional<Instant> resize_since;  ///< When the kubelet began to say `resize`.
  std::optional<Instant> resized_at;    ///< By us, as the API server recorded it, rounded up.
  std::string node;                     ///< The one that it is on, or is pinned to.
  std::string priority_class;
  std::string restart_stamp;  ///< Its template's `kubectl rollout restart` annotation.
  std::shared_ptr<const Scheduling> scheduling;
  std::optional<PodResources> resources;
  std::string custom_owner;  ///< "Kind/name" of a controller that is no workload of ours.
  bool starting = false;     ///< It runs, but is not Ready.
  PerResource<bool>
      lacks_node;         ///< The scheduler has found too little of it on some node, and no node.
  bool evicted = false;   ///< By its kubelet, for the node's memory.
  std::string rejection;  ///< Why its kubelet would not start it.
  Mobility mobility = Mobility::kStateless;
  std::optional<Duration> time_to_ready;  ///< From its creation until it last became Ready.
  /// When a container last ended that had been restarted before.
  std::optional<Instant> crashed_again_at;
  bool runs_to_completion = false;  ///< Its restart policy is not Always.
  bool failed = false;
  bool opted_out = false;  ///< Of policies, by an annotation.
  /// How long after its creation it last became Ready, or stopped being so.
  std::optional<Duration> readiness_changed_after;

  bool has_pod_level() const { return resources && resources->pod_level != Sizes(); }
  std::optional<Instant> readiness_changed_at() const {
    return readiness_changed_after.transform([&](Duration after) { return created_at + after; });
  }
};

/// What the starts of one container have shown.
struct StartUpCpu {
  std::string container;
  Amount limit = 0;      ///< One that does not hold a start back.
  Amount request = 0;    ///< 0 unless starts have stalled for want of it.
  Duration length{};     ///< Until its pod is Ready.
  bool boosted = false;  ///< Whether it is given these, which takes a way back in place.

  bool operator==(const StartUpCpu&) const = default;
};

/// A pod that is not Ready after this long has some other trouble.
inline constexpr Duration kLongestStartUp = 10min;

struct StartUpTimes {
  Instant began;
  std::optional<Instant> ready;
};

/// Of the container's latest start. Nothing if it is not running, or if its pod has been Ready
/// since and no longer is, or has been in a crash loop for longer than any start.
std::optional<StartUpTimes> start_up_of(const Pod& pod, const Container& container);

const Container* find_container(const std::vector<Container>& containers, std::string_view name);

/// The most that these containers take at one time, init containers included.
Size total_of(const std::vector<Container>& containers, Resource resource);

/// The same, or the pod-level size that goes with them where `pod` has one.
Size total_of(const Pod& pod, const std::vector<Container>& containers, Resource resource);

/// What the scheduler and a quota count for `pod` if it has these containers. All room, quota and
/// savings are counted with this.
Size pod_total(const Pod& pod, const std::vector<Container>& containers, Resource resource);
inline Size pod_total(const Pod& pod, Resource resource) {
  return pod_total(pod, pod.containers, resource);
}

/// The size that is counted for a container while it is being resized: the larger of what it asks
/// for and what it has, unless what it asks for is Infeasible.
Size held_by(const Pod& pod, const Container& container, Resource resource);

/// `pod_total` of those sizes, and nothing for a pod that has finished.
Size held_by(const Pod& pod, Resource resource);

/// The class that Kubernetes gives a pod with these containers.
Qos qos_of(const std::vector<Container>& containers);
/// The same for a pod that may have pod-level resources, which then decide alone.
Qos qos_of(const Pod& pod, const std::vector<Container>& containers);
inline Qos qos_of(const Pod& pod) { return qos_of(pod, pod.containers); }

/// Whether its QoS class makes each container's request and limit move together. A pod that is
/// Guaranteed by pod-level resources leaves smaller containers free.
bool requests_equal_limits(const Pod& pod);

}  // namespace na::model
