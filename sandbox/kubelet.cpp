#include "sandbox/kubelet.h"

#include <optional>

#include "api/core/objects.h"

namespace na::sandbox {
namespace {

using json::Value;
using model::Container;
using model::Resource;

/// A real kubelet starts at ten seconds and doubles.
constexpr Duration kCrashBackoff = 2s;

Value& entry_named(Value& list, std::string_view key, const std::string& name) {
  for (Value& entry : list) {
    if (entry[key] == name) return entry;
  }
  return list.emplace_back(Value{{key, name}});
}

std::optional<std::string> annotation(const Value& pod, const std::string& name) {
  const Value& metadata = pod["metadata"];
  if (!metadata.contains("annotations") || !metadata["annotations"].contains(name))
    return std::nullopt;
  return metadata["annotations"][name];
}

double number_in(const Value& pod, const std::string& name) {
  return Quantity::parse(annotation(pod, name).value_or("0")).value().real();
}

struct Trouble {
  std::string type;
  std::string reason;
  std::string message;
};

class PodWorker {
 public:
  PodWorker(const Value& object, const Surroundings& around, model::Amount& pod_memory_limit)
      : object_(object),
        pod_(api::decode_pod(json::Document::parse(object.dump()).value().root())),
        around_(around),
        pod_memory_limit_(pod_memory_limit),
        status_(object["status"]) {}

  Value sync() {
    if (status_["phase"] == "Pending") start();
    if (status_["phase"] != "Running" || finish()) return status_;
    report(resize());
    bool ready = true;
    for (const Container& container : pod_.containers) {
      if (container.role == model::Role::kInit) continue;
      supervise(container);
      ready = ready && status_of(container)["ready"] == true;
    }
    for (const char* type : {"ContainersReady", "Ready"})
      set_condition(type, ready && passes_probe());
    if (around_.minor_version >= 34)
      status_["observedGeneration"] = object_["metadata"]["generation"];
    return status_;
  }

 private:
  std::string now() const { return format_rfc3339(around_.now); }

  /// By an annotation of "true" or "false", or else by an argument of the first container.
  bool acts(const std::string& behaviour) const {
    const Value annotations = object_["metadata"].value("annotations", Value::object());
    if (annotations.contains(behaviour)) return annotations[behaviour] == "true";
    return object_["spec"]["containers"][0].value("args", Value()) == Value::array({behaviour});
  }

  bool passes_probe() const {
    const Container& first = pod_.containers.front();
    return !acts("unready") && !start_up_demand(object_, around_.cpu_seconds) &&
           static_cast<double>(first.granted(Resource::kCpu).request) >=
               1e3 * number_in(object_, "probe-needs-cpu");
  }

  /// Returns whether the pod has succeeded, or has failed with no restart to come.
  bool finish() {
    const auto length = annotation(object_, "runs-for").transform([](const std::string& text) {
      return parse_duration(text).value();
    });
    const std::optional<Instant> started = pod_.containers.front().started_at;
    const auto has_ended = [](const Container& one) {
      return one.role == model::Role::kApp && one.in_force && !one.running;
    };
    const bool failed = object_["spec"]["restartPolicy"] == "Never" &&
                        std::ranges::any_of(pod_.containers, has_ended);
    if (!failed && (!length || !started || around_.now < *started + *length)) return false;
    for (const Container& container : pod_.containers) {
      if (container.running) terminate(container, 0, "Completed");
    }
    for (const char* type : {"ContainersReady", "Ready"}) set_condition(type, false);
    report(std::nullopt);
    status_["phase"] = failed ? "Failed" : "Succeeded";
    return true;
  }

  Value& status_of(const Container& container) {
    const bool is_app = container.role == model::Role::kApp;
    return entry_named(status_[is_app ? "containerStatuses" : "initContainerStatuses"], "name",
                       container.name);
  }

  Value spec_of(const Container& container) const {
    Value list =
        object_["spec"][container.role == model::Role::kApp ? "containers" : "initContainers"];
    return entry_named(list, "name", container.name);
  }

  Value& set_condition(const std::string& type, bool holds) {
    Value& condition = entry_named(status_["conditions"], "type", type);
    const std::string status = holds ? "True" : "False";
    if (condition["status"] != status)
      condition.update({{"status", status}, {"lastTransitionTime", now()}});
    return condition;
  }

