#pragma once

#include "sizing/without_operator.h"

// What `export` is to change, whatever form it writes that in.
namespace na::exports {

/// The fixed size of one resource of one container.
struct SizeChange {
  std::string container;
  model::Resource resource{};
  sizing::FixedSize fixed;
  std::string left;  ///< Why it is not written, although it differs from the template.
  bool sidecar = false;
  bool needs_hpa_change = false;  ///< It may be written only along with that.

  bool is_due() const { return fixed.changes() && left.empty(); }
  /// The list in a pod's spec that has the container.
  std::string list() const { return sidecar ? "initContainers" : "containers"; }
  /// Whether a file with this request and limit, where it has them, has the cluster's size or ours.
  bool agrees_with(std::string_view request, std::string_view limit) const;
  /// "requests" and "limits" as far as they change, each with its quantity.
  std::vector<std::pair<std::string, std::string>> values() const;
};

/// A CPU utilisation target, and the absolute one at which the HPA adds replicas at the same load.
struct HpaChange {
  model::HpaMetric metric;
  model::Amount average_value = 0;

  int percent() const { return static_cast<int>(std::lround(100 * metric.utilisation)); }
  std::string type() const { return metric.container.empty() ? "resource" : "containerResource"; }
};

struct WorkloadChanges {
  std::string ns;
  model::WorkloadName name;
  std::vector<SizeChange> sizes;
  std::string hpa;
  std::vector<HpaChange> hpa_changes;
  std::vector<model::Container> containers;  ///< Of its template.

  bool needs_hpa_change() const;
  /// Gives `reason` to each size that is due and that `which` picks.
  void leave(const std::string& reason, const std::function<bool(const SizeChange&)>& which = {});
  /// The keys from a workload's manifest to its pod's spec.
  std::vector<std::string> pod_spec_keys() const;
};

/// Marks the sizes that the cluster would refuse or that rest on under `least_days` of history.
WorkloadChanges changes_for(const model::Target& target, std::vector<SizeChange> sizes,
                            int least_days);

}  // namespace na::exports
