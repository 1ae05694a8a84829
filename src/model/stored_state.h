#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/time.h"
#include "model/pod.h"

// What must outlive the leader, or reach the other replicas, and so is kept in an autoscaler's
// status. Its times are whole seconds.
namespace na::model {

/// One resource of one container, as the template has it.
struct Baseline {
  std::string container;
  Resource resource{};
  Size size;
  Amount go_value = 0;
  Amount java_heap = 0;
  std::optional<Instant> edited_at;
  std::optional<Instant>
      raised_at;  ///< Of the latest edit that raised it, if none has cut it since.

  void archive(auto& archive) {
    archive(container, resource, size, go_value, java_heap, edited_at);
    if (archive.has_version(2)) archive(raised_at);
  }

  static Baseline of(const Container& container, Resource resource) {
    return {container.name, resource, container.spec[resource], container.runtime.go[resource],
            resource == Resource::kMemory ? container.runtime.java_heap : 0};
  }
  bool describes(const Container& other) const {
    Baseline theirs = of(other, resource);
    theirs.edited_at = edited_at;
    theirs.raised_at = raised_at;
    return theirs == *this;
  }
  bool operator==(const Baseline&) const = default;
};

/// What one resource of one container is given when its pod is created.
struct NewPodSize {
  std::string container;
  Resource resource{};
  /// For a StatefulSet a pod's name, and for a DaemonSet a node pool. Empty for all the others.
  std::string size_group;
  Size size;
  Amount go_value = 0;  ///< GOMAXPROCS or GOMEMLIMIT; 0 leaves it alone.

  bool operator==(const NewPodSize&) const = default;
};
using NewPodSizes = std::vector<NewPodSize>;

/// The memory that a container has been found to need, by being killed with less.
struct OomFloor {
  std::string container;
  Amount amount = 0;
  Instant killed_at;

  bool operator==(const OomFloor&) const = default;
};

/// The memory that a container needed before a release that needs far less. A new pod with one of
/// these images gets it, since a rollback creates pods before the operator can know of it.
struct RollbackSize {
  std::string container;
  std::vector<std::string> images;  ///< As `image_key` gives them.
  Size size;

  bool operator==(const RollbackSize&) const = default;
};

/// `Container::image` as text.
std::string image_key(std::uint32_t image);

/// A `min` that keeps pods above what they need.
struct BindingMin {
  std::string container;
  Resource resource{};
  Amount amount = 0;

  bool operator==(const BindingMin&) const = default;
};

/// New pods are left as their template has them, since pods with our sizes could not start.
struct Withdrawal {
  std::string message;
  Instant until;

  bool operator==(const Withdrawal&) const = default;
};

/// The latest rolling update that we started.
struct Rollout {
  enum class Phase : std::uint8_t { kRolling, kDone, kReverting, kReverted };

  Phase phase = Phase::kRolling;
  std::string stamp;
  std::string previous_stamp;
  std::int64_t generation = 0;  ///< The workload's, once stamped.
  Instant started_at;
  Instant progressed_at;
  std::int64_t ready_pods = 0;  ///< The most new pods that have been ready at once.
  NewPodSizes sizes;
  NewPodSizes last_good;
  std::int64_t failures = 0;  ///< In a row.
  std::optional<Instant> retry_at;
  std::string workload_uid;
  std::int64_t down_at_start = 0;
  Instant newest_ready_at;  ///< When the newest pod that has been ready was created.

  bool active() const { return phase == Phase::kRolling || phase == Phase::kReverting; }
  bool operator==(const Rollout&) const = default;
};

struct MovingPod {
  std::string name;
  std::string uid;

  bool operator==(const MovingPod&) const = default;
};

/// Evictions that make room on a node: the day's count, and those under way.
struct Moves {
  Instant day;  ///< Its start, in UTC.
  std::int64_t count = 0;
  std::vector<MovingPod> pods;
  Instant started_at;
  std::optional<Instant> retry_at;  ///< After a move for which no room came.

  bool operator==(const Moves&) const = default;
};

/// Our raise of an HPA's `minReplicas`, or else the wait since someone else overwrote one.
struct RaisedFloor {
  std::string hpa_version;  ///< Its `resourceVersion` after the first raise.
  std::int64_t original = 0;
  std::optional<Instant> retry_at;
  std::string changed_by;  ///< A field manager.
  bool reverted = false;   ///< To the original, as a GitOps tool would.

  bool operator==(const RaisedFloor&) const = default;
};

/// Nothing is resized, since the pods' owner has been undoing that.
struct OwnerRevert {
  std::string message;
  Instant until;

  bool operator==(const OwnerRevert&) const = default;
};

/// What a container had before a cut that did harm.
struct CutFloor {
  std::string container;
  Resource resource{};
  Amount request = 0;
  Instant at;
  std::string message;

  bool operator==(const CutFloor&) const = default;
};

/// A request that a canary has run with for all of its wait.
struct ProvenRequest {
  std::string container;
  Resource resource{};
  Amount request = 0;
  Instant at;

  bool operator==(const ProvenRequest&) const = default;
};

struct StoredState {
  std::string workload;  ///< "namespace/Kind/name".
  std::vector<Baseline> baselines;
  NewPodSizes new_pods;
  std::vector<OomFloor> oom_floors;
  std::string next_stamp;  ///< Of a rollout that is about to start.
  std::optional<Rollout> rollout;
  std::vector<BindingMin> binding_mins;
  std::optional<Withdrawal> withdrawal;
  std::optional<Moves> moves;
  std::vector<RollbackSize> rollback_sizes;
  std::optional<RaisedFloor> raised_floor;
  std::optional<OwnerRevert> owner_revert;
  std::vector<StartUpCpu> start_ups;
  std::vector<CutFloor> cut_floors;
  std::vector<ProvenRequest> proven_requests;

  bool rolling() const { return rollout && rollout->active(); }
  bool boosts() const { return std::ranges::any_of(start_ups, &StartUpCpu::boosted); }
  bool moving() const { return moves && !moves->pods.empty(); }
  bool operator==(const StoredState&) const = default;
};

/// The entry for this place, or else the general one; null if there is neither.
const NewPodSize* find_size(const NewPodSizes& sizes, std::string_view container, Resource resource,
                            std::string_view size_group);
const Baseline* find_baseline(const std::vector<Baseline>& baselines, std::string_view container,
                              Resource resource);

}  // namespace na::model