  void set_state(const Container& container, const std::string& state, const Value& details) {
    const bool running = state == "running";
    status_of(container).update(
        {{"state", {{state, details}}}, {"ready", running}, {"started", running}});
  }

  void terminate(const Container& container, int exit_code, const std::string& reason) {
    set_state(container, "terminated",
              {{"exitCode", exit_code}, {"reason", reason}, {"finishedAt", now()}});
  }

  void restart(const Container& container) {
    Value& status = status_of(container);
    const Value state = status["state"];
    if (state.contains("terminated")) status["lastState"] = state;
    status["restartCount"] = status["restartCount"].get<int>() + 1;
    set_state(container, "running", {{"startedAt", now()}});
  }

  void limit_pod() {
    const bool all_limited = std::ranges::all_of(
        pod_.containers, [](const Container& c) { return c.spec.memory.limit > 0; });
    pod_memory_limit_ = all_limited ? model::total_of(pod_.containers, Resource::kMemory).limit : 0;
    if (pod_.resources && pod_.resources->pod_level.memory.limit > 0)
      pod_memory_limit_ = pod_.resources->pod_level.memory.limit;
  }

  void start() {
    limit_pod();
    status_.update({{"phase", "Running"}, {"startTime", now()}});
    set_condition("Initialized", true);
    for (const Container& container : pod_.containers) {
      status_of(container).update(
          {{"image", spec_of(container)["image"]}, {"imageID", ""}, {"restartCount", 0}});
      if (container.role == model::Role::kInit) {
        terminate(container, 0, "Completed");
        continue;
      }
      set_state(container, "running", {{"startedAt", now()}});
      allocate(container);
      actuate(container);
    }
  }

  void allocate(const Container& container) {
    const Value resources = spec_of(container)["resources"];
    if (resources.contains("requests"))
      status_of(container)["allocatedResources"] = resources["requests"];
  }

  void actuate(const Container& container) {
    status_of(container)["resources"] = spec_of(container)["resources"];
    const bool restarts = std::ranges::any_of(model::kResources, [&](Resource resource) {
      return container.restarts_on_resize[resource] &&
             container.granted(resource) != container.spec[resource];
    });
    if (!restarts || !container.running) return;
    terminate(container, 0, "Completed");
    restart(container);
  }

  std::optional<Trouble> lack_of_room() const {
    for (const Resource resource : model::kResources) {
      model::Amount wanted = 0;
      for (const Container& container : pod_.containers) {
        if (container.role != model::Role::kInit) wanted += container.spec[resource].request;
      }
      const model::Amount capacity = around_.capacity[resource];
      const model::Amount used = around_.used_by_others[resource];
      if (wanted > capacity) {
        return Trouble{
            "PodResizePending", "Infeasible",
            fmt::format("Node didn't have enough capacity: {}, requested: {}, capacity: {}",
                        name_of(resource), wanted, capacity)};
      }
      if (wanted + used > capacity) {
        return Trouble{
            "PodResizePending", "Deferred",
            fmt::format(
                "Node didn't have enough resource: {}, requested: {}, used: {}, capacity: {}",
                name_of(resource), wanted, used, capacity)};
      }
    }
    return std::nullopt;
  }

  bool squeezes_memory(const Container& container) const {
    const auto limit = static_cast<double>(container.spec.memory.limit);
    return container.running && limit > 0 &&
           container.spec.memory.limit != container.in_force->memory.limit &&
           (limit < capped(around_.demand(container.name), container).memory ||
            (acts("file-cache") && container.spec.memory.limit < container.in_force->memory.limit));
  }

  std::optional<Trouble> resize() {
    std::vector<Container> changed = pod_.containers;
    std::erase_if(changed, [](const Container& c) { return !c.in_force || *c.in_force == c.spec; });
    if (changed.empty()) return std::nullopt;
    if (auto trouble = lack_of_room()) return trouble;
    const auto moves_memory = [](const Container& c) {
      return c.spec.memory.request != c.in_force->memory.request;
    };
    if (acts("fixed-memory") && std::ranges::any_of(changed, moves_memory))
      return Trouble{"PodResizePending", "Infeasible",
                     "This resize is not supported on this node."};
    for (const Container& container : changed) allocate(container);
    const bool announced =
        pod_.resize == model::ResizeState::kInProgress || pod_.resize == model::ResizeState::kError;
    if (!announced && std::ranges::any_of(changed, &Container::running))
      return Trouble{"PodResizeInProgress", "", ""};
    for (const Container& container : changed) {
      if (!squeezes_memory(container)) continue;
      return Trouble{"PodResizeInProgress", "Error",
                     fmt::format("cannot decrease memory limits: attempting to set container "
                                 "\"{}\" memory limit ({}) below current usage ({:.0f})",
                                 container.name, container.spec.memory.limit,
                                 capped(around_.demand(container.name), container).memory)};
    }
    for (const Container& container : changed) {
      // The kubelet overlooks the pod's cgroup when the container is not running.
      if (container.running && container.in_force->memory.limit != container.spec.memory.limit)
        limit_pod();
      actuate(container);
    }
    return std::nullopt;
  }

