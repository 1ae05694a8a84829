#pragma once

#include "api/crd/autoscaler.h"
#include "model/labels.h"

namespace na::api {

inline constexpr std::string_view kPolicyKind = "NeuralAutoscalerPolicy";

struct Requirement {
  enum class Test : std::uint8_t { kIn, kNotIn, kExists, kDoesNotExist };

  std::string key;
  std::optional<Test> test;
  std::vector<std::string> values;
};

struct LabelSelector {
  Labels labels;
  std::vector<Requirement> requirements;

  bool matches(const model::LabelSet& present) const;
};

struct PolicySpec {
  std::optional<LabelSelector> namespaces;
  std::optional<LabelSelector> workloads;
  std::vector<std::string> kinds;
  std::optional<Template> autoscaler;
  std::vector<std::string> group_by;
  std::int64_t priority = 0;
};

/// The autoscalers of one namespace or team.
struct Subtotal {
  std::string name;
  std::optional<std::int64_t> workloads;
  std::optional<Totals> totals;
  std::optional<double> observed_risk_percent;
  std::optional<double> days_short_percent;

  bool operator==(const Subtotal&) const = default;
};

struct PolicyStatus {
  std::optional<std::int64_t> observed_generation;
  std::string mode;
  std::optional<std::int64_t> matched = 0;
  std::optional<std::int64_t> managed = 0;
  std::optional<std::int64_t> ready = 0;
  std::optional<std::int64_t> yielded = 0;
  std::optional<std::int64_t> opted_out = 0;
  std::optional<Totals> totals;
  std::vector<Condition> conditions;
  std::optional<std::int64_t> shadowed = 0;
  std::optional<std::int64_t> nodes;
  std::optional<double> observed_risk_percent;
  std::optional<double> days_short_percent;
  std::vector<Subtotal> by_namespace;
  std::vector<Subtotal> by_team;

  bool operator==(const PolicyStatus&) const = default;
};

struct Policy {
  std::string name;
  std::string uid;
  std::string created;
  std::int64_t generation = 0;
  bool deleting = false;
  PolicySpec spec;
  Result<> valid;  ///< An error names the field.
  bool resizes = false;
  std::string autoscaler_spec;  ///< As JSON, without a target.
  size_t fingerprint = 0;       ///< Of that.
  PolicyStatus status;

  /// By its kinds, labels to group by and namespaces alone.
  bool covers(const model::WorkloadName& workload, const model::PolicyMetadata& ns) const;
  bool selects(const model::WorkloadName& workload, const model::PolicyMetadata& metadata,
               const model::PolicyMetadata& ns) const;
};

void describe(Fields& fields, PolicySpec& spec);
void describe(Fields& fields, PolicyStatus& status);

Result<std::string> parse_label_key(const std::string& key);
/// Checks an item of `groupBy`.
Result<std::string> parse_label_keys(const std::string& keys);

/// Never fails: a bad object must still be able to receive a status.
Policy decode_policy(json::View object);

/// Equal for autoscaler specs that differ only in their target, or in the order of their keys.
size_t fingerprint_of(json::View spec);

/// The NeuralAutoscaler that a policy wants for a workload, as JSON.
std::string autoscaler_for(const Policy& policy, const model::WorkloadName& workload,
                           const std::string& name);

/// A JSON patch that makes the same of an existing one, unless that has changed since it was read.
std::string adoption_patch(const Policy& policy, const model::WorkloadName& workload,
                           const Autoscaler& existing);

/// "api-deployment". A `distinct` name ends in a hash, for when that is taken or too long.
std::string autoscaler_name(const model::WorkloadName& workload, bool distinct = false);
/// Whether `autoscaler_name` could have given this. `kind` is its target's.
bool is_generated_name(std::string_view name, std::string_view kind);

}  // namespace na::api
