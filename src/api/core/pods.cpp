#include <algorithm>

#include "api/core/admission.h"
#include "api/core/containers.h"
#include "api/core/mobility.h"
#include "api/core/objects.h"
#include "api/core/pod_changes.h"
#include "api/core/scheduling.h"
#include "base/text.h"

namespace na::api {
namespace {

using model::Container;
using model::ResizeState;

void add_statuses(json::View statuses, std::vector<Container>& containers) {
  for (const json::View status : statuses.items()) {
    const auto container = std::ranges::find(containers, status["name"].text(), &Container::name);
    if (container == containers.end()) continue;
    container->running = static_cast<bool>(status["state"]["running"]);
    container->started_at = decode_time(status["state"]["running"]["startedAt"]);
    container->restarts = static_cast<std::int32_t>(status["restartCount"].integer().value_or(0));
    for (const char* state : {"lastState", "state"}) {
      const json::View end = status[state]["terminated"];
      if (end["reason"].text() == "OOMKilled")
        container->oom_killed_at = decode_time(end["finishedAt"]);
    }
    if (status["resources"]) container->in_force = decode_sizes(status["resources"]);
  }
}

void add_start(json::View status, model::Pod& pod) {
  const auto ready_at = decode_time(condition_of(status, "Ready")["lastTransitionTime"]);
  // The node's clock may be behind the API server's.
  if (ready_at) pod.readiness_changed_after = std::max(*ready_at, pod.created_at) - pod.created_at;
  if (pod.ready && ready_at >= pod.created_at) pod.time_to_ready = pod.readiness_changed_after;
  for (const char* list : {"containerStatuses", "initContainerStatuses"}) {
    for (const json::View container : status[list].items()) {
      if (container["restartCount"].integer() < 2) continue;
      pod.crashed_again_at = std::max(
          pod.crashed_again_at, decode_time(container["lastState"]["terminated"]["finishedAt"]));
    }
  }
}

ResizeState resize_state_named(std::string_view reason) {
  if (reason == "Deferred") return ResizeState::kDeferred;
  if (reason == "Infeasible") return ResizeState::kInfeasible;
  return reason == "Error" ? ResizeState::kError : ResizeState::kInProgress;
}

/// A pod may have two conditions at once. The one that needs more attention is kept.
std::ptrdiff_t precedence(ResizeState state) {
  using enum ResizeState;
  constexpr std::array kOrder{kNone, kInProgress, kDeferred, kInfeasible, kError};
  return std::ranges::find(kOrder, state) - kOrder.begin();
}

void add_resize_state(json::View object, model::Pod& pod) {
  // Before 1.33 there is a status field in place of conditions.
  if (const json::View state = object["status"]["resize"]; !state.text().empty()) {
    pod.resize = resize_state_named(state.text());
  }
  const std::int64_t generation = object["metadata"]["generation"].integer().value_or(0);
  for (const json::View condition : object["status"]["conditions"].items()) {
    if (!condition["type"].text().starts_with("PodResize") ||
        condition["status"].text() != "True") {
      continue;
    }
    // A condition outlives the next patch briefly, and then says nothing about it.
    const bool outdated =
        condition["observedGeneration"].integer().value_or(generation) < generation;
    const ResizeState state =
        outdated ? ResizeState::kInProgress : resize_state_named(condition["reason"].text());
    if (precedence(state) <= precedence(pod.resize)) continue;
    pod.resize = state;
    pod.resize_message = condition["message"].text();
    if (!outdated) pod.resize_since = decode_time(condition["lastTransitionTime"]);
  }
}

/// A DaemonSet pins its pods by affinity, before they are scheduled.
std::string node_of(json::View spec) {
  if (spec["nodeName"]) return spec["nodeName"].string();
  const json::View required =
      spec["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"];
  for (const json::View term : required["nodeSelectorTerms"].items()) {
    for (const json::View field : term["matchFields"].items()) {
      const std::vector<json::View> names = field["values"].items();
      if (field["operator"].text() == "In" && names.size() == 1) return names.front().string();
    }
  }
  return "";
}

/// Only the kubelet's message tells what it was short of, and who was using how much: "The node
/// was low on resource: memory. ... Container app was using 921600Ki, request is 200Mi, ...".
void add_eviction(json::View status, model::Pod& pod) {
  const std::string_view message = status["message"].text();
  pod.evicted = status["reason"].text() == "Evicted" && message.contains("low on resource: memory");
  if (!pod.evicted) return;
  const Instant at = std::max(
      {pod.created_at,
       decode_time(condition_of(status, "DisruptionTarget")["lastTransitionTime"])
           .value_or(Instant()),
       decode_time(condition_of(status, "Ready")["lastTransitionTime"]).value_or(Instant())});
  for (Container& container : pod.containers) {
    const std::string words = fmt::format("Container {} was using ", container.name);
    if (const size_t found = message.find(words); found != std::string_view::npos) {
      const std::string_view rest = message.substr(found + words.size());
      if (const auto usage = Quantity::parse(rest.substr(0, rest.find_first_of(", "))))
        container.evicted_using = amount_of(model::Resource::kMemory, *usage);
    }
    const bool blamed = container.evicted_using > 0 || !message.contains(" was using ");
    if (blamed && container.role != model::Role::kInit) container.oom_killed_at = at;
  }
}

std::string rejection_of(json::View status) {
  const std::string_view reason = status["reason"].text();
  const bool for_its_size = reason == "OutOfcpu" || reason == "OutOfmemory" ||
                            reason == "SMTAlignmentError" || reason == "TopologyAffinityError" ||
                            reason == "UnexpectedAdmissionError";
  return for_its_size ? fmt::format("{}: {}", reason, printable(status["message"].text())) : "";
}

std::optional<model::PodResources> resources_of(json::View spec) {
  if (!spec["overhead"] && !spec["resources"]) return std::nullopt;
  return model::PodResources{decode_amounts(spec["overhead"]), decode_pod_level(spec)};
}

/// The kubelet's figures include the pod's overhead, and some are read back from a cgroup with
/// rounding. So they are used only while a resize may be under way.
model::Sizes pod_level_in_force(json::View object, const model::Pod& pod,
                                const model::PodResources& own) {
  const json::View status = object["status"];
  model::Sizes sizes = own.pod_level;
  const auto generation = object["metadata"]["generation"].integer();
  if (pod.resize == ResizeState::kNone && status["observedGeneration"].integer() >= generation)
    return sizes;
  const model::Sizes reported = decode_sizes(status["resources"]);
  const auto allocated = decode_amounts(status["allocatedResources"]);
  for (const model::Resource resource : model::kResources) {
    const auto take = [&](model::Amount from_status, model::Amount& amount) {
      if (amount > 0 && from_status > own.overhead[resource])
        amount = from_status - own.overhead[resource];
    };
    take(allocated[resource] > 0 ? allocated[resource] : reported[resource].request,
         sizes[resource].request);
    take(reported[resource].limit, sizes[resource].limit);
  }
  return sizes;
}

/// A started pod has `status.resources` only if both its kubelet and the API server can resize
/// pod-level resources.
void add_pod_level_status(json::View object, model::Pod& pod) {
  if (!pod.resources || !pod.has_pod_level()) return;
  if (object["status"]["containerStatuses"].items().empty()) return;
  model::PodResources& own = *pod.resources;
  if (object["status"]["resources"]) own.in_force = pod_level_in_force(object, pod, own);
  for (const model::Resource resource : model::kResources) {
    const model::Size granted = own.in_force.value_or(own.pod_level)[resource];
    own.fixed[resource] = !own.in_force;
    for (Container& container : pod.containers) {
      // A new pod-level size restarts such a container, if it inherits any of that.
      const model::Size written = container.own(resource);
      if (container.restarts_on_resize[resource] && (written.request == 0 || written.limit == 0))
        own.fixed[resource] = true;
      if (!container.in_force) continue;
      // The kubelet shows what a container inherits only now and then.
      model::Size& size = (*container.in_force)[resource];
      if (written.request == 0)
        size.request = container.from_pod[resource].request ? granted.request : 0;
      if (container.from_pod[resource].limit) size.limit = granted.limit;
    }
  }
}

model::ResizeBlocker resize_blocker_of(json::View object) {
  if (object["metadata"]["annotations"]["kubernetes.io/config.mirror"]) {
    return model::ResizeBlocker::kStaticPod;
  }
  const json::View spec = object["spec"];
  if (spec["os"]["name"].text() == "windows" || spec["nodeSelector"][kOsLabel].text() == "windows")
    return model::ResizeBlocker::kWindows;
  if (!spec["resources"].members().empty()) return model::ResizeBlocker::kPodLevelResources;
  return model::ResizeBlocker::kNone;
}

}  // namespace

model::Pod decode_pod(json::View object) {
  const json::View metadata = object["metadata"];
  const json::View status = object["status"];
  const std::string_view phase = status["phase"].text();
  const std::string_view restart_policy = object["spec"]["restartPolicy"].text();
  const bool deleting = static_cast<bool>(metadata["deletionTimestamp"]);
  const model::KindTraits* owner_kind = model::find_kind(controller_of(metadata)["kind"].text());
  model::Pod pod{
      .name = metadata["name"].string(),
      .uid = metadata["uid"].string(),
      .version = metadata["resourceVersion"].string(),
      .owner_uid = controller_of(metadata)["uid"].string(),
      .containers = decode_containers(object["spec"]),
      .resize_blocker = resize_blocker_of(object),
      .running = phase == "Running" && !deleting,
      .ready = condition_of(status, "Ready")["status"].text() == "True" && !deleting,
      .finished = phase == "Succeeded" || phase == "Failed",
      .deleting = deleting,
      .daemon = owner_kind != nullptr && owner_kind->one_per_node,

      .sized_at_creation = static_cast<bool>(metadata["annotations"][kOriginalAnnotation]),
      .created_at = decode_time(metadata["creationTimestamp"]).value_or(Instant()),

      .node = node_of(object["spec"]),
      .priority_class = object["spec"]["priorityClassName"].string(),
      .restart_stamp = metadata["annotations"][kRestartAnnotation].string(),
      .scheduling = decode_scheduling(object),
      .resources = resources_of(object["spec"]),

      .rejection = rejection_of(status),
      .mobility = mobility_of(object),
      .runs_to_completion = restart_policy == "Never" || restart_policy == "OnFailure",
      .failed = phase == "Failed",
      .opted_out = is_opted_out(metadata)};
  if (const json::View scheduled = condition_of(status, "PodScheduled");
      scheduled["reason"].text() == "Unschedulable") {
    const std::string_view message = scheduled["message"].text();
    pod.lacks_node = {message.contains("Insufficient cpu"),
                      message.contains("Insufficient memory")};
  }
  if (const json::View owner = controller_of(metadata); !decode_workload_name(owner))
    pod.custom_owner = kind_and_name(owner);
  const json::View main = metadata["annotations"]["kubectl.kubernetes.io/default-container"];
  for (Container& container : pod.containers)
    container.is_default = main && main.text() == container.name;
  add_statuses(status["containerStatuses"], pod.containers);
  add_statuses(status["initContainerStatuses"], pod.containers);
  // A sidecar that is killed before it has started keeps its pod Pending, until it is given more.
  const auto is_killed_sidecar = [](const Container& one) {
    return one.role == model::Role::kSidecar && one.oom_killed_at;
  };
  if (phase == "Pending" && !deleting)
    pod.running = std::ranges::any_of(pod.containers, is_killed_sidecar);
  pod.starting = pod.running && !pod.ready;
  add_start(status, pod);
  add_resize_state(object, pod);
  add_pod_level_status(object, pod);
  add_eviction(status, pod);
  add_changes(metadata, pod);
  return pod;
}

}  // namespace na::api
