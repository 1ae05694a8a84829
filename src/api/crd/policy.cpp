#include "api/crd/policy.h"

#include <algorithm>

#include "api/codec/codec.h"
#include "base/text.h"
#include "json/value.h"

namespace na::api {
namespace {

using json::Value;

constexpr auto kKinds = [] {
  std::array<std::string_view,
             std::ranges::count(model::kKnownKinds, true, &model::KindTraits::top_level)>
      names;
  for (size_t next = 0; const model::KindTraits* kind : model::kKnownKinds) {
    if (kind->top_level) names.at(next++) = kind->name;
  }
  return names;
}();

const char* source_of(const Value& spec) {
  return spec["metrics"]["type"] == "Prometheus" ? "prometheus" : "metricsServer";
}

Value spec_for(const Policy& policy, const model::WorkloadName& workload) {
  Value spec = Value::parse(policy.autoscaler_spec);
  spec["metrics"][source_of(spec)]["targetRef"] = {{"kind", workload.kind.name()},
                                                   {"name", workload.name}};
  return spec;
}

Value owners_for(const Policy& policy) {
  return Value::array({{{"apiVersion", kApiVersion},
                        {"kind", kPolicyKind},
                        {"name", policy.name},
                        {"uid", policy.uid},
                        {"controller", true}}});
}

Result<> check_selector(const std::optional<LabelSelector>& selector, std::string_view field) {
  for (const Requirement& one : selector.value_or(LabelSelector()).requirements) {
    const bool lists = one.test == Requirement::Test::kIn || one.test == Requirement::Test::kNotIn;
    if (lists != one.values.empty()) continue;
    return fail("spec.{}.matchExpressions: the operator for {} takes {} values", field,
                excerpt(one.key), lists ? "some" : "no");
  }
  return {};
}

Result<> fill_in(Policy& policy, json::View written) {
  policy.spec = NA_TRY(decode<PolicySpec>(written, "spec"));
  NA_TRY(check_selector(policy.spec.namespaces, "namespaceSelector"));
  NA_TRY(check_selector(policy.spec.workloads, "workloadSelector"));

  Value spec = written["template"] ? Value::parse(written["template"].dump()) : Value::object();
  if (!spec.contains("metrics")) spec["metrics"]["type"] = "MetricsServer";
  if (spec.contains("resize")) spec["resize"].emplace("containerName", "*");
  policy.autoscaler_spec = json::dump(spec);

  const auto example =
      NA_TRY(json::Document::parse(autoscaler_for(policy, {.name = "any"}, "any")));
  policy.fingerprint = fingerprint_of(example["spec"]);
  const Result<ValidSpec> valid = decode_autoscaler(example.root()).spec;
  if (!valid) return fail("spec.template{}", valid.error().message.substr(4));
  policy.resizes = valid->changes_pods();
  return {};
}

}  // namespace

// Fields::object finds these by argument-dependent lookup, which does not see into an unnamed
// namespace. NOLINTBEGIN(misc-use-anonymous-namespace)
static void describe(Fields& f, Requirement& requirement) {
  static constexpr std::array<std::string_view, 4> kTests{"In", "NotIn", "Exists", "DoesNotExist"};
  f.value({.name = "key", .doc = "A label's name.", .required = true}, &requirement.key);
  f.choice({.name = "operator", .doc = "The test.", .required = true, .choices = kTests},
           requirement.test);
  f.value({"values", "For In and NotIn."}, &requirement.values);
}

static void describe(Fields& f, LabelSelector& selector) {
  f.value({"matchLabels", "Labels that it must have."}, &selector.labels);
  f.list({"matchExpressions", "Tests that it must pass."}, selector.requirements);
}
// NOLINTEND(misc-use-anonymous-namespace)

void describe(Fields& fields, PolicySpec& spec) {
  fields.object({"namespaceSelector",
                 "Default: all. The system namespaces and the operator's own are never covered."},
                spec.namespaces);
  fields.object({"workloadSelector", "By the workload's own labels. Default: all."},
                spec.workloads);
  fields.value({.name = "kinds", .doc = "Default: all three.", .choices = kKinds}, &spec.kinds);
  fields.object({"template", "The spec of each NeuralAutoscaler, less its target."},
                spec.autoscaler);
}

void describe(Fields& fields, PolicyStatus& status) {
  fields.value({"observedGeneration", "The generation of the spec that this is about."},
               &status.observed_generation);
  fields.value({"mode", "Recommend or Resize."}, &status.mode);
  fields.value({"matched", "The workloads that its selectors match."}, &status.matched);
  fields.value({"managed", "Those that have a NeuralAutoscaler from it."}, &status.managed);
  fields.value({"ready", "Those whose NeuralAutoscaler is Ready."}, &status.ready);
  fields.value({"yielded", "Those left to one written by hand, or to an earlier policy."},
               &status.yielded);
  fields.value(
      {"optedOut", "Those annotated autoscaling.plural.sh/opt-out, or in a namespace that is."},
      &status.opted_out);
  fields.object({"totals", "Sums over the pods of its NeuralAutoscalers."}, status.totals);
  fields.list({"conditions", "Ready."}, status.conditions);
}

bool LabelSelector::matches(const model::LabelSet& present) const {
  const auto has = [&](const auto& label) { return present.find(label.first) == label.second; };
  const auto passes = [&](const Requirement& one) {
    using enum Requirement::Test;
    const auto value = present.find(one.key);
    const bool found = value && (one.values.empty() || std::ranges::contains(one.values, *value));
    return found == (one.test == kIn || one.test == kExists);
  };
  return std::ranges::all_of(labels, has) && std::ranges::all_of(requirements, passes);
}

bool Policy::selects(const model::WorkloadKind& kind, const model::PolicyMetadata& workload,
                     const model::PolicyMetadata& ns) const {
  return (spec.kinds.empty() || std::ranges::contains(spec.kinds, kind.name())) &&
         (!spec.namespaces || spec.namespaces->matches(ns.labels)) &&
         (!spec.workloads || spec.workloads->matches(workload.labels));
}

Policy decode_policy(json::View object) {
  const json::View metadata = object["metadata"];
  Policy policy{
      .name = metadata["name"].string(),
      .uid = metadata["uid"].string(),
      .created = metadata["creationTimestamp"].string(),
      .generation = metadata["generation"].integer().value_or(0),
      .deleting = static_cast<bool>(metadata["deletionTimestamp"]),
      .status = decode<PolicyStatus>(object["status"], "status").value_or(PolicyStatus())};
  policy.valid = fill_in(policy, object["spec"]);
  return policy;
}

size_t fingerprint_of(json::View spec) {
  const std::hash<std::string> hash;
  if (!spec.is_object()) return hash(spec.dump());
  size_t sum = 1;
  for (const auto& [key, value] : spec.members()) {
    if (key != "targetRef") sum += hash(fmt::format("{}={}", key, fingerprint_of(value)));
  }
  return sum;
}

std::string autoscaler_for(const Policy& policy, const model::WorkloadName& workload,
                           const std::string& name) {
  return json::dump({{"apiVersion", kApiVersion},
                     {"kind", kAutoscalerKind},
                     {"metadata", {{"name", name}, {"ownerReferences", owners_for(policy)}}},
                     {"spec", spec_for(policy, workload)}});
}

std::string adoption_patch(const Policy& policy, const model::WorkloadName& workload,
                           const Autoscaler& existing) {
  const auto operation = [](const char* name, const char* path, const Value& value) {
    return Value{{"op", name}, {"path", path}, {"value", value}};
  };
  return json::dump(
      Value::array({operation("replace", "/metadata/resourceVersion", existing.version),
                    operation("add", "/metadata/ownerReferences", owners_for(policy)),
                    operation("add", "/spec", spec_for(policy, workload))}));
}

std::string autoscaler_name(const model::WorkloadName& workload, bool distinct) {
  constexpr size_t kLongest = 220;
  const std::string kind = lower_case(workload.kind.name());
  if (!distinct && workload.name.size() <= kLongest) return workload.name + '-' + kind;
  const std::string start = workload.name.substr(0, kLongest);
  return fmt::format("{}-{}-{:08x}", start.substr(0, start.find_last_not_of(".-") + 1), kind,
                     static_cast<std::uint32_t>(std::hash<std::string>()(workload.name)));
}

bool is_generated_name(std::string_view name) {
  const std::vector<std::string_view> parts = split(name, '-');
  const bool hashed = parts.back().size() == 8 &&
                      parts.back().find_first_not_of("0123456789abcdef") == std::string_view::npos;
  if (parts.size() < (hashed ? 3 : 2)) return false;
  return std::ranges::contains(kKinds, parts[parts.size() - (hashed ? 2 : 1)], lower_case);
}

}  // namespace na::api
