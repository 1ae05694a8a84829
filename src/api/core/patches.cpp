#include "api/core/patches.h"

#include "api/core/boosts.h"
#include "api/core/containers.h"
#include "api/core/scheduling.h"
#include "base/text.h"
#include "json/value.h"
#include "model/pod_level.h"

namespace na::api {
namespace {

/// Null if nothing differs.
json::Value changed_resources(const model::Sizes& from, const model::Sizes& to) {
  json::Value resources;
  for (const model::Resource resource : model::kResources) {
    if (to[resource].request != from[resource].request)
      resources["requests"][name_of(resource)] = format(resource, to[resource].request);
    if (to[resource].limit != from[resource].limit)
      resources["limits"][name_of(resource)] = format(resource, to[resource].limit);
  }
  return resources;
}

}  // namespace

std::string resize_patch(const model::Pod& pod, const std::vector<model::Container>& wanted) {
  json::Value patch{{"metadata", {{"uid", pod.uid}, {"resourceVersion", pod.version}}}};
  // The server insists on the pod's own order of containers.
  for (size_t i = 0; i < wanted.size(); ++i) {
    const json::Value resources = changed_resources(pod.containers.at(i).own(), wanted[i].own());
    if (resources.is_null()) continue;
    patch["spec"][wanted[i].role == model::Role::kApp ? "containers" : "initContainers"].push_back(
        {{"name", wanted[i].name}, {"resources", resources}});
  }
  if (pod.resources) {
    json::Value resources = changed_resources(pod.resources->pod_level, pod_level_for(pod, wanted));
    if (!resources.is_null()) patch["spec"]["resources"] = std::move(resources);
  }
  return json::dump(patch);
}

std::string originals_patch(const model::Pod& pod) {
  json::Value record = json::Value::object();
  for (const model::Container& container : pod.containers) {
    if (!container.original) continue;
    json::Value& sizes = record[container.name] = json::Value::object();
    for (const model::Resource resource : model::kResources) {
      const auto [request, limit] = (*container.original)[resource];
      if (request > 0 || limit > 0)
        sizes["requests"][name_of(resource)] = format(resource, request);
      if (limit > 0) sizes["limits"][name_of(resource)] = format(resource, limit);
    }
  }
  json::Value patch{{"metadata", {{"uid", pod.uid}, {"resourceVersion", pod.version}}}};
  if (!record.empty())
    patch["metadata"]["annotations"][kBeforeResizeAnnotation] = json::dump(record);
  const std::string boosts = boost_record(pod.containers);
  patch["metadata"]["annotations"][kBoostAnnotation] =
      boosts.empty() ? json::Value() : json::Value(boosts);
  return json::dump(patch);
}

std::string restart_patch(const std::string& version, const std::string& stamp) {
  json::Value patch{{"metadata", {{"resourceVersion", version}}}};
  patch["spec"]["template"]["metadata"]["annotations"][kRestartAnnotation] =
      stamp.empty() ? json::Value() : json::Value(stamp);
  return json::dump(patch);
}

std::string ungate_patch(const std::string& uid) {
  json::Value patch{{"metadata", {{"uid", uid}}}};
  patch["spec"]["schedulingGates"].push_back({{"$patch", "delete"}, {"name", kPodGroupKey}});
  return json::dump(patch);
}

std::string status_patch(const std::string& uid, const std::string& encoded_status) {
  return fmt::format(
      R"([{{"op":"test","path":"/metadata/uid","value":{}}},{{"op":"add","path":"/status","value":{}}}])",
      string_literal(uid), encoded_status);
}

}  // namespace na::api
