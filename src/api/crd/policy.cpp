#include "api/crd/policy.h"

#include <algorithm>
#include <ranges>

#include <fmt/ranges.h>

#include "api/codec/codec.h"
#include "base/text.h"
#include "json/value.h"

namespace na::api {
namespace {

using json::Value;

/// A policy that lists no kinds must not widen as releases learn more of them.
constexpr std::array kDefaultKinds{model::kDeployment.name, model::kStatefulSet.name,
                                   model::kDaemonSet.name};

const char* source_of(const Value& spec) {
  return spec["metrics"]["type"] == "Prometheus" ? "prometheus" : "metricsServer";
}

Value spec_for(const Policy& policy, const model::WorkloadName& workload) {
  Value spec = Value::parse(policy.autoscaler_spec);
  Selection selection;
  selection.set_workload(workload);
  spec["metrics"][source_of(spec)].update(Value::parse(encode(selection)));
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

Result<> check_kinds_and_labels(const PolicySpec& spec) {
  for (const std::string& kind : spec.kinds) {
    const model::KindTraits* known = model::find_kind(kind);
    const auto custom = model::parse_workload_name(kind + "/any");
    if (kind == "*" || (known != nullptr ? known->top_level : custom && !custom->kind.is_known()))
      continue;
    return fail(
        "spec.kinds: {} is not Deployment, StatefulSet, DaemonSet, CronJob, Job, a custom kind "
        "such as Rollout.argoproj.io, or *",
        excerpt(kind));
  }
  for (const std::string& keys : spec.group_by)
    NA_TRY(within("spec.groupBy", parse_label_keys(keys)));
  return {};
}

Result<> fill_in(Policy& policy, json::View written) {
  policy.spec = NA_TRY(decode<PolicySpec>(written, "spec"));
  NA_TRY(check_selector(policy.spec.namespaces, "namespaceSelector"));
  NA_TRY(check_selector(policy.spec.workloads, "workloadSelector"));

  NA_TRY(check_kinds_and_labels(policy.spec));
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
  static constexpr auto kTests = std::to_array<EnumName<Requirement::Test>>({
      {Requirement::Test::kIn, "In"},
      {Requirement::Test::kNotIn, "NotIn"},
      {Requirement::Test::kExists, "Exists"},
      {Requirement::Test::kDoesNotExist, "DoesNotExist"},
  });
  f.value({.name = "key", .doc = "A label's name.", .required = true}, &requirement.key);
  f.choice({.name = "operator", .doc = "The test.", .required = true}, kTests, requirement.test);
  f.value({"values", "For In and NotIn."}, &requirement.values);
}

static void describe(Fields& f, LabelSelector& selector) {
  f.value({"matchLabels", "Labels that it must have."}, &selector.labels);
  f.list({"matchExpressions", "Tests that it must pass."}, selector.requirements);
}

static void describe_savings(Fields& f, auto& figures) {
  f.object({"totals", "Sums over the pods of its NeuralAutoscalers."}, figures.totals);
  f.value({"observedRiskPercent", "The mean of its containers' observedRiskPercent, for CPU."},
          &figures.observed_risk_percent);
  f.value({"daysShortPercent", "The mean of its containers' daysShortPercent, for memory."},
          &figures.days_short_percent);
}

static void describe(Fields& f, Subtotal& subtotal) {
  f.value({"name", "The namespace or team."}, &subtotal.name);
  f.value({"workloads", "How many of this policy's it has."}, &subtotal.workloads);
  describe_savings(f, subtotal);
}
// NOLINTEND(misc-use-anonymous-namespace)

void describe(Fields& fields, PolicySpec& spec) {
  fields.object({"namespaceSelector",
                 "Default: all. The system namespaces and the operator's own are never covered."},
                spec.namespaces);
  fields.object({"workloadSelector", "By the workload's own labels. Default: all."},
                spec.workloads);
  fields.value(
      {"kinds",
       "Deployment, StatefulSet, DaemonSet, CronJob, Job, or a custom kind with its group, "
       "such as Rollout.argoproj.io. * is all but Job. Default: the first three."},
      &spec.kinds);
  fields.value({"groupBy",
                "Label names. Pods of no Deployment, StatefulSet, DaemonSet or CronJob get an "
                "autoscaler for each value of the first that they have. One item may join several "
                "names with commas."},
               &spec.group_by);
  fields.plain({.name = "priority",
                .doc = "Of several policies that select a workload, the highest has it, and of "
                       "those the oldest. Default: 0.",
                .min = -1'000'000,
                .max = 1'000'000},
               spec.priority);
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
  fields.value({"yielded", "Those left to one written by hand, or to another policy."},
               &status.yielded);
  fields.value({"shadowed", "Of those, the ones that another policy has."}, &status.shadowed);
  fields.value(
      {"optedOut", "Those annotated autoscaling.plural.sh/opt-out, or in a namespace that is."},
      &status.opted_out);
  describe_savings(fields, status);
  fields.value({"nodes", "The nodes that the whole cluster has now."}, &status.nodes);
  fields.list({"byNamespace", "The same for each of the 200 largest namespaces."},
              status.by_namespace);
  fields.list({"byTeam", "The same for each of the 200 largest teams."}, status.by_team);
  fields.list(
      {"conditions", "Ready; and Shadowed, while another policy has some of its workloads."},
      status.conditions);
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

Result<std::string> parse_label_key(const std::string& key) {
  if (!key.contains(',') && model::LabelSet::parse(key + '=')) return key;
  return fail("{} is not a label's name", excerpt(key));
}

Result<std::string> parse_label_keys(const std::string& keys) {
  if (model::LabelSet::parse(fmt::format("{}=", fmt::join(split(keys, ','), "=,")))) return keys;
  return fail("{} is not a label's name, or several joined by commas", excerpt(keys));
}

bool Policy::covers(const model::WorkloadName& workload, const model::PolicyMetadata& ns) const {
  if (spec.namespaces && !spec.namespaces->matches(ns.labels)) return false;
  const model::WorkloadKind& kind = workload.kind;
  if (const auto labels = workload.selector()) {
    return std::ranges::any_of(spec.group_by, [&](const std::string& keys) {
      return std::ranges::is_permutation(split(keys, ','), labels->entries() | std::views::keys);
    });
  }
  if (spec.kinds.empty()) return std::ranges::contains(kDefaultKinds, kind.qualified_name());
  return std::ranges::any_of(spec.kinds, [&](const std::string& listed) {
    // A Job of its own is mostly gone before anything has been learned from it.
    if (listed == "*") return kind != model::kJob;
    const auto parsed = model::parse_workload_name(listed + "/any");
    return parsed && is_same_kind(parsed->kind, kind);
  });
}

bool Policy::selects(const model::WorkloadName& workload, const model::PolicyMetadata& metadata,
                     const model::PolicyMetadata& ns) const {
  return covers(workload, ns) && (!spec.workloads || spec.workloads->matches(metadata.labels));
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
    if (key != "targetRef" && key != "selector")
      sum += hash(fmt::format("{}={}", key, fingerprint_of(value)));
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
  const std::optional<model::LabelSet> labels = workload.selector();
  if (!distinct && !labels && workload.name.size() <= kLongest) return workload.name + '-' + kind;
  std::string start = workload.name.substr(0, kLongest);
  if (labels) {
    const std::string_view value = labels->entries().front().second;
    start = value.empty() ? "pods" : lower_case(value);
    std::ranges::replace_if(start, [](char c) { return c == '_' || c == '.'; }, '-');
  }
  return fmt::format("{}-{}-{:08x}", start.substr(0, start.find_last_not_of(".-") + 1), kind,
                     static_cast<std::uint32_t>(std::hash<std::string>()(workload.name)));
}

bool is_generated_name(std::string_view name, std::string_view kind) {
  const std::vector<std::string_view> parts = split(name, '-');
  const bool hashed = parts.back().size() == 8 &&
                      parts.back().find_first_not_of("0123456789abcdef") == std::string_view::npos;
  if (parts.size() < (hashed ? 3 : 2)) return false;
  const std::string_view last = parts[parts.size() - (hashed ? 2 : 1)];
  return last == lower_case(kind) || std::ranges::contains(kDefaultKinds, last, lower_case);
}

}  // namespace na::api
