#include "api/core/placement.h"

#include <algorithm>

#include "api/core/scheduling.h"
#include "json/value.h"

namespace na::api {
namespace {

/// Unlike json::Value, it keeps keys sorted.
using Canonical = nlohmann::json;

constexpr const char* kNodePoolLabel = "kai.scheduler/node-pool";
constexpr const char* kRequired = "requiredDuringSchedulingIgnoredDuringExecution";

/// Not a field of a pod's spec: the topology keys by which such pods must be kept from each other.
constexpr const char* kApartBy = "apartBy";

/// A term without namespaces means the pod's own. The API server has merged the label keys into the
/// selector already, and would refuse to do so twice.
void pin_term(Canonical& term, std::string_view ns) {
  if (!term.is_object()) return;
  if (term.value("namespaces", Canonical::array()).empty() && !term.contains("namespaceSelector")) {
    term["namespaces"] = Canonical::array({ns});
  }
  term.erase("matchLabelKeys");
  term.erase("mismatchLabelKeys");
}

/// A preference about other pods is dropped. It binds no scheduler, and would give each workload a
/// pool, and so a GPU, of its own.
void pin_affinity(Canonical& affinity, std::string_view ns) {
  for (const char* kind : {"podAffinity", "podAntiAffinity"}) {
    if (!affinity.contains(kind)) continue;
    Canonical terms = affinity[kind].is_object() ? affinity[kind][kRequired] : Canonical();
    affinity.erase(kind);
    for (Canonical& term : terms) pin_term(term, ns);
    if (!terms.empty()) affinity[kind][kRequired] = std::move(terms);
  }
}

bool repels_itself(json::View term, json::View metadata) {
  const std::vector<json::View> namespaces = term["namespaces"].items();
  const bool own =
      term["namespaceSelector"] ? term["namespaceSelector"].members().empty() : namespaces.empty();
  return (own ||
          std::ranges::contains(namespaces, metadata["namespace"].text(), &json::View::text)) &&
         selects(term["labelSelector"], metadata["labels"]);
}

/// Terms are alternatives, so meeting both lists means meeting some pair of them.
std::string with_terms(std::string_view text, const Canonical& more) {
  Canonical placement = Canonical::parse(text);
  Canonical& terms = placement["affinity"]["nodeAffinity"][kRequired]["nodeSelectorTerms"];
  Canonical pairs = Canonical::array();
  for (const Canonical& own : terms.empty() ? Canonical::array({Canonical::object()}) : terms) {
    for (const Canonical& other : more) {
      Canonical& both = pairs.emplace_back(own);
      for (auto part = other.begin(); part != other.end(); ++part) {
        for (const Canonical& requirement : *part) both[part.key()].push_back(requirement);
      }
    }
  }
  terms = std::move(pairs);
  return placement.dump();
}

Canonical pause_pod(std::string_view name, std::string_view image, Duration lifetime) {
  Canonical pod = Canonical::parse(R"({
    "metadata": {"annotations": {"cluster-autoscaler.kubernetes.io/safe-to-evict": "true"}},
    "spec": {
      "terminationGracePeriodSeconds": 0, "restartPolicy": "Never",
      "automountServiceAccountToken": false, "enableServiceLinks": false,
      "securityContext": {"runAsNonRoot": true, "runAsUser": 65535, "seccompProfile": {"type": "RuntimeDefault"}},
      "containers": [{"name": "pause", "securityContext": {
        "allowPrivilegeEscalation": false, "readOnlyRootFilesystem": true, "capabilities": {"drop": ["ALL"]}}}]}})");
  pod["metadata"]["name"] = name;
  Canonical& spec = pod["spec"];
  // It runs from binding, and ends the pod even if the operator is dead by then.
  spec["activeDeadlineSeconds"] = std::max<std::int64_t>(lifetime / 1s, 1);
  spec["priorityClassName"] = kPlaceholderClass;
  spec["containers"][0]["image"] = image;
  return pod;
}

/// Gives a placeholder the requests and the placement of what it stands for. From its namespace it
/// can repel and count only those with the same value of `label`.
void stand_in(Canonical& pod, std::string_view stands_for, std::string_view placement,
              model::PerResource<model::Amount> requests, std::string_view label) {
  pod["metadata"]["annotations"]["autoscaling.plural.sh/stands-for"] = stands_for;
  Canonical others;
  others["matchLabels"][label] = pod["metadata"]["labels"][label];
  Canonical& spec = pod["spec"];
  spec.update(Canonical::parse(placement));
  for (const model::Resource resource : model::kResources) {
    if (requests[resource] > 0)
      spec["containers"][0]["resources"]["requests"][name_of(resource)] =
          format(resource, requests[resource]);
  }
  for (const Canonical& key : spec.value(kApartBy, Canonical::array())) {
    Canonical& term = spec["affinity"]["podAntiAffinity"][kRequired].emplace_back();
    term["topologyKey"] = key;
    term["labelSelector"] = others;
  }
  spec.erase(kApartBy);
  if (!spec.contains("topologySpreadConstraints")) return;
  for (Canonical& constraint : spec["topologySpreadConstraints"]) {
    constraint.erase("namespace");
    constraint.erase("matchLabelKeys");
    constraint["labelSelector"] = others;
  }
}

}  // namespace

