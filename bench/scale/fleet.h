#pragma once

#include <functional>
#include <map>
#include <mutex>

#include "kube/client.h"
#include "sandbox/nodes.h"

namespace na::bench {

/// An object as JSON, in three parts, since servers treat them differently.
struct Object {
  kube::Kind kind;
  std::string ns;
  std::string name;
  std::string metadata;  ///< Members beside the name and namespace, each with a comma after it.
  std::string content;   ///< The members between `metadata` and `status`.
  std::string status;    ///< Empty for none.
};

/// Where a Fleet puts its objects.
class Store {
 public:
  virtual ~Store() = default;
  /// Returns its UID.
  virtual Result<std::string> create(const Object& object) = 0;
};

/// Deployments of two containers with an autoscaler each, whose checkpoints hold 14 days of noisy
/// history. Usage has since been steady, and pods have the sizes that it calls for.
class Fleet {
 public:
  static constexpr int kNamespaces = 50;
  static constexpr int kPodsPerNode = 20;

  Fleet(Store& store, int pods, int replicas);

  Result<> create_all();
  /// With names that no other `index` gives. Returns what it has made.
  Result<std::vector<Object>> create_workload(int index, bool with_history);
  /// New pods for a workload, under new names. The old ones no longer report usage.
  Result<std::vector<Object>> create_pods(int index, int revision);
  void forget(int index);
  /// From now on its first container uses this much more CPU.
  void scale_load(int index, double factor);

  int workloads() const { return pods_ / replicas_; }
  std::vector<sandbox::PodUsage> usage() const;
  /// An AdmissionReview for one more pod of a workload.
  std::string review(int index) const;

 private:
  struct Workload {
    std::string set_uid;
    std::vector<std::string> pods;
    double load = 1;
  };

  Object pod(int index, const std::string& name, const std::string& set_uid, int place,
             bool sized) const;
  std::string checkpoint_for(const std::vector<std::string>& pods, std::uint64_t source) const;

  Store& store_;
  int pods_;
  int replicas_;
  Instant started_at_ = wall_clock();
  std::string history_;  ///< A checkpoint, of pods that have gone.
  std::map<std::string, model::Sizes> sizes_;
  mutable std::mutex mutex_;
  std::map<int, Workload> workloads_;
};

}  // namespace na::bench
