#include "admin/pauses.h"

#include "api/codec/codec.h"
#include "api/core/field_manager.h"
#include "base/text.h"
#include "cluster/cluster.h"

namespace na::admin {
namespace {

using cluster::kPauses;

std::string name_for(const api::PauseSpec& scope) {
  if (scope.ns.empty()) return "cluster";
  std::string name = "namespace." + scope.ns;
  // A selector has characters that no name may.
  if (scope.workload.contains('='))
    return fmt::format("{}.selector.{:016x}", name, stable_hash(scope.workload));
  if (!scope.workload.empty()) name += '.' + lower_case(scope.workload);
  std::ranges::replace(name, '/', '.');
  return name;
}

Error with_advice(Error error) {
  if (error.status == kube::kNotFound) {
    error.message =
        "the cluster has no NeuralAutoscalerPause CRD; install it with `kubectl apply "
        "--server-side -f charts/neural-autoscaler/crds`";
  } else if (error.status == kube::kForbidden) {
    error.message +=
        "; ask for the ClusterRole neural-autoscaler-pause, or for the chart's namespaceAdmins and "
        "give -n";
  }
  return error;
}

std::string path_of(const std::string& ns, const std::string& name) {
  return (ns.empty() ? kPauses : cluster::kNamespacePauses).named(ns, name);
}

/// In `ns`, or for the cluster if that is empty. Returns its path.
Result<std::string> apply_pause(kube::Client& client, const std::string& ns,
                                const api::PauseSpec& scope) {
  // A short or partial pause must not replace a lasting one.
  const std::string name =
      (scope.cuts_only ? "cuts." : "") + std::string(scope.until ? "timed." : "") + name_for(scope);
  std::string path = path_of(ns, name);
  NA_TRY(client.send(
      {"PATCH",
       path,
       {{"fieldManager", api::kFieldManager}, {"force", "true"}},
       fmt::format(R"({{"apiVersion":"{}","kind":"{}","metadata":{{"name":{}}},"spec":{}}})",
                   api::kApiVersion, ns.empty() ? api::kPauseKind : api::kNamespacePauseKind,
                   string_literal(name),
                   ns.empty() ? api::encode(scope) : api::encode(api::NamespacePauseSpec{scope})),
       kube::kApplyPatch}));
  return path;
}

/// Expired ones too. Whoever has rights in only one namespace sees only its own.
Result<std::vector<api::Pause>> visible_pauses(kube::Client& client, const std::string& ns) {
  std::vector<api::Pause> pauses;
  const auto add = [&](json::View object) { pauses.push_back(api::decode_pause(object)); };
  const Result<> of_cluster = kube::list_each(client, {.path = kPauses.all()}, add);
  const Result<> of_namespaces =
      kube::list_each(client, {.path = cluster::kNamespacePauses.in(ns)}, add);
  if (!of_cluster && (of_cluster.error().status != kube::kForbidden || !of_namespaces))
    return std::unexpected(with_advice(of_cluster.error()));
  // Its CRD and the right to read it are newer, and an upgrade may have left them out.
  if (!of_namespaces && of_namespaces.error().status != kube::kNotFound &&
      of_namespaces.error().status != kube::kForbidden)
    return std::unexpected(of_namespaces.error());
  return pauses;
}

}  // namespace

Result<bool> pause(kube::Client& client, const api::PauseSpec& scope, Duration timeout) {
  Result<std::string> path = apply_pause(client, "", scope);
  if (!path && path.error().status == kube::kForbidden && !scope.ns.empty()) {
    if (auto own = apply_pause(client, scope.ns, scope)) path = std::move(own);
  }
  if (!path) return std::unexpected(with_advice(path.error()));
  for (const Duration until = uptime() + timeout; uptime() < until; sleep_for(200ms, {})) {
    if (api::decode_pause(NA_TRY(client.get(*path)).root()).acknowledged) return true;
  }
  return false;
}

Result<std::vector<api::Pause>> list_pauses(kube::Client& client, const std::string& ns) {
  std::vector<api::Pause> pauses = NA_TRY(visible_pauses(client, ns));
  std::erase_if(pauses, [](const api::Pause& one) { return one.spec.has_expired(wall_clock()); });
  return pauses;
}

Result<std::vector<api::Pause>> resume(kube::Client& client, const api::PauseSpec& scope) {
  std::vector<api::Pause> pauses = NA_TRY(visible_pauses(client, scope.ns));
  std::erase_if(pauses, [&](const api::Pause& one) {
    const auto workload = model::parse_workload_name(one.spec.workload);
    return !scope.covers(
        one.spec.ns, workload ? std::span(&*workload, 1) : std::span<const model::WorkloadName>());
  });
  for (const api::Pause& one : pauses) {
    NA_TRY(client.send({.method = "DELETE", .path = path_of(one.ns, one.name)})
               .transform_error(with_advice));
  }
  return pauses;
}

}  // namespace na::admin
