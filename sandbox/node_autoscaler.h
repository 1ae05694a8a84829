#pragma once

#include <atomic>
#include <set>
#include <string>
#include <thread>

#include "sandbox/nodes.h"

namespace na::sandbox {

/// Simulates what cannot run here: a node autoscaler that consolidates, for one pool. It adds a
/// node for a pod that the real scheduler cannot place, and drains one whose pods would fit on the
/// others, through the real Eviction API. Like Karpenter and Cluster Autoscaler, it sees only
/// requests.
class NodeAutoscaler {
 public:
  struct Options {
    std::string pool;  ///< The value of its nodes' `pool` label. They have a taint too.
    Amounts node{8000, 32 * model::kGi};
    Duration boot_time = 500ms;
    Duration consolidate_after = 1s;  ///< Of no pod coming or going.
  };

  NodeAutoscaler(ControlPlane& plane, Nodes& nodes, Options options);
  /// Deletes its nodes.
  ~NodeAutoscaler();

  /// The entries of a pod's spec, in flow YAML, that keep it on this pool.
  std::string placement() const;

  /// As if the cloud had run out.
  void set_out_of_capacity(bool out) { out_of_capacity_ = out; }
  size_t nodes() const { return count_; }

 private:
  Result<> step(const std::stop_token& stop);
  Result<> add_node();
  Result<> consolidate(const std::vector<model::Pod>& pods);
  Result<> drain(const std::vector<model::Pod>& pods,
                 const std::map<std::string, std::string>& namespaces);

  kube::Client& client_;
  Nodes& nodes_;
  Options options_;
  model::NodeTraits traits_;
  std::atomic<bool> out_of_capacity_ = false;
  std::atomic<size_t> count_ = 0;

  // The thread's alone.
  std::set<std::string> names_;
  int added_ = 0;
  std::string draining_;
  std::optional<Duration> booting_since_;
  std::string last_seen_;  ///< Which pods were where.
  Duration changed_at_{};
  std::jthread thread_;
};

}  // namespace na::sandbox
