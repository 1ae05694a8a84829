#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/annotations.h"
#include "model/hpa.h"
#include "model/kinds.h"
#include "model/labels.h"
#include "model/namespace_rules.h"
#include "model/pod.h"

namespace na::model {

/// Names a workload within a namespace.
struct WorkloadName {
  WorkloadKind kind;
  std::string name;

  /// The labels that its pods have, if it is a selector.
  std::optional<LabelSet> selector() const {
    return kind == kSelector ? LabelSet::parse(name) : std::nullopt;
  }

  auto operator<=>(const WorkloadName&) const = default;
};

/// Reads "deploy/api" and kubectl's other spellings. A bare name is a Deployment's. A custom kind
/// comes with its group, as in "Cluster.postgresql.cnpg.io/db", and labels as "selector/app=ci".
Result<WorkloadName> parse_workload_name(std::string_view text);

/// "Kind/name".
std::string format(const WorkloadName& name);

/// Pods there must start whatever becomes of the operator.
struct SystemNamespace {
  std::string_view name;
  bool is_prefix = false;  ///< It also matches `name`-*.

  bool operator==(const SystemNamespace&) const = default;
  bool operator==(const std::string& ns) const {
    return ns == name || (is_prefix && ns.starts_with(name) && ns[name.size()] == '-');
  }
  /// For a label selector, which cannot match a prefix.
  operator std::string() const { return std::string(name); }  // NOLINT(*-explicit-*)
};

inline constexpr std::array<SystemNamespace, 4> kSystemNamespaces{
    {{"kube-system"}, {"kube-public"}, {"kube-node-lease"}, {"openshift", true}}};

/// "namespace/Kind/name".
std::string workload_key(std::string_view ns, const WorkloadName& name);

/// How a workload replaces its pods, and how far it has come.
struct Update {
  enum class Kind : std::uint8_t { kNone, kRolling, kRecreate, kOnDelete };

  Kind kind = Kind::kNone;
  bool paused = false;
  bool partitioned = false;
  bool keeps_one_up = true;  ///< Some pod serves at every moment of a rolling update.
  std::int64_t surge = 0;
  std::optional<Duration> deadline;
  Duration min_ready{};
  std::string restart_stamp;  ///< The template's `kubectl rollout restart` annotation.

  std::int64_t generation = 0;
  std::int64_t observed_generation = 0;
  std::int64_t wanted = 0;
  std::int64_t existing = 0;
  std::int64_t updated = 0;
  std::int64_t available = 0;
  std::string failure;  ///< The message of its `ReplicaFailure` condition.
  Instant failing_since;

  bool observed() const { return observed_generation >= generation; }
  /// Every pod is there and is of the present template, ready or not.
  bool settled() const { return observed() && updated >= std::max(wanted, existing); }
  bool healthy() const { return available >= wanted; }
};

/// An object of a known kind that has a pod template; or a custom owner, which has no containers.
struct Workload {
  std::string name;
  std::string uid;
  std::string owner_uid;
  std::vector<Container> containers;  ///< Of its pod template.
  std::string version;
  std::optional<WorkloadName> owner;  ///< Its controller, of any kind.
  std::string priority_class;
  Update update;
  std::string ns;
  PolicyMetadata policy_metadata;  ///< Kept only for top-level kinds.
  std::vector<std::string>
      custom_owners;  ///< "Kind/name" of all its owners of kinds that are not known.
  SizingAnnotations annotations;
  bool has_pod_level = false;  ///< Its template has pod-level resources.
};

struct Node {
  std::string name;
  std::string pool;  ///< Its instance type, or failing that its name.
  PerResource<Amount> allocatable;
  /// When it was last under memory pressure, or evicted a pod for memory; the latest instant while
  /// that lasts.
  Instant short_of_memory_at;
  std::uint8_t kubelet_minor = 0;  ///< The 34 of v1.34.3; 0 if that is not known.
  bool is_linux = true;            ///< By its label.
};

/// What a pod has in common with its replacement. See NewPodSize::size_group.
std::string size_group_of(const Pod& pod, const WorkloadKind& kind, const Node* node);

/// A node that a target's pod is on.
struct NodeRoom {
  Node node;
  PerResource<Amount> free;
  PerResource<Amount> beside_daemons;  ///< What an empty node like it could give to one pod.
};

/// What the planning of a node's room has decided for one of its pods and one resource. Amounts are
/// for all of the pod's containers that share in it.
struct NodeShare {
  Amount request = 0;          ///< What to resize it to now; 0 for no change.
  Amount new_pod_request = 0;  ///< Set while its node lacks the room that should be kept for it.
  bool planned = false;        ///< If not, it may grow by itself, and is not cut.
  bool alone = false;          ///< It is sized by its own need, as with `nodeRoom: Release`.
  bool grows_alone = false;    ///< Something other than its node has been stopping its growth.
  bool node_is_short = false;
  bool growth_waits = false;  ///< On its node, for a cut.
  bool move = false;          ///< It should make room by moving to another node.

