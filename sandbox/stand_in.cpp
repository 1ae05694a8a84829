#include "sandbox/stand_in.h"

#include "base/text.h"
#include "json/yaml.h"

namespace na::sandbox {
namespace {

constexpr std::string_view kDefinition = R"(
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {{name: {3}.{0}, annotations: {{api-approved.kubernetes.io: "unapproved, a stand-in"}}}}
spec:
  group: {0}
  scope: {4}
  names: {{kind: {2}, plural: {3}}}
  versions: [{{name: {1}, served: true, storage: true, schema: {{openAPIV3Schema: {{type: object, x-kubernetes-preserve-unknown-fields: true}}}}}}])";

}  // namespace

Result<std::string> apply_stand_in(ControlPlane& plane, const std::string& manifest,
                                   const std::string& ns, bool namespaced) {
  const std::vector<json::Document> objects = NA_TRY(json::parse_yaml(manifest));
  const json::View object = objects.front().root();
  const std::string version = object["apiVersion"].string();
  const std::string kind = object["kind"].string();
  const std::string plural = lower_case(kind) + 's';
  const std::vector<std::string_view> api = split(version, '/');
  NA_TRY(plane.apply(fmt::format(kDefinition, api.at(0), api.at(1), kind, plural,
                                 namespaced ? "Namespaced" : "Cluster")));
  Result<std::string> applied;
  wait_until([&] { return (applied = plane.apply(manifest, ns)).has_value(); }, 1min);
  NA_TRY(applied);
  const std::string name = object["metadata"]["name"].string();
  const std::string own_ns =
      object["metadata"]["namespace"] ? object["metadata"]["namespace"].string() : ns;
  const json::Document stored = NA_TRY(plane.client().get(
      kube::Kind{"/apis/" + version, plural}.named(namespaced ? own_ns : "", name)));
  return fmt::format("{{apiVersion: {}, kind: {}, name: {}, uid: {}, controller: true}}", version,
                     kind, name, stored["metadata"]["uid"].text());
}

}  // namespace na::sandbox
