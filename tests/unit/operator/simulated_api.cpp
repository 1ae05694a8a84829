#include "unit/operator/simulated_api.h"

#include "api/core/admission.h"
#include "api/core/containers.h"
#include "api/core/objects.h"
#include "api/core/patches.h"
#include "base/text.h"
#include "support/results.h"

namespace na::test {
namespace {

using json::Value;
using model::Container;
using model::Resource;

Value metadata(const std::string& name, const std::string& uid) {
  return {{"namespace", kNamespace}, {"name", name}, {"uid", uid}};
}

Value owned_by(const char* kind, const std::string& name, const std::string& uid) {
  return Value::array({{{"apiVersion", "apps/v1"},
                        {"kind", kind},
                        {"name", name},
                        {"uid", uid},
                        {"controller", true}}});
}

Value resources(const model::Sizes& sizes) {
  Value all = Value::object();
  for (const Resource resource : model::kResources) {
    const auto [request, limit] = sizes[resource];
    if (request > 0) all["requests"][name_of(resource)] = format(resource, request);
    if (limit > 0) all["limits"][name_of(resource)] = format(resource, limit);
  }
  return all;
}

Value containers(const std::vector<Container>& all) {
  Value list;
  for (const Container& one : all) {
    list.push_back({{"name", one.name}, {"resources", resources(one.spec)}});
    if (one.restarts_on_resize.memory)
      list.back()["resizePolicy"].push_back(
          {{"resourceName", "memory"}, {"restartPolicy", "RestartContainer"}});
  }
  return list;
}

Value status_of(const Container& container) {
  Value status{{"name", container.name}, {"resources", resources(*container.in_force)}};
  if (container.running)
    status["state"]["running"]["startedAt"] = format_rfc3339(*container.started_at);
  if (container.oom_killed_at) {
    status["lastState"]["terminated"] = {{"reason", "OOMKilled"},
                                         {"finishedAt", format_rfc3339(*container.oom_killed_at)}};
  }
  return status;
}

Value our_resizes(const model::Pod& pod) {
  Value entry{{"manager", "neural-autoscaler"},
              {"subresource", "resize"},
              {"time", format_rfc3339(*pod.resized_at - 1s)}};
  for (const Container& one : pod.containers) {
    for (const Resource resource : model::kResources) {
      if (!one.resized_by_us[resource]) continue;
      entry["fieldsV1"]["f:spec"]["f:containers"][fmt::format(R"(k:{{"name":"{}"}})", one.name)]
           ["f:resources"]["f:requests"][fmt::format("f:{}", name_of(resource))] = Value::object();
    }
  }
  return Value::array({entry});
}

Value encode_quota(const model::Quota& quota) {
  const model::Amount hard = quota.hard.cpu.request;
  return {{"metadata", metadata(quota.name, quota.name)},
          {"spec", {{"hard", {{"requests.cpu", format(Resource::kCpu, hard)}}}}},
          {"status",
           {{"hard", {{"requests.cpu", format(Resource::kCpu, hard)}}},
            {"used", {{"requests.cpu", format(Resource::kCpu, hard - quota.free.cpu.request)}}}}}};
}

}  // namespace

Value SimulatedApi::encode(const simulator::Workload& workload, const model::Pod& pod) {
  Value object{{"metadata", metadata(pod.name, pod.uid)}};
  Value& about = object["metadata"];
  about["resourceVersion"] = pod.version;
  about["creationTimestamp"] = format_rfc3339(pod.created_at);
  about["ownerReferences"] =
      owned_by("ReplicaSet", workload.spec.name + "-set", workload.spec.uid + "-set");
  about["annotations"] = Value::object();
  if (!pod.restart_stamp.empty()) about["annotations"][api::kRestartAnnotation] = pod.restart_stamp;
  if (pod.resized_at) about["managedFields"] = our_resizes(pod);
  object["spec"] = {{"nodeName", pod.node}, {"containers", containers(pod.containers)}};
  object["status"]["phase"] = "Running";
  object["status"]["conditions"].push_back(
      {{"type", "Ready"}, {"status", pod.ready ? "True" : "False"}});
  Value originals;
  for (const Container& one : pod.containers) {
    if (one.in_force) object["status"]["containerStatuses"].push_back(status_of(one));
    if (one.original) originals[one.name] = resources(*one.original);
  }
  if (pod.sized_at_creation)
    object["metadata"]["annotations"][api::kOriginalAnnotation] = originals.dump();
  return object;
}

Value SimulatedApi::deployment(const simulator::Workload& workload) const {
  const model::Target target = cluster_.target_of(workload);
  const model::Update& update = target.update;
  Value object{{"metadata", metadata(target.name, target.uid)},
               {"status",
                {{"observedGeneration", update.observed_generation},
                 {"replicas", update.existing},
                 {"updatedReplicas", update.updated},
                 {"availableReplicas", update.available}}}};
  object["metadata"]["generation"] = update.generation;
  Value& spec = object["spec"];
  spec["replicas"] = update.wanted;
  spec["strategy"]["rollingUpdate"]["maxSurge"] = update.surge;
  spec["template"]["metadata"]["annotations"][api::kRestartAnnotation] = update.restart_stamp;
  spec["template"]["spec"]["containers"] = containers(target.template_containers);
  return object;
}

Value SimulatedApi::pod_metrics() const {
  Value items = Value::array();
  for (const auto& [workload, frame] : usage) {
    for (const auto& [pod, container, used, unreclaimable, start_up, pressure] : frame.readings) {
      Value item{{"metadata", metadata(pod, "")}, {"timestamp", format_rfc3339(frame.at)}};
      item["containers"].push_back({{"name", container},
                                    {"usage",
                                     {{"cpu", fmt::format("{:.0f}m", used.cpu)},
                                      {"memory", fmt::format("{:.0f}", used.memory)}}}});
      items.push_back(item);
    }
  }
  return items;
}

Value SimulatedApi::list(std::string_view path) const {
  if (path.contains("metrics.k8s.io")) return pod_metrics();
  const std::string_view plural = split(path, '/').back();
  if (plural == "neuralautoscalerpauses") return pauses;
  Value items = Value::array();
  for (const simulator::Workload& workload : cluster_.workloads) {
    const model::Target& spec = workload.spec;
    if (plural == "deployments") items.push_back(deployment(workload));
    if (plural == "replicasets") {
      items.push_back({{"metadata", metadata(spec.name + "-set", spec.uid + "-set")}});
      items.back()["metadata"]["ownerReferences"] = owned_by("Deployment", spec.name, spec.uid);
    }
    for (const simulator::Replica& replica : workload.replicas) {
      if (plural == "pods") items.push_back(encode(workload, *replica.pod));
    }
  }
  for (const auto& [name, node] : cluster_.nodes) {
    if (plural != "nodes") break;
    Value& item = items.emplace_back(Value{{"metadata", {{"name", name}}}});
    for (const Resource resource : model::kResources)
      item["status"]["allocatable"][name_of(resource)] =
          format(resource, node.node.allocatable[resource]);
  }
  for (const model::Quota& quota : cluster_.quotas_now()) {
    if (plural == "resourcequotas") items.push_back(encode_quota(quota));
  }
  for (const auto& [name, autoscaler] : autoscalers_) {
    if (plural == "neuralautoscalers") items.push_back(autoscaler);
  }
  return items;
}

void SimulatedApi::autoscale(const std::string& name, const std::string& spec) {
  Value& object = autoscalers_[name];
  const int generation = object.is_null() ? 1 : object["metadata"]["generation"].get<int>() + 1;
  object["metadata"] = metadata(name, name + "-autoscaler");
  object["metadata"]["generation"] = generation;
  object["metadata"]["resourceVersion"] = std::to_string(++version_);
  object["spec"] = Value::parse(yaml('{' + spec + '}').root().dump());
  object["spec"]["metrics"]["type"] = "MetricsServer";
  object["spec"]["metrics"]["metricsServer"]["targetRef"] = {{"kind", "Deployment"},
                                                             {"name", name}};
}

http::Response SimulatedApi::resize(const std::string& name, const Value& body) {
  for (simulator::Workload& workload : cluster_.workloads) {
    for (simulator::Replica& replica : workload.replicas) {
      if (replica.pod->name != name) continue;
      if (const int status = on_resize ? on_resize(*replica.pod) : 200; status != 200)
        return {status, R"({"message": "no"})"};
      if (body["metadata"]["resourceVersion"] != replica.pod->version) return {409, "{}"};
      std::vector<Container> wanted = replica.pod->containers;
      for (const Value& change : body.value("/spec/containers"_json_pointer, Value::array())) {
        Container& container =
            *std::ranges::find(wanted, change["name"].get<std::string>(), &Container::name);
        Value merged = resources(container.spec);
        merged.merge_patch(change["resources"]);
        container.spec = api::decode_sizes(must(json::Document::parse(merged.dump())).root());
      }
      cluster_.resize(replica, wanted, now_);
      return {200, encode(workload, *replica.pod).dump()};
    }
  }
  return {404, "{}"};
}

http::Response SimulatedApi::patch(const std::string& path, const Value& body) {
  const std::vector<std::string_view> parts = split(path, '/');
  const std::string above(parts[parts.size() - 2]);
  if (path.ends_with("/resize")) return resize(above, body);
  if (path.ends_with("/status")) {
    Value& object = autoscalers_.at(above);
    object["status"] = body.back()["value"];
    object["metadata"]["resourceVersion"] = std::to_string(++version_);
    return {200, object.dump()};
  }
  for (simulator::Workload& workload : cluster_.workloads) {
    if (above != "deployments" || workload.spec.name != parts.back()) continue;
    const Value& stamp =
        body["spec"]["template"]["metadata"]["annotations"][api::kRestartAnnotation];
    simulator::Cluster::restart(workload, stamp.is_null() ? "" : stamp.get<std::string>());
    return {200, "{}"};
  }
  ADD_FAILURE() << "an unexpected write to " << path;
  return {404, "{}"};
}

Result<http::Response> SimulatedApi::answer(const http::Request& request) {
  const size_t start = request.url.find("/api");
  const std::string path = request.url.substr(start, request.url.find('?') - start);
  if (request.method != "GET") writes.push_back(path);
  if (request.method == "PATCH") return patch(path, Value::parse(request.body));
  if (request.method != "GET") return http::Response{200, "{}"};
  if (path.ends_with("/status")) {
    const std::vector<std::string_view> parts = split(path, '/');
    return http::Response{200, autoscalers_.at(std::string(parts[parts.size() - 2])).dump()};
  }
  http::Response response{
      200, Value{{"metadata", {{"resourceVersion", "1"}}}, {"items", list(path)}}.dump()};
  if (request.on_body) request.on_body(response, response.body);
  return response;
}

}  // namespace na::test