  bool operator==(const NodeShare&) const = default;
};

/// A VerticalPodAutoscaler.
struct Vpa {
  std::string name;
  std::string target;   ///< "Kind/name", of any kind. Empty if it changes nothing.
  bool is_off = false;  ///< Its `updateMode`. It then changes only CPU, by `startupBoost`.
  /// Whether it boosts a container, by name, with "*" for any other.
  std::map<std::string, bool, std::less<>> startup_boost;

  bool boosts(std::string_view container) const;
};

/// What a container's JVMs report of themselves. Each figure is the highest of its pods'.
struct JvmMetrics {
  std::string container;
  Amount heap = 0;       ///< The most that it may grow to.
  Amount live_heap = 0;  ///< The week's peak of what collection has left; 0 if not known yet.
};

/// How the user's own check of a workload's health stands.
struct HealthCheck {
  enum class State : std::uint8_t { kPassing, kFailing, kMissing };

  State state = State::kPassing;  ///< Also if it has none.
  std::string message;
  /// Sorted. Empty unless its series name the workload's pods.
  std::vector<std::string> failing_pods;
};

/// What an autoscaler points at, as it is now.
struct Target {
  std::string ns;
  WorkloadKind kind;
  std::string name;
  /// With the defaults that LimitRanges will give them. Empty for a bare pod. A selector or a
  /// custom owner has that of its newest pod, and none while it has no pods.
  std::vector<Container> template_containers;
  std::vector<std::shared_ptr<const Pod>> pods;  ///< All that it owns, in any phase, by name.
  std::vector<std::string> namesakes;  ///< Sorted: pods of others whose names begin with its own.
  std::vector<LimitRange> limit_ranges;
  std::vector<Quota> quotas;  ///< Those that count its pods.
  std::map<std::string, NodeRoom> nodes;
  std::vector<Hpa> hpas;              ///< Of itself or any owner. Only one can work.
  std::vector<WorkloadName> lineage;  ///< Itself, then its owners.
  std::string uid;
  std::string version;
  Update update;
  std::vector<std::string> custom_owners;  ///< Of everything in `lineage`; see Workload.
  std::string first_container;             ///< Of the template that its pods are made from.
  std::vector<std::shared_ptr<const Pod>> killed_and_gone;  ///< Lately deleted, after a kill.
  PerResource<Amount> largest_node;  ///< Of the cluster; 0 if that is not known.
  /// Of CPU, one for each of `pods`. Empty if they are sized without regard to their nodes, as for
  /// advice.
  std::vector<NodeShare> node_shares;
  /// The same for memory. It may be empty while no node shares any.
  std::vector<NodeShare> memory_shares;
  std::vector<JvmMetrics> jvms;  ///< Known only from Prometheus.
  /// For a selector or a custom owner: the owners of its pods, apart from those in `lineage`.
  std::vector<WorkloadName> members;
  /// No template could be read, so `template_containers` is what a pod came with.
  bool template_is_from_pod = false;
  /// It has pods of two revisions, as in an Argo Rollout's canary. Set only with `members`.
  bool has_two_revisions = false;
  bool runs_to_completion = false;    ///< Its pods end when their work is done.
  std::vector<StartUpCpu> start_ups;  ///< The engine fills this in.
  HealthCheck health_check;
  SizingAnnotations annotations;
  LabelSet labels;  ///< The workload's own.
  bool template_has_pod_level = false;
  std::vector<std::string> boosted_by_vpa;  ///< Containers whose CPU a VPA's `startupBoost` writes.

  std::string key() const { return workload_key(ns, {kind, name}); }
  /// Whether it is a selector or a custom owner, and so is known only by its pods.
  bool is_known_by_pods() const { return !kind.is_known() || kind == kSelector; }
  /// Whether a database's operator owns it, or some of its pods.
  bool is_database() const;
  /// Whether a pod's replacement takes over its very role, and so should have its size.
  bool has_size_groups() const {
    return kind.traits().has_template && (kind.traits().stable_names || kind.traits().one_per_node);
  }
  std::string size_group_of(const Pod& pod) const;
  /// Null if it has none of this name.
  const Pod* find_pod(std::string_view pod) const;
  /// Null if the node is not known.
  const NodeRoom* node_of(const Pod& pod) const;
  /// What a pod's container had before our first change, unless that is not known.
  std::optional<Size> original_of(const Container& container, Resource resource) const;
  /// What this metric would divide by with those sizes: in its first running pod, or else in the
  /// template. 0 if the metric fails.
  Amount original_request(const HpaMetric& metric) const;
};

/// How far the cluster's version supports resizing.
struct alignas(4) ResizeSupport {  // So that an atomic one needs no lock.
  bool subresource = true;
  bool sidecars = true;
  bool lower_memory_limit = true;
  bool pod_level = false;  ///< Whether a pod that has pod-level resources can be resized at all.

  /// What is left of it on a node, whose kubelet may be older than the API server.
  ResizeSupport on(const Node& node) const;
  ResizeSupport on(const NodeRoom* host) const { return host != nullptr ? on(host->node) : *this; }
  /// For an API server or a kubelet of Kubernetes 1.`minor`.
  static ResizeSupport of_version(std::int64_t minor);
};

}  // namespace na::model
