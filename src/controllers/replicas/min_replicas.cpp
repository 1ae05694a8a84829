#include "controllers/replicas/min_replicas.h"

#include "api/core/hpa.h"
#include "base/log.h"
#include "controllers/context.h"

namespace na::controllers {

Result<std::string> patch_minimum(kube::Client& client, const model::Hpa& hpa,
                                  const horizontal::MinimumChange& change,
                                  const std::stop_token& stop) {
  const json::Document patched =
      NA_TRY(client.send({"PATCH",
                          cluster::kHpas.named(hpa.ns, hpa.name),
                          {},
                          api::minimum_patch(hpa, change.min_replicas, change.raised),
                          kube::kMergePatch},
                         stop));
  // Or the owner's next server-side apply of another minimum would conflict with us. That is all
  // that a failure costs.
  if (const auto disown = change.raised ? std::nullopt : api::disowning_patch(patched.root())) {
    std::ignore = client.send(
        {"PATCH", cluster::kHpas.named(hpa.ns, hpa.name), {}, *disown, kube::kJsonPatch}, stop);
  }
  return patched["metadata"]["resourceVersion"].string();
}

bool is_raised_within(const api::PauseSpec& scope, const model::Hpa& hpa) {
  if (!hpa.raised) return false;
  const auto workload = model::parse_workload_name(hpa.raised->workload);
  return scope.covers(hpa.ns,
                      workload ? std::span(&*workload, 1) : std::span<const model::WorkloadName>());
}

void MinimumRestorer::tick(const std::stop_token& stop) {
  if (!context_.options.patch_min_replicas || context_.options.dry_run || uptime() < retry_at_)
    return;
  const cluster::Cluster& cluster = context_.cluster;
  const auto raised =
      cluster.hpas->all([](const model::Hpa& hpa) { return hpa.raised.has_value(); });
  if (raised.empty()) return;
  std::set<std::string> wanted;
  // After a slip in a spec, the floor stands until it expires.
  for (const auto& autoscaler : cluster.autoscalers->all([](const api::Autoscaler& one) {
         return !one.spec || (one.spec->changes_pods() && one.spec->settings->replicas_ahead);
       }))
    wanted.insert(autoscaler->workload);
  const auto pauses = cluster.pauses_of(cluster::Stops::kEverything);

  for (const auto& hpa : raised) {
    const auto covers_it = [&](const auto& pause) { return is_raised_within(pause->spec, *hpa); };
    if (hpa->raised->until > context_.clock() && std::ranges::none_of(pauses, covers_it) &&
        wanted.contains(hpa->ns + '/' + hpa->raised->workload))
      continue;
    const auto patched = patch_minimum(context_.kube, *hpa, horizontal::put_back(*hpa), stop);
    if (patched) {
      log::info("put minReplicas back", {{"namespace", hpa->ns}, {"hpa", hpa->name}});
    } else if (patched.error().status != kube::kConflict && !stop.stop_requested()) {
      log::warn("cannot put minReplicas back",
                {{"namespace", hpa->ns}, {"hpa", hpa->name}, {"error", patched.error().message}});
      retry_at_ = uptime() + context_.options.sample_interval;
    }
  }
}

}  // namespace na::controllers