  void report(const std::optional<Trouble>& trouble) {
    if (around_.minor_version < 33) {
      status_.erase("resize");
      if (trouble)
        status_["resize"] = trouble->type == "PodResizePending" ? trouble->reason : "InProgress";
      return;
    }
    std::erase_if(status_["conditions"].get_ref<Value::array_t&>(), [&](const Value& condition) {
      const std::string type = condition["type"];
      return type.starts_with("PodResize") && (!trouble || type != trouble->type);
    });
    if (!trouble) return;
    Value& condition = set_condition(trouble->type, true);
    condition.erase("reason");
    condition.erase("message");
    if (!trouble->reason.empty())
      condition.update({{"reason", trouble->reason}, {"message", trouble->message}});
    if (around_.minor_version >= 34)
      condition["observedGeneration"] = object_["metadata"]["generation"];
  }

  void supervise(const Container& container) {
    Value& status = status_of(container);
    const Value state = status["state"];
    if (state.contains("running")) {
      const auto exceeds = [&](model::Amount limit) {
        return limit > 0 && around_.demand(container.name).memory > static_cast<double>(limit);
      };
      // With the argument `slow`, it takes some seconds to fill its memory.
      const bool filling =
          spec_of(container).value("args", Value()) == Value::array({"slow"}) &&
          around_.now - parse_rfc3339(state["running"]["startedAt"].get<std::string>()).value() <
              5s;
      if (filling) return;
      if (&container == pod_.containers.data() &&
          container.restarts < number_in(object_, "crashes"))
        terminate(container, 1, "Error");
      if (exceeds(container.granted(Resource::kMemory).limit) || exceeds(pod_memory_limit_))
        terminate(container, 137, "OOMKilled");
    } else if (state.contains("terminated") && status["restartCount"] != 0) {
      status["lastState"] = state;
      set_state(container, "waiting", {{"reason", "CrashLoopBackOff"}});
    } else if (state.contains("terminated") ||  // The first restart has no back-off.
               around_.now - parse_rfc3339(
                                 status["lastState"]["terminated"]["finishedAt"].get<std::string>())
                                 .value() >=
                   kCrashBackoff) {
      restart(container);
    }
  }

  const Value& object_;
  model::Pod pod_;
  const Surroundings& around_;
  model::Amount& pod_memory_limit_;
  Value status_;
};

}  // namespace

Value next_status(const Value& pod, const Surroundings& around, model::Amount& pod_memory_limit) {
  return PodWorker(pod, around, pod_memory_limit).sync();
}

std::optional<double> start_up_demand(const Value& pod, double cpu_seconds) {
  return cpu_seconds < number_in(pod, "start-work")
             ? std::optional(1e3 * number_in(pod, "start-cpu"))
             : std::nullopt;
}

Amounts allocated(const Value& status) {
  Amounts total;
  if (status["phase"] != "Running") return total;
  for (const char* list : {"containerStatuses", "initContainerStatuses"}) {
    for (const Value& container : status.value(list, Value::array())) {
      const Value granted = container.value("allocatedResources", Value::object());
      for (const Resource resource : model::kResources) {
        const std::string text = granted.value(std::string(name_of(resource)), "0");
        total[resource] += amount_of(resource, Quantity::parse(text).value());
      }
    }
  }
  return total;
}

Usage capped(Usage demand, const Container& container) {
  for (const Resource resource : model::kResources) {
    const auto limit =
        static_cast<double>(container.in_force.value_or(container.spec)[resource].limit);
    if (limit > 0) demand[resource] = std::min(demand[resource], limit);
  }
  return demand;
}

}  // namespace na::sandbox
