#pragma once

#include <deque>

#include <boost/unordered/unordered_flat_map.hpp>

#include "horizontal/floor_plan.h"
#include "simulator/kubelet.h"

namespace na::simulator {

struct Node {
  model::Node node;
  model::PerResource<model::Amount> others;  ///< Requested by pods that are not simulated.
  KubeletFault fault = KubeletFault::kNone;
  /// The memory that those use above their requests, if the operator can tell.
  std::optional<model::Amount> above_requests = 0;
};

/// One of a workload's pods, and each that replaces it in turn.
struct Replica {
  std::string key;
  std::shared_ptr<const model::Pod> pod;   ///< Never changed, since snapshots share it.
  std::vector<model::Container> at_start;  ///< As the pod was created.
};

struct Workload {
  /// Its kind, name, template, update strategy and HPAs. The rest is filled in by `target_of`.
  model::Target spec;
  std::vector<model::Container> injected;  ///< Added to each pod, after the template's.
  model::Sizes pod_level;                  ///< Its template's `spec.resources`.
  /// Its usage was recorded, so each pod is named by its replica's key and no start is in it.
  bool recorded = false;

  std::vector<Replica> replicas;  ///< In order of key.
  bool blocked = false;           ///< The rolling update's next pod fits no node or no quota.
  Instant rolled_at;
  int kills = 0;
  /// Its readiness probe. Empty if it has none.
  std::function<bool(const Replica&)> is_ready;

  /// Null if there is none.
  auto* find(this auto& self, std::string_view key) {
    const auto found = std::ranges::lower_bound(self.replicas, key, {}, &Replica::key);
    return found != self.replicas.end() && found->key == key ? &*found : nullptr;
  }
};

/// What a mutating webhook is asked, with what it could read from its caches.
struct Admission {
  const Workload& workload;
  const model::Pod& pod;
  std::vector<model::Quota> quotas;
  std::optional<model::NodeRoom> node;  ///< For a pod that is pinned to it.
};

/// One namespace of a model cluster, without any autoscaler: nodes that workloads share, their
/// kubelets, admission, and the workloads' controllers. Time passes only as the caller says.
///
/// The scheduler is NodePool's part. Here a replica stays on the node that it was given, and a pod
/// that would fit that node if it were empty always starts, as if a node autoscaler had added one
/// like it.
class Cluster {
 public:
  /// Returns the pod's containers as they should be.
  using Webhook = std::function<std::vector<model::Container>(const Admission&)>;

  /// A pod on a node that is not here has all the room that it asks for.
  boost::unordered_flat_map<std::string, Node> nodes;
  model::PerResource<model::Amount> largest_node;  ///< That the cluster has or could add.
  std::vector<model::LimitRange> limit_ranges;
  std::vector<model::Quota> quotas;  ///< Only `hard` is read.
  model::ResizeSupport support;
  std::deque<Workload> workloads;
  Webhook webhook;  ///< Empty while none is serving.

  /// The pod that would be made now, through admission. It takes the place of any that `key` has.
  model::Pod new_pod(const Workload& workload, const std::string& key, const std::string& node,
                     Instant now) const;
  /// Starts it, in place of any pod that `key` has.
  void start_pod(Workload& workload, const std::string& key, model::Pod pod);
  void remove_replica(Workload& workload, const std::string& key);
  /// Any change to a running pod goes through here, which keeps the sums and its version.
  void update_pod(Replica& replica, model::Pod pod);

  /// As our patch to pods/resize would. The kubelet answers in `run_controllers`.
  void resize(Replica& replica, const std::vector<model::Container>& wanted, Instant now);
  /// As our patch to its HPA would. Returns the HPA's new version.
  std::string set_minimum(Workload& workload, const horizontal::MinimumChange& change);
  /// As `kubectl rollout restart` would.
  static void restart(Workload& workload, const std::string& stamp);

  /// Takes rolling updates on by a pod for each minute that has passed, and lets kubelets answer.
  void run_controllers(Instant now);
  /// Lets one pod's kubelet answer, if it has a resize to answer.
  void run_kubelet(Replica& replica);

  /// Runs the workload's pods for one sample, under their limits.
  history::Frame run_pods(
      Workload& workload,
      const std::function<model::PerResource<double>(const Replica&, const model::Container&)>&
          demand,
      Instant now);

  /// The workload as the operator's caches would show it.
  model::Target target_of(const Workload& workload) const;
  /// The same without its nodes, which take most of the time.
  model::Target target_without_nodes(const Workload& workload) const;
  /// `without` is a pod that counts as gone.
  std::optional<model::NodeRoom> room_on(const std::string& node,
                                         const model::Pod* without = nullptr) const;
  std::vector<model::Quota> quotas_now(const model::Pod* without = nullptr) const;

 private:
  void count(const model::Pod& pod, model::Amount sign);
  void roll(Workload& workload, Instant now);
  bool can_start(const model::Pod& pod, const model::Pod* without) const;

  /// Requests, by node.
  boost::unordered_flat_map<std::string, model::PerResource<model::Amount>> held_on_;
  model::Sizes held_;
  std::int64_t version_ = 0;
};

}  // namespace na::simulator
