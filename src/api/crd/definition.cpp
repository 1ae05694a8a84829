#include "api/crd/definition.h"

#include <map>

#include <fmt/ranges.h>

#include "api/codec/codec.h"
#include "api/crd/autoscaler.h"
#include "api/crd/gated_group.h"
#include "api/crd/pause.h"
#include "api/crd/policy.h"
#include "base/text.h"
#include "json/value.h"
#include "json/yaml.h"

namespace na::api {
namespace {

constexpr std::string_view kNotice = "Generated from src/api by `make generate`.";

struct Head {
  std::string_view kind;
  std::string_view plural;
  std::string_view short_name;
  std::string_view scope;
  std::string_view columns;
};

constexpr std::string_view kOutline = R"(
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: {plural}.autoscaling.plural.sh
spec:
  group: autoscaling.plural.sh
  scope: {scope}
  names:
    kind: {kind}
    listKind: {kind}List
    plural: {plural}
    singular: {singular}
    shortNames: [{short_name}]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {{status: {{}}}}
      additionalPrinterColumns:{columns}
        - {{name: Age, type: date, jsonPath: .metadata.creationTimestamp}}
)";

constexpr Head kAutoscaler{kAutoscalerKind, "neuralautoscalers", "nas", "Namespaced", R"(
        - {name: Source, type: string, jsonPath: .spec.metrics.type}
        - {name: Samples, type: integer, jsonPath: .status.lastMetricsCount}
        - {name: Recommendation, type: string, jsonPath: .status.recommendation}
        - {name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
        - {name: Reason, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].reason', priority: 1}
        - {name: Mode, type: string, jsonPath: .status.mode, priority: 1}
        - {name: Request, type: string, jsonPath: .status.request, priority: 1}
        - {name: Shortfall, type: string, jsonPath: .status.shortfall, priority: 1})"};

constexpr Head kPolicy{kPolicyKind, "neuralautoscalerpolicies", "nap", "Cluster", R"(
        - {name: Mode, type: string, jsonPath: .status.mode}
        - {name: Workloads, type: integer, jsonPath: .status.managed}
        - {name: CPU, type: string, jsonPath: .status.totals.cpuRequested}
        - {name: CPU-Advised, type: string, jsonPath: .status.totals.cpuApplicable}
        - {name: Memory, type: string, jsonPath: .status.totals.memoryRequested}
        - {name: Memory-Advised, type: string, jsonPath: .status.totals.memoryApplicable}
        - {name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
        - {name: CPU-Baseline, type: string, jsonPath: .status.totals.cpuBaseline, priority: 1}
        - {name: Memory-Baseline, type: string, jsonPath: .status.totals.memoryBaseline, priority: 1}
        - {name: Priority, type: integer, jsonPath: .spec.priority, priority: 1}
        - {name: Shadowed, type: integer, jsonPath: .status.shadowed, priority: 1})"};

constexpr Head kPause{kPauseKind, "neuralautoscalerpauses", "napause", "Cluster", R"(
        - {name: Namespace, type: string, jsonPath: .spec.namespace}
        - {name: Workload, type: string, jsonPath: .spec.workload}
        - {name: Reason, type: string, jsonPath: .spec.reason}
        - {name: Cuts-Only, type: boolean, jsonPath: .spec.cutsOnly}
        - {name: Until, type: string, jsonPath: .spec.until}
        - {name: Expired, type: boolean, jsonPath: .status.expired})"};

constexpr Head kNamespacePause{kNamespacePauseKind, "neuralautoscalernamespacepauses", "nanspause",
                               "Namespaced", R"(
        - {name: Workload, type: string, jsonPath: .spec.workload}
        - {name: Reason, type: string, jsonPath: .spec.reason}
        - {name: Cuts-Only, type: boolean, jsonPath: .spec.cutsOnly}
        - {name: Until, type: string, jsonPath: .spec.until}
        - {name: Expired, type: boolean, jsonPath: .status.expired})"};

constexpr Head kGatedGroup{kGatedGroupKind, "gatedpodgroups", "gpg", "Namespaced", R"(
        - {name: Min, type: integer, jsonPath: .spec.minMember}
        - {name: Members, type: integer, jsonPath: .status.members}
        - {name: Ungated, type: integer, jsonPath: .status.ungated}
        - {name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status'})"};

template <class KindSpec, class KindStatus>
json::Document definition(const Head& head) {
  const std::string outline =
      fmt::format(kOutline, fmt::arg("kind", head.kind), fmt::arg("plural", head.plural),
                  fmt::arg("singular", lower_case(head.kind)), fmt::arg("scope", head.scope),
                  fmt::arg("short_name", head.short_name), fmt::arg("columns", head.columns));
  const std::string schema = schema_of_fields([](Fields& fields) {
    std::optional<KindSpec> spec;
    std::optional<KindStatus> status;
    fields.object({.name = "spec", .doc = "What is wanted.", .required = true}, spec);
    fields.object({"status", "What the operator saw and did."}, status);
  });
  auto crd = json::Value::parse(json::parse_yaml(outline).value().front().root().dump());
  crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"] = json::Value::parse(schema);
  return json::Document::parse(json::dump(crd)).value();
}

std::string type_in_words(json::View schema) {
  std::vector<std::string_view> choices;
  for (const json::View choice : schema["enum"].items()) choices.push_back(choice.text());
  if (!choices.empty()) return fmt::format("`{}`", fmt::join(choices, "`, `"));
  if (schema["items"]) return "list of " + type_in_words(schema["items"]);
  if (schema["additionalProperties"]) return "map";
  if (schema["x-kubernetes-int-or-string"]) return "quantity";
  if (schema["pattern"]) return "duration";
  if (schema["format"]) return "time";
  if (schema["maximum"]) {
    return fmt::format("{} to {}", *schema["minimum"].number(), *schema["maximum"].number());
  }
  return schema["type"].string();
}

/// A table for each object. One whose fields were already listed is referred to, not repeated.
class ReferencePage {
 public:
  void add(const std::string& path, json::View object) {
    text_ += fmt::format("\n### `{}`\n\n| Field | Type | Meaning |\n|---|---|---|\n", path);
    std::vector<std::pair<std::string, json::View>> nested;
    for (const auto& [name, schema] : object["properties"].members()) {
      std::string type = type_in_words(schema);
      if (const json::View inner = schema["items"] ? schema["items"] : schema;
          inner["properties"]) {
        const std::string inner_path = fmt::format("{}.{}", path, name);
        const auto [first, is_new] = listed_.emplace(inner["properties"].dump(), inner_path);
        if (is_new) nested.emplace_back(inner_path, inner);
        if (!is_new) type = fmt::format("as `{}`", first->second);
      }
      const bool required = object["required"].dump().contains(fmt::format("\"{}\"", name));
      text_ += fmt::format("| `{}` | {}{} | {} |\n", name, type, required ? "; required" : "",
                           schema["description"].text());
    }
    for (const auto& [inner_path, inner] : nested) add(inner_path, inner);
  }

  std::string take_text() { return std::exchange(text_, ""); }

 private:
  std::string text_;
  std::map<std::string, std::string> listed_;
};

std::string reference(json::View crd, ReferencePage& page) {
  const json::View names = crd["spec"]["names"];
  const json::View schema = crd["spec"]["versions"].items().front()["schema"]["openAPIV3Schema"];
  for (const auto& [name, section] : schema["properties"].members())
    page.add(std::string(name), section);
  return fmt::format("\n## {}\n\nIts short name is `{}`.\n{}", names["kind"].text(),
                     names["shortNames"].items().front().text(), page.take_text());
}

}  // namespace

std::vector<GeneratedFile> generated_files() {
  std::vector<GeneratedFile> files;
  ReferencePage tables;
  std::string page = fmt::format(
      "<!-- {} -->\n# API reference\n\n`apiVersion: {}`. Durations are written like `30s`, `1h30m` "
      "or `14d`.\n",
      kNotice, kApiVersion);
  for (const json::Document& crd :
       {definition<Spec, Status>(kAutoscaler), definition<PolicySpec, PolicyStatus>(kPolicy),
        definition<PauseSpec, PauseStatus>(kPause),
        definition<NamespacePauseSpec, PauseStatus>(kNamespacePause),
        definition<GatedGroupSpec, GatedGroupStatus>(kGatedGroup)}) {
    files.emplace_back(fmt::format("charts/neural-autoscaler/crds/{}_{}.yaml", kGroup,
                                   crd["spec"]["names"]["plural"].text()),
                       fmt::format("# {}\n{}", kNotice, json::to_yaml(crd.root())));
    page += reference(crd.root(), tables);
  }
  files.emplace_back("docs/api.md", page);
  return files;
}

}  // namespace na::api
