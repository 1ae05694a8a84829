#include "controllers/webhook/admission_handler.h"

#include "api/core/admission.h"
#include "api/core/objects.h"
#include "cluster/owners.h"
#include "controllers/webhook/registration.h"
#include "new_pods/admission.h"
#include "sizing/growth_limits.h"
#include "sizing/scope.h"

namespace na::controllers {

http::Response AdmissionHandler::answer(const http::Incoming& request) const {
  const auto review = json::Document::parse(request.body);
  const json::View asked = review ? (*review)["request"] : json::View();
  if (asked["uid"].text().empty()) {
    telemetry_.count_admission("malformed");
    return {400, "the body is not an AdmissionReview\n"};
  }
  std::string patch;
  const std::string_view kind = asked["kind"]["kind"].text();
  const bool creation = asked["operation"].text() == "CREATE" && !asked["subResource"];
  if (creation && kind == "Event" && cluster_.synced()) patch = probe_answer();
  if (creation && kind == "Pod" && !options_.dry_run) {
    const bool dry_run = asked["dryRun"].boolean().value_or(false);
    if (cluster_.synced()) patch = patch_for(asked["namespace"].string(), asked["object"], dry_run);
    telemetry_.count_admission(patch.empty() ? "unchanged" : "sized");
    if (options_.pod_groups) patch = api::with_gate(asked["object"], patch);
  }
  return {200,
          api::admission_response(asked["uid"].text(), patch),
          {{"Content-Type", "application/json"}}};
}

std::string AdmissionHandler::patch_for(const std::string& ns, json::View object,
                                        bool dry_run) const {
  const std::vector<cluster::Owner> owners = cluster::owners_of_pod(cluster_, ns, object);
  if (cluster_.pause_of(ns, names_of(owners))) return "";
  for (const auto& [name, workload] : owners | std::views::reverse) {
    const auto sizes = sizes_of(ns, workload_key(ns, name));
    if (!sizes) continue;
    model::Pod pod = api::decode_pod(object);
    const std::optional<model::NodeRoom> host =
        node_of(pod, workload && workload->update.surge > 0);
    std::vector<model::Quota> quotas = cluster_.quotas(ns, pod.priority_class);
    for (model::Quota& quota : quotas)
      quota = sizing::once_settled(quota, cluster_.pods->namespace_usage(ns));
    const std::int64_t missing = workload ? workload->update.wanted - workload->update.existing : 1;
    const std::vector<model::LimitRange> ranges = cluster_.limit_ranges(ns);
    const new_pods::AdmissionInput admission{
        sizes->stored,
        size_group_of(pod, name.kind, host ? &host->node : nullptr),
        api::already_sized(object),
        ranges,
        sizing::growth_limits_at_admission(
            pod, quotas, missing,
            host.transform([](const model::NodeRoom& known) { return known.free; })),
        sizes->settings.get(),
        std::string(sizing::first_container({}, workload ? workload->containers : pod.containers))};
    pod.containers = size_new_pod(pod, admission);
    std::string patch = api::new_pod_patch(object, pod.containers);
    return patch.empty() || dry_run || sized_pods_appear(ns, owners.front().name, pod) ? patch : "";
  }
  return "";
}

/// An attempt counts only if its owner lacks pods, and nothing that we know of would refuse it.
bool AdmissionHandler::sized_pods_appear(const std::string& ns, const model::WorkloadName& owner,
                                         const model::Pod& sized) const {
  const auto workload = cluster_.workload(ns, owner);
  if (!workload || workload->uid != sized.owner_uid || cluster_.pods->stale()) return true;
  const model::Update& update = workload->update;
  const bool replacing =
      update.kind != model::Update::Kind::kNone && update.updated < update.wanted;
  if (update.existing >= update.wanted && !replacing) return true;
  for (const model::Quota& quota : cluster_.quotas(ns, sized.priority_class)) {
    for (const model::Resource resource : model::kResources) {
      const model::Size total = pod_total(sized, resource);
      const model::Size free = quota.free[resource];
      if (total.request > free.request || total.limit > free.limit) return true;
    }
  }
  return attempts_.may_size(sized.owner_uid, cluster_.pods->last_new_pod_at(sized.owner_uid),
                            uptime());
}

std::optional<AdmissionHandler::Sizes> AdmissionHandler::sizes_of(const std::string& ns,
                                                                  const std::string& key) const {
  // A slip in the spec must not send new pods back to the template, but dryRun takes effect at
  // once.
  const auto sizes_it = [&](const api::Autoscaler& one) {
    return one.workload == key && (!one.spec || one.spec->changes_pods());
  };
  for (const auto& one : options_.allow_cross_namespace ? cluster_.autoscalers->all(sizes_it)
                                                        : cluster_.autoscalers->in(ns)) {
    if (!sizes_it(*one)) continue;
    model::StoredState stored = one->status.unpack().stored;
    if (stored.workload == key && !stored.new_pods.empty())
      return Sizes{std::move(stored), one->spec ? one->spec->settings : nullptr};
  }
  return std::nullopt;
}

std::optional<model::NodeRoom> AdmissionHandler::node_of(const model::Pod& pod, bool surges) const {
  // A daemon takes the place of the one before it, unless it must start beside that.
  return cluster_.host(pod.node, pod.daemon && !surges ? pod.owner_uid : "");
}

}  // namespace na::controllers
