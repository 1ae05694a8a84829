#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/workload.h"
#include "sizing/constraints.h"

// How quotas and nodes are shared among a workload's pods.
namespace na::sizing {

/// How much more of a `part` the scheduler and quotas count for the pod once the plan is sent.
Amount growth_of(const PodPlan& plan, Resource resource, Amount Size::* part);

/// What is left of the quotas and nodes while one tick's growth is handed out, pod by pod.
class GrowthBudget {
 public:
  /// `plan` has what every pod wants.
  GrowthBudget(const model::Target& target, const Plan& plan);

  std::vector<GrowthLimit> for_pod(const PodPlan& plan) const;
  void take(const PodPlan& constrained);

 private:
  const model::Target& target_;
  std::vector<GrowthLimit> quota_shares_;
  model::Sizes quota_taken_;
  std::map<std::string, model::PerResource<model::Amount>> taken_;  ///< By node.
};

/// How far above `pod` a new pod may be, if every replica and a rollout's surge are to fit
/// the quotas. With `on_present_nodes`, it must also fit the largest node that its pods are on.
std::vector<GrowthLimit> growth_limits_at_creation(const model::Target& target,
                                                   const model::Pod& pod, bool on_present_nodes);

/// The quota as it will be once those of a namespace's pods that are on their way out have gone. A
/// pod that is refused until then is tried again, but one that is created too small stays so.
model::Quota once_settled(model::Quota quota, const model::NamespaceUsage& namespace_usage);

/// What is allowed at the moment of admission, when `missing` pods are still to be made. `free` is
/// the room on the pod's node, if it is pinned to one.
std::vector<GrowthLimit> growth_limits_at_admission(
    const model::Pod& pod, std::span<const model::Quota> quotas, std::int64_t missing,
    std::optional<model::PerResource<model::Amount>> free);

}  // namespace na::sizing
