#include "controllers/autoscaler/conflicts.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

namespace na::controllers {
namespace {

/// The workloads that autoscalers have taken so far.
class Claims {
 public:
  /// Whoever has this target, one that owns it, or one that it owns; otherwise null.
  const api::Autoscaler* holder(const std::string& ns,
                                std::span<const model::WorkloadName> lineage) const {
    for (const model::WorkloadName& name : lineage) {
      const auto found = wholes_.find({ns, name.kind.qualified_name(), name.name});
      if (found != wholes_.end()) return found->second;
    }
    const auto found =
        parts_.find({ns, lineage.front().kind.qualified_name(), lineage.front().name});
    return found == parts_.end() ? nullptr : found->second;
  }

  /// The names must outlive this.
  void add(const std::string& ns, std::span<const model::WorkloadName> lineage,
           const api::Autoscaler& by) {
    for (auto* into = &wholes_; const model::WorkloadName& name : lineage)
      std::exchange(into, &parts_)->emplace(Key(ns, name.kind.qualified_name(), name.name), &by);
  }

 private:
  using Key = std::tuple<std::string_view, std::string_view, std::string_view>;

  std::map<Key, const api::Autoscaler*> wholes_;
  std::map<Key, const api::Autoscaler*> parts_;  ///< The owners of those.
};

}  // namespace

std::shared_ptr<const ConditionState> vpa_conflict(const model::Target& target,
                                                   cluster::TargetFinder& finder) {
  const auto vpa = finder.vertical_scaler_of(target);
  if (!vpa) return nullptr;
  return std::make_shared<ConditionState>(ConditionState::problem(
      "VerticalPodAutoscaler",
      fmt::format("the VPA {} changes these pods; set its updateMode to Off to hand them over",
                  *vpa)));
}

void mark_conflicts(std::span<ResolvedJob> jobs) {
  std::vector<ResolvedJob*> acting;
  for (ResolvedJob& one : jobs) {
    if (!one.lineage.empty() && !one.job.conflict && one.job.autoscaler->spec->changes_pods())
      acting.push_back(&one);
  }
  // Creation times are whole seconds. Within one, whoever is at work already stays so.
  std::ranges::stable_sort(acting, {}, [](const ResolvedJob* one) {
    const api::Autoscaler& autoscaler = *one->job.autoscaler;
    return std::tuple(!autoscaler.policy_uid.empty(), std::string_view(autoscaler.created),
                      !autoscaler.at_work);
  });

  Claims claims;
  for (ResolvedJob* one : acting) {
    const std::string& ns = one->job.autoscaler->spec->selection.ns;
    if (const api::Autoscaler* earlier = claims.holder(ns, one->lineage)) {
      one->job.conflict = std::make_shared<ConditionState>(ConditionState::problem(
          "OtherNeuralAutoscaler",
          fmt::format("the earlier NeuralAutoscaler {}/{} changes these pods", earlier->ns,
                      earlier->name)));
    } else {
      claims.add(ns, one->lineage, *one->job.autoscaler);
    }
  }
}

}  // namespace na::controllers