std::string placement_of(json::View pod) {
  const json::View spec = pod["spec"];
  const std::string_view ns = pod["metadata"]["namespace"].text();
  Canonical placement = Canonical::object();
  for (const char* field : {"nodeSelector", "affinity"}) {
    if (!spec[field].members().empty()) placement[field] = Canonical::parse(spec[field].dump());
  }
  // Such a pod belongs to the KAI shard that has only the nodes with the same label.
  if (const json::View shard = pod["metadata"]["labels"][kNodePoolLabel]; !shard.text().empty())
    placement["nodeSelector"][kNodePoolLabel] = shard.text();
  if (placement.contains("affinity")) pin_affinity(placement["affinity"], ns);
  if (placement.value("affinity", Canonical()).empty()) placement.erase("affinity");
  for (const json::View term : spec["affinity"]["podAntiAffinity"][kRequired].items()) {
    if (repels_itself(term, pod["metadata"]))
      placement[kApartBy].push_back(term["topologyKey"].text());
  }
  for (const json::View toleration : spec["tolerations"].items())
    placement["tolerations"].push_back(Canonical::parse(toleration.dump()));
  if (placement.contains("tolerations"))
    std::ranges::sort(placement["tolerations"].get_ref<Canonical::array_t&>());
  for (const json::View constraint : spec["topologySpreadConstraints"].items()) {
    if (constraint["whenUnsatisfiable"].text() != "DoNotSchedule") continue;
    // It counts the pods of this namespace alone.
    placement["topologySpreadConstraints"].emplace_back(
        Canonical::parse(constraint.dump()))["namespace"] = ns;
  }
  return placement.dump();
}

bool keeps_apart(json::View placement) { return static_cast<bool>(placement[kApartBy]); }

std::string narrowed(std::string_view placement, json::View selector) {
  if (selector["nodeSelectorTerms"].items().empty()) return std::string(placement);
  return with_terms(placement, Canonical::parse(selector["nodeSelectorTerms"].dump()));
}

std::string avoiding(std::string_view placement, std::string_view key,
                     const std::vector<std::string>& values) {
  if (values.empty()) return std::string(placement);
  Canonical term;
  term["matchExpressions"].push_back({{"key", key}, {"operator", "NotIn"}, {"values", values}});
  return with_terms(placement, Canonical::array({term}));
}

std::string placeholder_pod(const Placeholder& placeholder) {
  Canonical pod = pause_pod(placeholder.name, placeholder.image, placeholder.lifetime);
  pod["metadata"]["labels"] = {{kShapeLabel, placeholder.shape}, {kPoolLabel, placeholder.pool}};
  stand_in(pod, placeholder.stands_for, placeholder.placement, placeholder.requests, kPoolLabel);
  Canonical& resources = pod["spec"]["containers"][0]["resources"];
  resources["requests"][kGpuResource] = resources["limits"][kGpuResource] =
      std::to_string(placeholder.gpus);
  return pod.dump();
}

std::string placeholder_pod(const RoomForMove& room) {
  Canonical pod = pause_pod(room.name, room.image, room.lifetime);
  pod["metadata"]["labels"][kMoveLabel] = room.name;
  stand_in(pod, room.stands_for, room.placement, room.requests, kMoveLabel);
  return pod.dump();
}

std::string buffer_template(const RoomForMove& room) {
  Canonical pod = Canonical::parse(placeholder_pod(room));
  // Nothing runs, and an autoscaler may take a buffer of low priority for one that can do without.
  for (const char* field : {"priorityClassName", "activeDeadlineSeconds", "restartPolicy"})
    pod["spec"].erase(field);
  Canonical object{{"metadata", pod["metadata"]}};
  pod["metadata"].erase("name");
  object["template"] = std::move(pod);
  return object.dump();
}

std::string capacity_buffer(const RoomForMove& room) {
  Canonical buffer{{"apiVersion", "autoscaling.x-k8s.io/v1beta1"}, {"kind", "CapacityBuffer"}};
  buffer["metadata"]["name"] = buffer["metadata"]["labels"][kMoveLabel] = room.name;
  buffer["spec"]["podTemplateRef"]["name"] = room.name;
  buffer["spec"]["replicas"] = 1;
  return buffer.dump();
}

std::string guard_pod(const Guard& guard) {
  Canonical pod = pause_pod(guard.name, guard.image, guard.lifetime);
  pod["metadata"]["labels"] = {{kGuardLabel, guard.shape}, {kPoolLabel, guard.pool}};
  Canonical& spec = pod["spec"];
  spec["nodeName"] = guard.node;
  spec["tolerations"][0]["operator"] = "Exists";
  // Schedulers and autoscalers honour the anti-affinity of a pod that is already on the node.
  Canonical& term = spec["affinity"]["podAntiAffinity"][kRequired][0];
  term["topologyKey"] = "kubernetes.io/hostname";
  term["labelSelector"]["matchExpressions"][0] = {{"key", kShapeLabel}, {"operator", "Exists"}};
  return pod.dump();
}

std::string placeholder_class() {
  // Cluster Autoscaler ignores pods below -10.
  return json::dump(
      {{"metadata", {{"name", kPlaceholderClass}}}, {"value", -1}, {"preemptionPolicy", "Never"}});
}

}  // namespace na::api
