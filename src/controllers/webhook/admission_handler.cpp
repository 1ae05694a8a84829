#include "controllers/webhook/admission_handler.h"

#include "api/core/admission.h"
#include "api/core/objects.h"
#include "cluster/owners.h"
#include "controllers/webhook/registration.h"
#include "model/pod_level.h"
#include "new_pods/admission.h"
#include "sizing/growth_limits.h"
#include "sizing/scope.h"

namespace na::controllers {

namespace {

bool lacks_pods(const std::optional<model::Workload>& workload, const std::string& uid) {
  if (!workload || workload->uid != uid) return false;
  const model::Update& update = workload->update;
  const bool replacing =
      update.kind != model::Update::Kind::kNone && update.updated < update.wanted;
  return update.existing < update.wanted || replacing;
}

}  // namespace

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
  const model::LabelSet labels = api::decode_labels(object["metadata"]);
  if (cluster_.pause_of(ns, names_of(owners), labels)) return "";
  const std::optional<Sizes> sizes = sizes_for(ns, owners, labels);
  if (!sizes) return "";

  // The target if it has a template, and otherwise what makes the pod.
  auto maker = std::ranges::find(owners, sizes->stored.workload, [&](const cluster::Owner& one) {
    return workload_key(ns, one.name);
  });
  const bool has_template = maker != owners.end() && maker->name.kind.traits().has_template;
  if (!has_template) maker = owners.begin();
  const model::Workload* workload =
      maker != owners.end() && maker->workload && !maker->workload->containers.empty()
          ? &*maker->workload
          : nullptr;

  model::Pod pod = api::decode_pod(object);
  const std::optional<model::NodeRoom> host =
      node_of(pod, workload != nullptr && workload->update.surge > 0);
  std::vector<model::Quota> quotas = cluster_.quotas(ns, pod.priority_class);
  for (model::Quota& quota : quotas)
    quota = sizing::once_settled(quota, cluster_.pods->namespace_usage(ns));
  const std::int64_t missing =
      workload != nullptr ? workload->update.wanted - workload->update.existing : 1;
  const std::vector<model::LimitRange> ranges = cluster_.limit_ranges(ns);
  const new_pods::AdmissionInput admission{
      sizes->stored,
      has_template ? size_group_of(pod, maker->name.kind, host ? &host->node : nullptr) : "",
      api::already_sized(object),
      ranges,
      sizing::growth_limits_at_admission(
          pod, quotas, missing,
          host.transform([](const model::NodeRoom& known) { return known.free; })),
      sizes->settings.get(),
      std::string(sizing::first_container(
          {}, workload != nullptr ? workload->containers : pod.containers))};
  std::vector<model::Container> sized = size_new_pod(pod, admission);
  std::string patch = api::new_pod_patch(object, sized);
  set_containers(pod, std::move(sized));
  return patch.empty() || dry_run || sized_pods_appear(ns, owners, pod) ? patch : "";
}

/// An attempt counts only if its owner lacks pods, and nothing that we know of would refuse it.
bool AdmissionHandler::sized_pods_appear(const std::string& ns,
                                         std::span<const cluster::Owner> owners,
                                         const model::Pod& sized) const {
  if (cluster_.pods->stale()) return true;
  // What others lack cannot be read, so each of their attempts counts.
  if (!owners.empty() && owners.front().name.kind.traits().has_template &&
      !lacks_pods(owners.front().workload, sized.owner_uid))
    return true;
  for (const model::Quota& quota : cluster_.quotas(ns, sized.priority_class)) {
    for (const model::Resource resource : model::kResources) {
      const model::Size total = pod_total(sized, resource);
      const model::Size free = quota.free[resource];
      if (total.request > free.request || total.limit > free.limit) return true;
    }
  }
  const std::string& creator = owners.empty() ? ns : sized.owner_uid;
  return attempts_.may_size(creator, cluster_.pods->last_new_pod_at(creator), uptime());
}

std::optional<AdmissionHandler::Sizes> AdmissionHandler::sizes_for(
    const std::string& ns, std::span<const cluster::Owner> owners,
    const model::LabelSet& labels) const {
  std::vector<std::string> keys;
  keys.reserve(owners.size());
  for (const cluster::Owner& owner : owners) keys.push_back(workload_key(ns, owner.name));
  // A slip in the spec must not send new pods back to the template, but dryRun takes effect at
  // once.
  const auto sizes_it = [&](const api::Autoscaler& one) {
    return (std::ranges::contains(keys, one.workload) || one.selects(ns, labels)) &&
           (!one.spec || one.spec->changes_pods());
  };
  auto candidates = options_.allow_cross_namespace ? cluster_.autoscalers->all(sizes_it)
                                                   : cluster_.autoscalers->in(ns);
  std::erase_if(candidates, [&](const auto& one) { return !sizes_it(*one); });
  // Two may have sizes until the leader has seen a pod that they share.
  std::ranges::stable_sort(candidates, {}, [](const auto& one) { return one->precedence(); });
  for (const auto& one : candidates) {
    model::StoredState stored = one->status.unpack().stored;
    if (stored.workload == one->workload && (!stored.new_pods.empty() || stored.boosts()))
      return Sizes{std::move(stored), one->spec ? one->spec->settings : nullptr};
  }
  return std::nullopt;
}

std::optional<model::NodeRoom> AdmissionHandler::node_of(const model::Pod& pod, bool surges) const {
  // A daemon takes the place of the one before it, unless it must start beside that.
  return cluster_.host(pod.node, pod.daemon && !surges ? pod.owner_uid : "");
}

}  // namespace na::controllers
