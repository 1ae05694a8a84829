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
  /// Whoever has this target, one that owns some of its pods, or one that it owns; otherwise null.
  const api::Autoscaler* holder(const std::string& ns, const ResolvedJob& target) const {
    for (const auto* names : {&target.lineage, &target.members, &target.pods}) {
      for (const model::WorkloadName& name : *names) {
        if (const auto found = wholes_.find(key_of(ns, name)); found != wholes_.end())
          return found->second;
      }
    }
    const auto found = parts_.find(key_of(ns, target.lineage.front()));
    return found == parts_.end() ? nullptr : found->second;
  }

  /// The target must outlive this.
  void add(const std::string& ns, const ResolvedJob& target) {
    const api::Autoscaler* by = target.job.autoscaler.get();
    for (auto* into = &wholes_; const model::WorkloadName& name : target.lineage)
      std::exchange(into, &parts_)->emplace(key_of(ns, name), by);
    for (const model::WorkloadName& pod : target.pods) wholes_.emplace(key_of(ns, pod), by);
    for (const model::WorkloadName& owner : target.members) parts_.emplace(key_of(ns, owner), by);
  }

 private:
  using Key = std::tuple<std::string_view, std::string_view, std::string_view>;

  static Key key_of(const std::string& ns, const model::WorkloadName& name) {
    return {ns, name.kind.qualified_name(), name.name};
  }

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
  std::ranges::stable_sort(
      acting, {}, [](const ResolvedJob* one) { return one->job.autoscaler->precedence(); });
  Claims claims;
  for (ResolvedJob* one : acting) {
    const std::string& ns = one->job.autoscaler->spec->ns;
    if (const api::Autoscaler* earlier = claims.holder(ns, *one)) {
      one->job.conflict = std::make_shared<ConditionState>(ConditionState::problem(
          "OtherNeuralAutoscaler",
          fmt::format("the earlier NeuralAutoscaler {}/{} changes these pods", earlier->ns,
                      earlier->name)));
    } else {
      claims.add(ns, *one);
    }
  }
}

}  // namespace na::controllers
