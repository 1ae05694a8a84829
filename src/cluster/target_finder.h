#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include "cluster/cluster.h"

namespace na::cluster {

/// Follows owner references from workloads to pods, and gathers what surrounds them. It indexes
/// each namespace once, so make a new one for each tick. Safe to share between threads.
class TargetFinder {
 public:
  explicit TargetFinder(const Cluster& cluster);

  Result<model::Target> find(const std::string& ns, const model::WorkloadName& name);

  /// The same, without what surrounds the pods. It has those only if it is known by them. Such a
  /// target is found even while it has none, since its absence cannot be told from that.
  Result<model::Target> outline(const std::string& ns, const model::WorkloadName& name);

  /// The name of a VPA that sizes the pods of this workload or its owners, if there is one. One
  /// that only boosts their starts shows in Target::boosted_by_vpa instead.
  std::optional<std::string> vertical_scaler_of(const model::Target& target);

 private:
  template <class Scaler>
  using Scalers = std::multimap<std::string, std::shared_ptr<const Scaler>>;
  /// A hash of its owner's UID, and its own UID.
  using IntermediateOwner = std::pair<std::uint64_t, std::string>;

  struct Index {
    std::vector<IntermediateOwner> intermediate_owners;  ///< Sorted.
    std::vector<model::LimitRange> limit_ranges;
    Scalers<model::Hpa> horizontal;  ///< By "Kind/name" of their target.
    Scalers<model::Vpa> vertical;
  };

  /// For each custom owner in a namespace, the UIDs of its pods' controllers.
  using CustomIndex = std::multimap<model::WorkloadName, std::string>;

  const Index& index_of(const std::string& ns);
  const CustomIndex& custom_index_of(const std::string& ns);
  model::Target known_by_pods(const std::string& ns, const model::WorkloadName& name);
  void add_owned(model::Target& target, const std::string& owner_uid) const;
  void add_pods(model::Target& target);
  void add_surroundings(model::Target& target);

  const Cluster& cluster_;
  boost::unordered_flat_map<std::string_view, std::shared_ptr<const model::Node>> nodes_;
  model::PerResource<model::Amount> largest_node_;
  std::mutex mutex_;
  std::map<std::string, Index> indexes_;
  std::map<std::string, CustomIndex> custom_indexes_;
};

}  // namespace na::cluster
