#include "controllers/moves/destination.h"

#include <algorithm>

#include "api/core/placement.h"
#include "base/text.h"

namespace na::controllers {
namespace {

/// By a label that differs for each node. CSI drivers for local disks each have their own.
bool ties_to_one_node(json::View selector, std::string_view node) {
  return std::ranges::any_of(selector["nodeSelectorTerms"].items(), [&](json::View term) {
    return term["matchFields"] ||
           std::ranges::any_of(term["matchExpressions"].items(), [&](json::View one) {
             const std::vector<json::View> values = one["values"].items();
             return one["operator"].text() == "In" && values.size() == 1 &&
                    (one["key"].text() == "kubernetes.io/hostname" ||
                     values.front().text() == node);
           });
  });
}

Result<> check_needs(json::View spec) {
  if (spec["resourceClaims"]) return fail("it claims a device, for which no room can be held");
  for (const json::View container : spec["containers"].items()) {
    for (const auto& [name, amount] : container["resources"]["requests"].members()) {
      if (name != "cpu" && name != "memory" && name != "ephemeral-storage")
        return fail("it requests {}, for which no room can be held", printable(name));
    }
  }
  return {};
}

}  // namespace

Result<std::string> destination_of(kube::Client& client, const std::string& ns,
                                   const model::Pod& pod, const std::stop_token& stop) {
  const json::Document object = NA_TRY(client.get(kube::kPods.named(ns, pod.name), stop));
  const json::View spec = object["spec"];
  NA_TRY(check_needs(spec));
  // A binding leaves no manager on the field, so one that has a manager came from the template.
  const bool names_its_node =
      std::ranges::any_of(object["metadata"]["managedFields"].items(), [](json::View entry) {
        return static_cast<bool>(entry["fieldsV1"]["f:spec"]["f:nodeName"]);
      });
  if (names_its_node || spec["nodeSelector"]["kubernetes.io/hostname"] ||
      ties_to_one_node(
          spec["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"],
          pod.node))
    return fail("its template ties it to node {}", pod.node);

  std::string placement = api::placement_of(object.root());
  for (const json::View volume : spec["volumes"].items()) {
    const json::View name = volume["persistentVolumeClaim"]["claimName"];
    if (!name) continue;
    const json::Document claim = NA_TRY(
        client.get(kube::Kind{"/api/v1", "persistentvolumeclaims"}.named(ns, name.text()), stop));
    const json::Document bound = NA_TRY(client.get(
        kube::Kind{"/api/v1", "persistentvolumes"}.named("", claim["spec"]["volumeName"].text()),
        stop));
    const json::View nodes = bound["spec"]["nodeAffinity"]["required"];
    if (bound["spec"]["local"] || bound["spec"]["hostPath"] || ties_to_one_node(nodes, pod.node))
      return fail("its volume {} is on node {}", printable(name.text()), pod.node);
    placement = api::narrowed(placement, nodes);
  }
  return placement;
}

}  // namespace na::controllers
