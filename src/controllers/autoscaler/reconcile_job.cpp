#include "controllers/autoscaler/reconcile_job.h"

#include "controllers/autoscaler/prometheus_access.h"

namespace na::controllers {

std::expected<model::Target, ConditionState> resolve_target(const api::Autoscaler& autoscaler,
                                                            const Options& options,
                                                            cluster::TargetFinder& finder,
                                                            Detail detail) {
  const auto refuse = [](std::string reason, std::string message) {
    return std::unexpected(ConditionState::problem(std::move(reason), std::move(message)));
  };
  if (!autoscaler.spec) return refuse("InvalidSpec", autoscaler.spec.error().message);
  const api::ValidSpec& spec = *autoscaler.spec;
  if (spec.ns != autoscaler.ns && !options.allow_cross_namespace) {
    return refuse(
        "NamespaceNotAllowed",
        fmt::format("{}.namespace: must be the autoscaler's own, unless the operator runs "
                    "with --allow-cross-namespace",
                    spec.source_path()));
  }
  if (spec.prometheus) {
    const Result<> checked = check_prometheus(*spec.prometheus, options);
    if (!checked) return refuse("InvalidSpec", checked.error().message);
  }
  if (spec.has_own_query()) return model::Target{.ns = spec.ns};
  const std::string& ns = spec.ns;
  const model::WorkloadName name = *spec.target;
  auto target = detail == Detail::kOutline ? finder.outline(ns, name) : finder.find(ns, name);
  // An owner that has had pods may be scaled to zero, or between runs.
  if (target && !name.kind.is_known() && target->pods.empty() && target->killed_and_gone.empty() &&
      !autoscaler.has_samples && !autoscaler.at_work) {
    target = fail(
        "{} owns no pod in namespace {}; if it owns them through other custom resources, list "
        "those in the chart's ownerResources",
        printable(format(name)), printable(ns));
  }
  if (target) return std::move(*target);
  return refuse("TargetNotFound",
                fmt::format("{}.targetRef: {}", spec.source_path(), target.error().message));
}

bool rollout_can_move(const model::Target& target, const cluster::Cluster& cluster) {
  return !target.update.paused && !cluster.pause_of(target);
}

}  // namespace na::controllers
