#include <algorithm>

#include <fmt/ranges.h>

#include "api/core/placement.h"
#include "base/text.h"

namespace na::api {
namespace {

std::vector<std::string_view> values_of(json::View requirement) {
  std::vector<std::string_view> values;
  for (const json::View value : requirement["values"].items()) values.push_back(value.text());
  return values;
}

bool meets(std::optional<std::string_view> value, json::View requirement) {
  const std::string_view test = requirement["operator"].text();
  const std::vector<std::string_view> values = values_of(requirement);
  if (test == "Exists" || test == "DoesNotExist") return value.has_value() == (test == "Exists");
  if (test == "In" || test == "NotIn")
    return (value && std::ranges::contains(values, *value)) == (test == "In");
  const auto number = value.and_then(parse_integer);
  const auto bound = values.empty() ? std::nullopt : parse_integer(values.front());
  return number && bound && (test == "Gt" ? *number > *bound : *number < *bound);
}

std::optional<std::string_view> label(const model::NodeTraits& node, std::string_view key) {
  const auto found = node.labels.find(key);
  return found == node.labels.end() ? std::nullopt : std::optional<std::string_view>(found->second);
}

bool matches(json::View term, const model::NodeTraits& node) {
  return std::ranges::all_of(
             term["matchExpressions"].items(),
             [&](json::View one) { return meets(label(node, one["key"].text()), one); }) &&
         std::ranges::all_of(term["matchFields"].items(),
                             [&](json::View one) { return meets(node.name, one); });
}

bool tolerates(json::View toleration, const model::Taint& taint) {
  const auto is_any_or = [&](const char* field, std::string_view value) {
    return toleration[field].text().empty() || toleration[field].text() == value;
  };
  return is_any_or("key", taint.key) && is_any_or("effect", taint.effect) &&
         (toleration["operator"].text() == "Exists" || toleration["value"].text() == taint.value);
}

/// Kubernetes's and the autoscalers' own taints tell a node's state, and not what its kind is for.
bool is_lasting(const model::Taint& taint) {
  return taint.effect != "PreferNoSchedule" && !taint.key.starts_with("node.kubernetes.io/") &&
         !taint.key.starts_with("karpenter.sh/") && !taint.key.ends_with("ClusterAutoscaler");
}

}  // namespace

bool admits(json::View placement, const model::NodeTraits& node) {
  const auto has = [&](const auto& wanted) {
    return label(node, wanted.first) == wanted.second.text();
  };
  const auto bears = [&](const model::Taint& taint) {
    return !is_lasting(taint) ||
           std::ranges::any_of(placement["tolerations"].items(),
                               [&](json::View one) { return tolerates(one, taint); });
  };
  const std::vector<json::View> terms =
      placement["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]
               ["nodeSelectorTerms"]
                   .items();
  return std::ranges::all_of(placement["nodeSelector"].members(), has) &&
         std::ranges::all_of(node.taints, bears) &&
         (terms.empty() ||
          std::ranges::any_of(terms, [&](json::View term) { return matches(term, node); }));
}

bool selects(json::View selector, json::View labels) {
  const auto value_of = [&](std::string_view key) {
    return labels[key] ? std::optional(labels[key].text()) : std::nullopt;
  };
  return selector &&
         std::ranges::all_of(
             selector["matchLabels"].members(),
             [&](const auto& one) { return value_of(one.first) == one.second.text(); }) &&
         std::ranges::all_of(selector["matchExpressions"].items(), [&](json::View one) {
           return meets(value_of(one["key"].text()), one);
         });
}

std::string selector_text(json::View selector) {
  std::vector<std::string> parts;
  for (const auto& [key, value] : selector["matchLabels"].members())
    parts.push_back(fmt::format("{}={}", key, value.text()));
  for (const json::View requirement : selector["matchExpressions"].items()) {
    const std::string_view key = requirement["key"].text();
    const std::string test = lower_case(requirement["operator"].text());
    parts.push_back(test.ends_with("in") ? fmt::format("{} {} ({})", key, test,
                                                       fmt::join(values_of(requirement), ","))
                                         : fmt::format("{}{}", test == "exists" ? "" : "!", key));
  }
  return fmt::format("{}", fmt::join(parts, ","));
}

}  // namespace na::api
