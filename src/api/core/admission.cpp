#include "api/core/admission.h"

#include "api/core/boosts.h"
#include "api/core/containers.h"
#include "api/core/runtime.h"
#include "api/core/scheduling.h"
#include "base/text.h"
#include "json/value.h"
#include "model/pod_level.h"

namespace na::api {
namespace {

using json::Value;
using model::Container;
using model::Resource;

Value copy_of(json::View object) {
  return object.is_object() ? Value::parse(object.dump()) : Value::object();
}

Value record_of(json::View pod) {
  const auto record =
      json::Document::parse(pod["metadata"]["annotations"][kOriginalAnnotation].text());
  return record ? copy_of(record->root()) : Value::object();
}

bool is_too_large(const Value& annotations) {
  constexpr size_t kMostBytes = size_t{256} * 1024;
  size_t bytes = 0;
  for (auto at = annotations.begin(); at != annotations.end(); ++at)
    bytes += at.key().size() + (at->is_string() ? at->get_ref<const std::string&>().size() : 0);
  return bytes > kMostBytes;
}

Value operation(const std::string& path, const Value& value) {
  return {{"op", "add"}, {"path", path}, {"value", value}};
}

void write_changes(Resource resource, model::Size from, model::Size to, Value& resources) {
  if (to.request != from.request)
    resources["requests"][name_of(resource)] = format(resource, to.request);
  if (to.limit != from.limit) resources["limits"][name_of(resource)] = format(resource, to.limit);
}

/// A container that a later webhook has injected may need what we took from the pod before that.
void make_room_for(const std::vector<Container>& containers, model::Sizes& pod_level) {
  for (const Resource resource : model::kResources) {
    model::Size& size = pod_level[resource];
    const bool equal = size.request == size.limit;
    if (size.request > 0)
      size.request = std::max(size.request, total_of(containers, resource).request);
    if (size.limit == 0) continue;
    for (const Container& container : containers)
      size.limit = std::max({size.limit, size.request, container.own(resource).limit});
    if (equal) size.request = size.limit;
  }
}

void patch_pod_level(json::View spec, const std::vector<Container>& present,
                     const std::vector<Container>& wanted, bool sized_before, Value& patch) {
  const model::Sizes from = decode_pod_level(spec);
  if (from == model::Sizes()) return;
  model::Sizes to = pod_level_for(
      {.containers = present, .resources = model::PodResources{.pod_level = from}}, wanted);
  if (sized_before) make_room_for(wanted, to);
  if (to == from) return;
  Value resources = copy_of(spec["resources"]);
  for (const Resource resource : model::kResources)
    write_changes(resource, from[resource], to[resource], resources);
  patch.push_back(operation("/spec/resources", resources));
}

/// Returns what the container had.
Value patch_container(json::View object, const std::string& path, const Container& from,
                      const Container& to, Value& patch) {
  Value resources = copy_of(object["resources"]);
  Value original = Value::object();
  for (const Resource resource : model::kResources) {
    const std::string_view name = name_of(resource);
    for (const char* part : {"requests", "limits"}) {
      if (const json::View had = object["resources"][part][name]) original[part][name] = had.text();
    }
    if (const model::Size had = from.spec[resource]; had != from.own(resource)) {
      original["requests"][name] = format(resource, had.request);
      if (had.limit > 0) original["limits"][name] = format(resource, had.limit);
    }
    write_changes(resource, from.own(resource), to.own(resource), resources);
    if (to.runtime.go[resource] == from.runtime.go[resource]) continue;
    const size_t index = find_variable(object, kGoVariables[resource]).value();
    original["env"][kGoVariables[resource]] = object["env"].items()[index]["value"].text();
    patch.push_back(operation(fmt::format("{}/env/{}/value", path, index),
                              std::to_string(to.runtime.go[resource])));
  }
  if (to.own() != from.own()) patch.push_back(operation(path + "/resources", resources));
  return original;
}

/// For whoever describes the pod. It costs no write, as an Event would.
std::string changes_at_creation(const std::vector<Container>& present,
                                const std::vector<Container>& wanted) {
  std::string changes;
  for (const auto& [from, to] : std::views::zip(present, wanted)) {
    for (const model::Resource resource : model::kResources) {
      for (const auto& [name, part] :
           {std::pair{"request", &model::Size::request}, {"limit", &model::Size::limit}}) {
        if (from.spec[resource].*part == to.spec[resource].*part) continue;
        changes += fmt::format("{}container {}'s {} {} from {} to {}", changes.empty() ? "" : ", ",
                               from.name, name_of(resource), name,
                               format(resource, from.spec[resource].*part),
                               format(resource, to.spec[resource].*part));
      }
    }
  }
  if (changes.empty()) return "";
  return fmt::format("Neural Autoscaler changed {}, to suit what this workload's pods have needed.",
                     changes);
}

}  // namespace

std::optional<model::WorkloadName> owner_of(json::View pod) {
  return decode_workload_name(controller_of(pod["metadata"]));
}

std::optional<model::WorkloadName> second_owner_by_name(json::View pod) {
  const std::optional<model::WorkloadName> owner = owner_of(pod);
  const size_t dash = owner ? owner->name.rfind('-') : std::string::npos;
  if (dash == std::string::npos) return std::nullopt;
  const std::string name = owner->name.substr(0, dash);
  const std::string suffix = owner->name.substr(dash + 1);
  // A CronJob adds the minutes since 1970.
  constexpr std::int64_t kLeastMinutes = 10'000'000;
  if (owner->kind == model::kJob && parse_integer(suffix) >= kLeastMinutes)
    return model::WorkloadName{model::kCronJob, name};
  if (owner->kind != model::kReplicaSet) return std::nullopt;
  const json::View labels = pod["metadata"]["labels"];
  if (labels["pod-template-hash"].text() == suffix)
    return model::WorkloadName{model::kDeployment, name};
  if (labels["rollouts-pod-template-hash"].text() != suffix) return std::nullopt;
  return model::WorkloadName{{model::kArgoRollout.group, model::kArgoRollout.name}, name};
}

std::vector<std::string> already_sized(json::View pod) {
  const Value record = record_of(pod);
  std::vector<std::string> names;
  for (const auto& entry : record.items()) names.push_back(entry.key());
  return names;
}

std::string new_pod_patch(json::View pod, const std::vector<Container>& wanted) {
  const std::vector<Container> present = decode_containers(pod["spec"]);
  Value patch = Value::array();
  Value record = record_of(pod);
  patch_pod_level(pod["spec"], present, wanted, !record.empty(), patch);
  size_t next = 0;
  for (const char* list : {"containers", "initContainers"}) {
    const std::vector<json::View> objects = pod["spec"][list].items();
    for (size_t i = 0; i < objects.size(); ++i, ++next) {
      const Container& from = present.at(next);
      const Container& to = wanted.at(next);
      if (to.spec == from.spec && to.runtime == from.runtime) continue;
      record[from.name] =
          patch_container(objects[i], fmt::format("/spec/{}/{}", list, i), from, to, patch);
    }
  }
  if (patch.empty()) return "";
  Value annotations = copy_of(pod["metadata"]["annotations"]);
  annotations[kOriginalAnnotation] = json::dump(record);
  if (std::string words = changes_at_creation(present, wanted); !words.empty())
    annotations["autoscaling.plural.sh/sized-at-creation"] = std::move(words);
  if (std::string boosts = boost_record(wanted); !boosts.empty())
    annotations[kBoostAnnotation] = std::move(boosts);
  if (is_too_large(annotations)) return "";
  patch.push_back(operation("/metadata/annotations", annotations));
  return json::dump(patch);
}

std::string with_gate(json::View pod, const std::string& patch) {
  const json::View spec = pod["spec"];
  // The API server refuses a gate on a pod that names its node.
  const bool ours = !pod["metadata"]["labels"][kPodGroupKey].text().empty() &&
                    spec["schedulerName"].text() == "default-scheduler" &&
                    spec["nodeName"].text().empty();
  if (!ours) return patch;
  Value gates = Value::array();
  for (const json::View gate : spec["schedulingGates"].items()) {
    if (gate["name"].text() == kPodGroupKey) return patch;
    gates.push_back(copy_of(gate));
  }
  gates.push_back({{"name", kPodGroupKey}});
  Value operations = patch.empty() ? Value::array() : Value::parse(patch);
  operations.push_back(operation("/spec/schedulingGates", gates));
  return json::dump(operations);
}

std::string admission_response(std::string_view uid, std::string_view patch) {
  Value response{{"uid", uid}, {"allowed", true}};
  if (!patch.empty())
    response.update({{"patchType", "JSONPatch"}, {"patch", encode_base64(patch)}});
  return json::dump(
      {{"apiVersion", "admission.k8s.io/v1"}, {"kind", "AdmissionReview"}, {"response", response}});
}

}  // namespace na::api
