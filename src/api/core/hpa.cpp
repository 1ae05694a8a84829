#include "api/core/hpa.h"

#include <algorithm>
#include <cmath>

#include "api/core/containers.h"
#include "api/core/field_manager.h"
#include "base/text.h"
#include "json/value.h"

namespace na::api {
namespace {

int replica_count(json::View number, int fallback = 0) {
  constexpr std::int64_t kMost = 1'000'000;
  return static_cast<int>(std::clamp<std::int64_t>(number.integer().value_or(fallback), 0, kMost));
}

std::optional<double> real_of(json::View quantity) {
  if (const auto whole = quantity.integer()) return static_cast<double>(*whole);
  const auto parsed = Quantity::parse(quantity.text());
  return parsed ? std::optional(parsed->real()) : std::nullopt;
}

/// The section of a metric, or of its status, that its type chooses.
json::View source_of(json::View metric) {
  for (const char* type : {"resource", "containerResource", "pods", "object", "external"}) {
    if (metric[type]) return metric[type];
  }
  return {};
}

void add_rules(json::View written, model::ScalingRules& rules) {
  using enum model::ScalingRules::Select;
  if (const json::View window = written["stabilizationWindowSeconds"])
    rules.window = replica_count(window) * 1s;
  rules.tolerance = std::max(real_of(written["tolerance"]).value_or(rules.tolerance), 0.0);
  const std::string_view select = written["selectPolicy"].text();
  if (select == "Min" || select == "Disabled") rules.select = select == "Min" ? kMin : kDisabled;
  for (const json::View policy : written["policies"].items()) {
    rules.policies.emplace_back(policy["type"].text() == "Percent", replica_count(policy["value"]),
                                replica_count(policy["periodSeconds"]) * 1s);
  }
}

/// 0 if its status does not say.
int proposal_of(json::View target, json::View current, const model::Hpa& hpa) {
  for (const char* kind : {"averageUtilization", "averageValue", "value"}) {
    const double wanted = real_of(target[kind]).value_or(0);
    const std::optional<double> seen = real_of(current[kind]);
    if (wanted <= 0 || !seen) continue;
    const double ratio = std::clamp(*seen / wanted, 0.0, 1e3);
    if (hpa.tolerates(ratio)) return hpa.current_replicas;
    return std::max(static_cast<int>(std::ceil(ratio * hpa.current_replicas)), 1);
  }
  return 0;
}

void add_metrics(json::View object, model::Hpa& hpa) {
  const std::vector<json::View> statuses = object["status"]["currentMetrics"].items();
  bool all_seen = true;
  for (size_t i = 0; const json::View metric : object["spec"]["metrics"].items()) {
    const json::View source = source_of(metric);
    const json::View target = source["target"];
    const size_t place = i++;
    const json::View current =
        place < statuses.size() ? source_of(statuses[place])["current"] : json::View();
    const int proposal = proposal_of(target, current, hpa);
    hpa.proposal = std::max(hpa.proposal, proposal);
    all_seen = all_seen && proposal > 0;

    const auto named = value_in(model::kResourceNames, source["name"].text());
    if (!named) {
      ++hpa.other_metrics;
      continue;
    }
    const model::Resource resource = *named;
    const double utilisation = replica_count(target["averageUtilization"]) / 100.0;
    hpa.metrics.emplace_back(
        resource, source["container"].string(), utilisation,
        utilisation > 0 ? 0 : decode_amount(resource, target["averageValue"]).value_or(0),
        decode_amount(resource, current["averageValue"]).value_or(0), place);
  }
  // With a metric failing, it does not scale in.
  if (!all_seen) hpa.proposal = 0;
}

/// The manager of the field that `field` finds in a `fieldsV1`, unless we are one too. Empty if
/// there is none.
template <typename Field>
std::string other_manager(json::View metadata, const Field& field) {
  std::string manager;
  for (const json::View entry : metadata["managedFields"].items()) {
    if (!field(entry["fieldsV1"])) continue;
    manager = entry["manager"].string();
    if (manager == kFieldManager) return "";
  }
  return manager;
}

std::optional<model::RaisedMinimum> raised_minimum_of(json::View metadata) {
  const json::View annotation = metadata["annotations"][kRaisedMinimumAnnotation];
  const auto its_field = [](json::View fields) {
    return fields["f:metadata"]["f:annotations"][fmt::format("f:{}", kRaisedMinimumAnnotation)];
  };
  // A copy that has found its way into Git would come back as often as we removed it.
  if (!annotation || !other_manager(metadata, its_field).empty()) return std::nullopt;
  const auto record = json::Document::parse(annotation.text());
  if (!record) return std::nullopt;
  model::RaisedMinimum raised{(*record)["workload"].string(), replica_count((*record)["original"]),
                              replica_count((*record)["raisedTo"]),
                              decode_time((*record)["until"]).value_or(Instant())};
  if (!(*record)["original"].integer() || raised.original >= raised.raised_to) return std::nullopt;
  return raised;
}

}  // namespace

model::Hpa decode_hpa(json::View object) {
  const json::View metadata = object["metadata"];
  const json::View spec = object["spec"];
  const json::View owner = controller_of(metadata);
  // The name goes into a path, and into a command that we print.
  const bool by_keda =
      owner["kind"].text() == "ScaledObject" && is_object_name(owner["name"].text());
  const json::View limited = condition_of(object["status"], "ScalingLimited");
  model::Hpa hpa{.ns = metadata["namespace"].string(),
                 .name = metadata["name"].string(),
                 .version = metadata["resourceVersion"].string(),
                 .target = kind_and_name(spec["scaleTargetRef"]),
                 .scaled_object = by_keda ? owner["name"].string() : "",
                 .min_replicas = replica_count(spec["minReplicas"], 1),
                 .max_replicas = replica_count(spec["maxReplicas"], 1),
                 .current_replicas = replica_count(object["status"]["currentReplicas"]),
                 .at_maximum = limited["status"].text() == "True" &&
                               limited["reason"].text() == "TooManyReplicas",
                 .raised = raised_minimum_of(metadata)};
  add_rules(spec["behavior"]["scaleUp"], hpa.up);
  add_rules(spec["behavior"]["scaleDown"], hpa.down);
  add_metrics(object, hpa);
  hpa.minimum_set_by =
      other_manager(metadata, [](json::View fields) { return fields["f:spec"]["f:minReplicas"]; });
  return hpa;
}

std::string minimum_patch(const model::Hpa& hpa, int min_replicas,
                          const std::optional<model::RaisedMinimum>& raised) {
  json::Value patch{{"metadata", {{"resourceVersion", hpa.version}}}};
  json::Value& annotation = patch["metadata"]["annotations"][kRaisedMinimumAnnotation];
  if (raised) {
    annotation = json::dump({{"workload", raised->workload},
                             {"original", raised->original},
                             {"raisedTo", raised->raised_to},
                             {"until", format_rfc3339(raised->until)}});
  }
  if (min_replicas != hpa.min_replicas) patch["spec"]["minReplicas"] = min_replicas;
  return json::dump(patch);
}

std::optional<std::string> disowning_patch(json::View hpa) {
  const std::vector<json::View> entries = hpa["metadata"]["managedFields"].items();
  const auto ours = std::ranges::find(entries, kFieldManager,
                                      [](json::View entry) { return entry["manager"].text(); });
  if (ours == entries.end()) return std::nullopt;
  const std::string path = fmt::format("/metadata/managedFields/{}", ours - entries.begin());
  return json::dump(
      json::Value::array({{{"op", "test"}, {"path", path + "/manager"}, {"value", kFieldManager}},
                          {{"op", "remove"}, {"path", path}}}));
}

}  // namespace na::api
