#include "sandbox/nodes.h"

#include <set>

#include "api/core/objects.h"

namespace na::sandbox {
namespace {

using json::Value;

constexpr Usage kIdle{5, 10 * model::kMi};

bool same_content(const Value& a, const Value& b) { return nlohmann::json(a) == nlohmann::json(b); }

}  // namespace

Nodes::Nodes(ControlPlane& plane)
    : plane_(plane),
      pods_(plane.client(), kube::kPods,
            [](json::View pod) { return Tracked{Value::parse(pod.dump()), api::decode_pod(pod)}; }),
      thread_([this](const std::stop_token& stop) {
        while (sleep_for(100ms, stop)) sync_all(stop);
      }) {}

Result<> Nodes::add(const std::string& name, Amounts capacity, bool dedicated) {
  model::NodeTraits traits{name};
  if (dedicated) traits.taints.emplace_back("dedicated", "", "NoSchedule");
  return add(traits, capacity);
}

Result<> Nodes::add(const model::NodeTraits& traits, Amounts capacity) {
  const std::string& name = traits.name;
  Value room{{"cpu", format_milli(capacity.cpu)},
             {"memory", format_binary(capacity.memory)},
             {"pods", "250"}};
  if (traits.has_gpus) room["nvidia.com/gpu"] = "1";
  Value node{{"metadata",
              {{"name", name},
               {"labels", {{"kubernetes.io/hostname", name}, {"kubernetes.io/os", "linux"}}}}},
             {"status", {{"capacity", room}, {"allocatable", room}}}};
  node["status"]["conditions"].push_back({{"type", "Ready"}, {"status", "True"}});
  for (const auto& [key, value] : traits.labels) node["metadata"]["labels"][key] = value;
  for (const model::Taint& taint : traits.taints)
    node["spec"]["taints"].push_back({{"key", taint.key}, {"effect", taint.effect}});
  NA_TRY(plane_.client().send({.method = "POST", .path = "/api/v1/nodes", .body = node.dump()}));
  const std::scoped_lock lock(mutex_);
  capacities_[name] = capacity;
  return {};
}

void Nodes::set_demand(const std::string& ns, Demand demand) {
  const std::scoped_lock lock(mutex_);
  demands_[ns] = std::move(demand);
}

std::vector<PodUsage> Nodes::usage() const {
  const std::scoped_lock lock(mutex_);
  std::vector<PodUsage> pods;
  pods.reserve(running_.size());
  for (const auto& [uid, running] : running_) pods.push_back(running.usage);
  return pods;
}

void Nodes::sync_all(const std::stop_token& stop) {
  std::set<std::string> live;
  for (const auto& tracked : pods_->all()) {
    live.insert(tracked->pod.uid);
    sync(*tracked, stop);
  }
  const std::scoped_lock lock(mutex_);
  const auto gone = [&](const auto& entry) { return !live.contains(entry.first); };
  std::erase_if(running_, gone);
  std::erase_if(pod_memory_limits_, gone);
}

std::optional<Surroundings> Nodes::surroundings_of(const Tracked& tracked) const {
  const std::scoped_lock lock(mutex_);
  const std::string node = tracked.object["spec"].value("nodeName", "");
  if (!capacities_.contains(node)) return std::nullopt;
  Surroundings around{.capacity = capacities_.at(node),
                      .minor_version = plane_.minor_version(),
                      .now = wall_clock()};
  for (const auto& [uid, other] : running_) {
    if (other.node != node || uid == tracked.pod.uid) continue;
    for (const auto resource : model::kResources)
      around.used_by_others[resource] += other.allocated[resource];
  }
  const auto found = demands_.find(tracked.object["metadata"]["namespace"]);
  const std::string& first = tracked.pod.containers.front().name;
  if (const auto own = running_.find(tracked.pod.uid);
      own != running_.end() && tracked.pod.containers.front().running) {
    for (const ContainerUsage& container : own->second.usage.containers)
      around.cpu_seconds += container.name == first ? container.cpu_seconds : 0;
  }
  around.demand = [demand = found == demands_.end() ? Demand() : found->second, &tracked, &first,
                   at = around.now, start_up = start_up_demand(tracked.object, around.cpu_seconds)](
                      const std::string& container) {
    Usage usage = demand ? demand(tracked.pod.name, container, at) : kIdle;
    if (start_up && container == first) usage.cpu = *start_up;
    return usage;
  };
  return around;
}

/// A write that fails, as on a conflict, is made again from newer data at the next round.
void Nodes::sync(const Tracked& tracked, const std::stop_token& stop) {
  const std::optional<Surroundings> around = surroundings_of(tracked);
  if (!around) return;
  const Value& metadata = tracked.object["metadata"];
  const std::string path =
      kube::kPods.named(metadata["namespace"].get<std::string>(), tracked.pod.name);
  if (metadata.contains("deletionTimestamp")) {
    // A kubelet has freed a pod's room by the time that it deletes the pod.
    std::unique_lock lock(mutex_);
    running_.erase(tracked.pod.uid);
    lock.unlock();
    const Value options{{"gracePeriodSeconds", 0}, {"preconditions", {{"uid", tracked.pod.uid}}}};
    (void)plane_.client().send({.method = "DELETE", .path = path, .body = options.dump()}, stop);
    return;
  }
  const Value status = next_status(tracked.object, *around, pod_memory_limits_[tracked.pod.uid]);
  measure(tracked, *around, allocated(status));
  if (same_content(status, tracked.object["status"])) return;
  Value updated = tracked.object;
  updated["status"] = status;
  (void)plane_.client().send({.method = "PUT", .path = path + "/status", .body = updated.dump()},
                             stop);
}

void Nodes::measure(const Tracked& tracked, const Surroundings& around, Amounts granted) {
  const Value& metadata = tracked.object["metadata"];
  const Value owner =
      metadata.contains("ownerReferences") ? metadata["ownerReferences"][0] : Value::object();
  PodUsage usage{metadata["namespace"], tracked.pod.name, owner.value("kind", ""),
                 owner.value("name", "")};
  for (const model::Container& container : tracked.pod.containers) {
    if (container.running)
      usage.containers.emplace_back(container.name,
                                    capped(around.demand(container.name), container));
  }
  const std::scoped_lock lock(mutex_);
  Running& running = running_[tracked.pod.uid];
  for (ContainerUsage& container : usage.containers) {
    const auto before =
        std::ranges::find(running.usage.containers, container.name, &ContainerUsage::name);
    if (before == running.usage.containers.end()) continue;
    container.cpu_seconds =
        before->cpu_seconds +
        before->usage.cpu / 1e3 * seconds(around.now - running.usage.measured_at);
  }
  usage.measured_at = around.now;
  running = {tracked.object["spec"]["nodeName"], granted, std::move(usage)};
}

}  // namespace na::sandbox
