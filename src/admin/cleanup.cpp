#include "admin/cleanup.h"

#include "api/core/objects.h"
#include "api/core/patches.h"
#include "api/core/scheduling.h"
#include "controllers/moves/held_room.h"
#include "controllers/webhook/registration.h"
#include "kube/informer.h"

namespace na::admin {

Result<Cleaned> clean_up(kube::Client& client, const std::string& own_namespace,
                         const std::string& placeholder_namespace) {
  Cleaned cleaned;
  Result<> outcome;
  const auto succeeds = [&](const auto& result) {
    if (!result && result.error().status != kube::kNotFound && outcome)
      outcome = std::unexpected(result.error());
    return result.has_value();
  };
  const auto for_each_pod =
      [&](const std::string& ns, std::string_view label,
          const std::function<void(const model::Pod&, const std::string&)>& act) {
        succeeds(kube::list_each(
            client,
            {.path = kube::kPods.in(ns), .parameters = {{"labelSelector", std::string(label)}}},
            [&](json::View object) {
              const model::Pod pod = api::decode_pod(object);
              if (pod.scheduling) act(pod, kube::kPods.named(pod.scheduling->ns, pod.name));
            }));
      };

  // First, so that no pod is gated behind our back.
  succeeds(client.send({.method = "DELETE", .path = std::string(controllers::kRegistrationPath)}));
  for_each_pod("", api::kPodGroupKey, [&](const model::Pod& pod, const std::string& path) {
    if (pod.scheduling->has_our_gate &&
        succeeds(
            client.send({"PATCH", path, {}, api::ungate_patch(pod.uid), kube::kStrategicPatch})))
      ++cleaned.gates;
  });
  for_each_pod(placeholder_namespace, api::kPoolLabel,
               [&](const model::Pod& /*pod*/, const std::string& path) {
                 if (succeeds(client.send({"DELETE", path, {{"gracePeriodSeconds", "0"}}})))
                   ++cleaned.placeholders;
               });
  // Room that was held for moves. A buffer has no deadline, so it would keep its node for good.
  for (const kube::Kind& kind :
       {kube::kPods, controllers::kCapacityBuffers, controllers::kPodTemplates}) {
    const auto deleted = client.send(
        {"DELETE", kind.in(own_namespace), {{"labelSelector", std::string(api::kMoveLabel)}}});
    if (succeeds(deleted) && kind.plural != controllers::kPodTemplates.plural)
      cleaned.placeholders += (*deleted)["items"].items().size();
  }
  NA_TRY(outcome);
  return cleaned;
}

}  // namespace na::admin
