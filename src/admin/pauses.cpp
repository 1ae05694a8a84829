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
    error.message += "; ask for the ClusterRole neural-autoscaler-pause";
  }
  return error;
}

}  // namespace

Result<bool> pause(kube::Client& client, const api::PauseSpec& scope, Duration timeout) {
  const std::string name = name_for(scope);
  const std::string path = kPauses.named("", name);
  const kube::Call apply{
      "PATCH",
      path,
      {{"fieldManager", api::kFieldManager}, {"force", "true"}},
      fmt::format(R"({{"apiVersion":"{}","kind":"{}","metadata":{{"name":{}}},"spec":{}}})",
                  api::kApiVersion, api::kPauseKind, string_literal(name), api::encode(scope)),
      kube::kApplyPatch};
  NA_TRY(client.send(apply).transform_error(with_advice));
  for (const Duration until = uptime() + timeout; uptime() < until; sleep_for(200ms, {})) {
    if (api::decode_pause(NA_TRY(client.get(path)).root()).acknowledged) return true;
  }
  return false;
}

Result<std::vector<api::Pause>> list_pauses(kube::Client& client) {
  std::vector<api::Pause> pauses;
  NA_TRY(kube::list_each(client, {.path = kPauses.all()}, [&](json::View object) {
           pauses.push_back(api::decode_pause(object));
         }).transform_error(with_advice));
  return pauses;
}

Result<std::vector<api::Pause>> resume(kube::Client& client, const api::PauseSpec& scope) {
  std::vector<api::Pause> pauses = NA_TRY(list_pauses(client));
  std::erase_if(pauses, [&](const api::Pause& one) {
    const auto workload = model::parse_workload_name(one.spec.workload);
    return !scope.covers(
        one.spec.ns, workload ? std::span(&*workload, 1) : std::span<const model::WorkloadName>());
  });
  for (const api::Pause& one : pauses) {
    NA_TRY(client.send({.method = "DELETE", .path = kPauses.named("", one.name)})
               .transform_error(with_advice));
  }
  return pauses;
}

}  // namespace na::admin
