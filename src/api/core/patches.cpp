#include "api/core/patches.h"

#include "api/core/boosts.h"
#include "api/core/containers.h"
#include "api/core/scheduling.h"
#include "base/text.h"
#include "json/value.h"

namespace na::api {

std::string resize_patch(const model::Pod& pod, const std::vector<model::Container>& wanted) {
  json::Value patch{{"metadata", {{"uid", pod.uid}, {"resourceVersion", pod.version}}}};
  // The server insists on the pod's own order of containers.
  for (size_t i = 0; i < wanted.size(); ++i) {
    json::Value resources;
    for (const model::Resource resource : model::kResources) {
      const model::Size from = pod.containers.at(i).spec[resource];
      const model::Size to = wanted[i].spec[resource];
      if (to.request != from.request)
        resources["requests"][name_of(resource)] = format(resource, to.request);
      if (to.limit != from.limit)
        resources["limits"][name_of(resource)] = format(resource, to.limit);
    }
    if (resources.is_null()) continue;
    patch["spec"][wanted[i].role == model::Role::kApp ? "containers" : "initContainers"].push_back(
        {{"name", wanted[i].name}, {"resources", resources}});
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
