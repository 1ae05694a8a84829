#include "api/core/containers.h"

#include <algorithm>

#include "api/core/runtime.h"
#include "base/text.h"
#include "model/pod_level.h"

namespace na::api {
namespace {

using model::Container;
using model::Resource;

Container decode_container(json::View object, model::Role role, json::View volumes) {
  Container container{object["name"].string(), role, decode_sizes(object["resources"])};
  for (const json::View policy : object["resizePolicy"].items()) {
    for (const Resource resource : model::kResources) {
      if (policy["resourceName"].text() != name_of(resource)) continue;
      container.restarts_on_resize[resource] = policy["restartPolicy"].text() == "RestartContainer";
    }
  }
  for (const Resource resource : model::kResources) {
    container.zero_limit[resource] =
        container.spec[resource].limit == 0 && object["resources"]["limits"][name_of(resource)];
  }
  container.runtime = decode_runtime(object, volumes);
  container.image = static_cast<std::uint32_t>(stable_hash(object["image"].text()));
  return container;
}

std::vector<Container> decode_own_containers(json::View spec) {
  std::vector<Container> containers;
  for (const json::View item : spec["containers"].items()) {
    containers.push_back(decode_container(item, model::Role::kApp, spec["volumes"]));
  }
  for (const json::View item : spec["initContainers"].items()) {
    const bool is_sidecar = item["restartPolicy"].text() == "Always";
    containers.push_back(decode_container(
        item, is_sidecar ? model::Role::kSidecar : model::Role::kInit, spec["volumes"]));
  }
  containers.shrink_to_fit();
  return containers;
}

}  // namespace

std::optional<model::Amount> decode_amount(Resource resource, json::View quantity) {
  if (!quantity) return std::nullopt;
  const auto parsed = Quantity::parse(quantity.is_string() ? quantity.string() : quantity.dump());
  return parsed ? std::optional(amount_of(resource, *parsed)) : std::nullopt;
}

model::PerResource<model::Amount> decode_amounts(json::View amounts) {
  return {decode_amount(Resource::kCpu, amounts["cpu"]).value_or(0),
          decode_amount(Resource::kMemory, amounts["memory"]).value_or(0)};
}

model::Sizes decode_sizes(json::View resources) {
  const auto limits = decode_amounts(resources["limits"]);
  model::Sizes sizes;
  for (const Resource resource : model::kResources) {
    // A template may leave a request to default to its limit.
    const auto request = decode_amount(resource, resources["requests"][name_of(resource)]);
    sizes[resource] = {request.value_or(limits[resource]), limits[resource]};
  }
  return sizes;
}

std::vector<Container> decode_containers(json::View spec) {
  std::vector<Container> containers = decode_own_containers(spec);
  if (spec["resources"]) inherit_pod_level(decode_pod_level(spec), containers);
  return containers;
}

model::Sizes decode_pod_level(json::View spec) {
  const json::View resources = spec["resources"];
  model::Sizes sizes = decode_sizes(resources);
  for (const Resource resource : model::kResources) {
    if (sizes[resource].limit == 0 || resources["requests"][name_of(resource)]) continue;
    const model::Amount requested = total_of(decode_own_containers(spec), resource).request;
    if (requested > 0) sizes[resource].request = requested;
  }
  return sizes;
}

json::View controller_of(json::View metadata) {
  for (const json::View owner : metadata["ownerReferences"].items()) {
    if (owner["controller"].boolean().value_or(false)) return owner;
  }
  return {};
}

std::string kind_and_name(json::View reference) {
  return reference ? fmt::format("{}/{}", reference["kind"].text(), reference["name"].text()) : "";
}

std::optional<Instant> decode_time(json::View time) {
  const auto parsed = parse_rfc3339(time.text());
  return parsed ? std::optional(*parsed) : std::nullopt;
}

json::View condition_of(json::View status, std::string_view type) {
  for (const json::View condition : status["conditions"].items()) {
    if (condition["type"].text() == type) return condition;
  }
  return {};
}

std::optional<model::WorkloadName> decode_reference(json::View reference) {
  if (!reference) return std::nullopt;
  const std::string_view version = reference["apiVersion"].text();
  const std::string_view kind = reference["kind"].text();
  // Only Kubernetes's own groups have no dot, and references to those are often left vague.
  const model::KindTraits* built_in = version.contains('.') ? nullptr : model::find_kind(kind);
  return model::WorkloadName{built_in != nullptr
                                 ? model::WorkloadKind(*built_in)
                                 : model::WorkloadKind(version.substr(0, version.find('/')), kind),
                             reference["name"].string()};
}

std::optional<model::WorkloadName> decode_workload_name(json::View reference) {
  std::optional<model::WorkloadName> name = decode_reference(reference);
  return name && name->kind.is_known() ? name : std::nullopt;
}

}  // namespace na::api
