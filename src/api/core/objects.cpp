#include "api/core/objects.h"

#include <algorithm>

#include "api/core/containers.h"
#include "base/text.h"

namespace na::api {
namespace {

using model::Amount;
using model::Resource;

void add_bounds(json::View limit, model::PerResource<model::Bounds>& all) {
  for (const Resource resource : model::kResources) {
    const auto of = [&](const char* field) { return limit[field][name_of(resource)]; };
    model::Bounds& bounds = all[resource];
    bounds.min = std::max(bounds.min, decode_amount(resource, of("min")).value_or(0));
    bounds.max = std::min(bounds.max, decode_amount(resource, of("max")).value_or(bounds.max));
    // In thousandths, like CPU.
    bounds.ratio_milli =
        decode_amount(Resource::kCpu, of("maxLimitRequestRatio")).value_or(bounds.ratio_milli);
  }
}

void add_term(json::View object, Resource resource, const std::string& key,
              Amount model::Size::* part, model::Quota& quota) {
  const auto hard = decode_amount(resource, object["spec"]["hard"][key]);
  if (!hard) return;
  const Amount used = decode_amount(resource, object["status"]["used"][key]).value_or(0);
  quota.hard[resource].*part = std::min(quota.hard[resource].*part, *hard);
  quota.free[resource].*part = std::min(quota.free[resource].*part, *hard - used);
}

void add_scope(std::string_view scope, json::View term, model::Quota& quota) {
  if (scope == "Terminating" || scope == "BestEffort") quota.counts_services = false;
  if (scope != "PriorityClass") return;
  const std::string_view test = term["operator"].text();
  model::Quota::ClassScope& classes =
      quota.class_scopes.emplace_back(test == "In" || test == "DoesNotExist");
  for (const json::View name : term["values"].items()) classes.classes.push_back(name.string());
  if (test != "In" && test != "NotIn") classes.classes = {""};
}

/// The condition keeps the time when pressure ended, so that outlives an operator. It also changes
/// when a node comes back from being unreachable. That counts, as lack of memory can stall a
/// kubelet.
Instant memory_pressure_at(json::View node) {
  constexpr Duration kJoining = 1min;
  const json::View pressure = condition_of(node["status"], "MemoryPressure");
  if (pressure["status"].text() == "True") return Instant::max();
  const Instant at = decode_time(pressure["lastTransitionTime"]).value_or(Instant());
  const Instant created = decode_time(node["metadata"]["creationTimestamp"]).value_or(Instant());
  return at < created + kJoining ? Instant() : at;
}

/// Vendors add to it, as in "33+" and "33.4-eks-1". 0 if there is no number.
std::int64_t leading_number(std::string_view text) {
  return parse_integer(text.substr(0, text.find_first_not_of("0123456789"))).value_or(0);
}

std::uint8_t kubelet_minor_of(json::View node) {
  const std::string_view version = node["status"]["nodeInfo"]["kubeletVersion"].text();
  if (!version.starts_with("v1.")) return 0;
  return static_cast<std::uint8_t>(
      std::min<std::int64_t>(leading_number(version.substr(3)), UINT8_MAX));
}

/// A factor of 1 is how a container's policy switches off a boost that the whole pod has.
bool is_a_boost(json::View startup_boost) {
  const json::View cpu = startup_boost["cpu"];
  return cpu["factor"].number() > 1 || decode_amount(Resource::kCpu, cpu["quantity"]) > 0;
}

}  // namespace

model::LimitRange decode_limit_range(json::View object) {
  model::LimitRange range{object["metadata"]["name"].string()};
  for (const json::View limit : object["spec"]["limits"].items()) {
    if (limit["type"].text() == "Pod") add_bounds(limit, range.pod);
    if (limit["type"].text() != "Container") continue;
    add_bounds(limit, range.container);
    for (const Resource resource : model::kResources) {
      const auto of = [&](const char* field) {
        return decode_amount(resource, limit[field][name_of(resource)]);
      };
      model::Size& defaults = range.defaults[resource];
      defaults = {of("defaultRequest").value_or(defaults.request),
                  of("default").value_or(defaults.limit)};
    }
  }
  return range;
}

model::Quota decode_quota(json::View object) {
  model::Quota quota{object["metadata"]["name"].string()};
  for (const Resource resource : model::kResources) {
    const std::string name(name_of(resource));
    add_term(object, resource, name, &model::Size::request, quota);
    add_term(object, resource, "requests." + name, &model::Size::request, quota);
    add_term(object, resource, "limits." + name, &model::Size::limit, quota);
  }
  for (const json::View scope : object["spec"]["scopes"].items())
    add_scope(scope.text(), {}, quota);
  for (const json::View term : object["spec"]["scopeSelector"]["matchExpressions"].items()) {
    add_scope(term["scopeName"].text(), term, quota);
  }
  return quota;
}

model::Node decode_node(json::View object) {
  const json::View metadata = object["metadata"];
  const json::View type = metadata["labels"]["node.kubernetes.io/instance-type"];
  const json::View os = metadata["labels"][kOsLabel];
  return {metadata["name"].string(),
          (type ? type : metadata["name"]).string(),
          decode_amounts(object["status"]["allocatable"]),
          memory_pressure_at(object),
          kubelet_minor_of(object),
          !os || os.text() == "linux"};
}

model::Vpa decode_vpa(json::View object) {
  const json::View spec = object["spec"];
  model::Vpa vpa{.name = object["metadata"]["name"].string(),
                 .is_off = spec["updatePolicy"]["updateMode"].text() == "Off"};
  if (spec["startupBoost"]) vpa.startup_boost["*"] = is_a_boost(spec["startupBoost"]);
  for (const json::View policy : spec["resourcePolicy"]["containerPolicies"].items()) {
    if (policy["startupBoost"])
      vpa.startup_boost[policy["containerName"].string()] = is_a_boost(policy["startupBoost"]);
  }
  if (!vpa.is_off || !vpa.startup_boost.empty()) vpa.target = kind_and_name(spec["targetRef"]);
  return vpa;
}

model::ResizeSupport decode_resize_support(json::View version, json::View core_resources) {
  const auto is_resize = [](json::View resource) {
    return resource["name"].text() == "pods/resize";
  };
  auto support = model::ResizeSupport::of_version(leading_number(version["minor"].text()));
  support.subresource = std::ranges::any_of(core_resources["resources"].items(), is_resize);
  return support;
}

}  // namespace na::api
