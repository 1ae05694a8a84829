#include "simulator/cluster.h"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "model/pod_level.h"

namespace na::simulator {
namespace {

using model::Amount;
using model::Container;
using model::Pod;
using model::Resource;
using model::Size;

constexpr std::array kParts{&Size::request, &Size::limit};
constexpr Duration kTimePerPod = 1min;

/// Without a surge, the old pod goes before the new one is made.
const Pod* gone_before_replacement(const Workload& workload, const std::string& key) {
  const Replica* old = workload.find(key);
  return old != nullptr && workload.spec.update.surge == 0 ? old->pod.get() : nullptr;
}

bool awaits_kubelet(const Pod& pod) {
  return pod.resize != model::ResizeState::kNone ||
         std::ranges::any_of(pod.containers,
                             [](const Container& one) { return one.in_force != one.spec; });
}

}  // namespace

void Cluster::count(const Pod& pod, Amount sign) {
  for (const Resource resource : model::kResources) {
    const Size held = held_by(pod, resource);
    held_on_[pod.node][resource] += sign * held.request;
    for (const auto part : kParts) held_[resource].*part += sign * held.*part;
  }
}

std::optional<model::NodeRoom> Cluster::room_on(const std::string& node, const Pod* without) const {
  const auto known = nodes.find(node);
  if (known == nodes.end()) return std::nullopt;
  const model::Node& it = known->second.node;
  model::NodeRoom room{it, it.allocatable, it.allocatable};
  const auto held = held_on_.find(node);
  for (const Resource resource : model::kResources) {
    room.free[resource] -= known->second.others[resource];
    if (held != held_on_.end()) room.free[resource] -= held->second[resource];
    if (without != nullptr) room.free[resource] += held_by(*without, resource).request;
  }
  return room;
}

std::vector<model::Quota> Cluster::quotas_now(const Pod* without) const {
  std::vector<model::Quota> present = quotas;
  for (model::Quota& quota : present) {
    quota.free = quota.hard;
    for (const Resource resource : model::kResources) {
      const Size gone = without != nullptr ? held_by(*without, resource) : Size();
      for (const auto part : kParts) {
        Amount& free = quota.free[resource].*part;
        if (free < model::kLargestAmount) free -= held_[resource].*part - gone.*part;
      }
    }
  }
  return present;
}

Pod Cluster::new_pod(const Workload& workload, const std::string& key, const std::string& node,
                     Instant now) const {
  const model::Target& spec = workload.spec;
  const model::KindTraits& kind = spec.kind.traits();
  const std::string stable_name = workload.recorded ? key : fmt::format("{}-{}", spec.name, key);
  const std::string uid = fmt::format("{}-{}", stable_name, now.time_since_epoch() / 1s);
  Pod pod{.name = workload.recorded || kind.stable_names ? stable_name : uid,
          .uid = uid,
          .owner_uid = spec.uid,
          .containers = spec.template_containers,
          .running = true,
          .ready = true,
          .daemon = kind.one_per_node,
          .created_at = now,
          .node = node,
          .restart_stamp = spec.update.restart_stamp};
  pod.containers.append_range(workload.injected);
  apply_defaults(limit_ranges, pod.containers);
  if (workload.pod_level != model::Sizes()) {
    pod.resources = {.pod_level = workload.pod_level};
    pod.resize_blocker = model::ResizeBlocker::kPodLevelResources;
    inherit_pod_level(workload.pod_level, pod.containers);
  }

  const std::vector<Container> written = pod.containers;
  const Pod* gone = gone_before_replacement(workload, key);
  if (webhook) {
    set_containers(pod, webhook({workload, pod, quotas_now(gone),
                                 pod.daemon ? room_on(node, gone) : std::nullopt}));
  }
  pod.sized_at_creation = pod.containers != written;
  for (const auto& [container, as_written] : std::views::zip(pod.containers, written)) {
    if (container != as_written) container.original = as_written.spec;
  }
  return pod;
}

void Cluster::start_pod(Workload& workload, const std::string& key, Pod pod) {
  for (Container& container : pod.containers) {
    container.in_force = container.spec;
    container.running = true;
    container.started_at = workload.recorded ? std::nullopt : std::optional(pod.created_at);
  }
  if (pod.resources && pod.has_pod_level()) {
    const auto node = nodes.find(pod.node);
    const int kubelet = node != nodes.end() ? node->second.node.kubelet_minor : 0;
    const bool resizable =
        support.pod_level && (kubelet == 0 || model::ResizeSupport::of_version(kubelet).pod_level);
    pod.resources->fixed = {!resizable, !resizable};
    if (resizable) pod.resources->in_force = pod.resources->pod_level;
  }
  Replica* replica = workload.find(key);
  if (replica == nullptr) {
    const auto place = std::ranges::lower_bound(workload.replicas, key, {}, &Replica::key);
    replica = &*workload.replicas.emplace(place, key);
  }
  replica->at_start = pod.containers;
  update_pod(*replica, std::move(pod));
}

void Cluster::remove_replica(Workload& workload, const std::string& key) {
  const Replica* replica = workload.find(key);
  count(*replica->pod, -1);
  workload.replicas.erase(workload.replicas.begin() + (replica - workload.replicas.data()));
}

void Cluster::update_pod(Replica& replica, Pod pod) {
  if (replica.pod) count(*replica.pod, -1);
  count(pod, 1);
  pod.version = std::to_string(++version_);
  replica.pod = std::make_shared<const Pod>(std::move(pod));
}

void Cluster::resize(Replica& replica, const std::vector<Container>& wanted, Instant now) {
  Pod pod = *replica.pod;
  std::vector<Container> containers = pod.containers;
  for (const auto& [container, as_wanted] : std::views::zip(containers, wanted)) {
    for (const Resource resource : model::kResources) {
      if (container.spec[resource] == as_wanted.spec[resource]) continue;
      if (pod.has_pod_level() && !container.original) container.original = container.spec;
      container.spec[resource] = as_wanted.spec[resource];
      container.boosted_from = as_wanted.boosted_from;
      container.resized_by_us[resource] = true;
      container.resized_by_others_at[resource].reset();
    }
  }
  set_containers(pod, std::move(containers));
  pod.resized_at = align_down(now, 1s) + 1s;
  update_pod(replica, std::move(pod));
}

std::string Cluster::set_minimum(Workload& workload, const horizontal::MinimumChange& change) {
  model::Hpa& hpa = workload.spec.hpas.front();
  if (std::exchange(hpa.min_replicas, change.min_replicas) != change.min_replicas)
    hpa.minimum_set_by.clear();
  hpa.raised = change.raised;
  return hpa.version = std::to_string(++version_);
}

void Cluster::restart(Workload& workload, const std::string& stamp) {
  workload.spec.update.restart_stamp = stamp;
  ++workload.spec.update.generation;
}

bool Cluster::can_start(const Pod& pod, const Pod* without) const {
  const auto node = nodes.find(pod.node);
  const std::vector<model::Quota> present = quotas_now(without);
  return std::ranges::all_of(model::kResources, [&](Resource resource) {
    const Size total = pod_total(pod, resource);
    const auto has_room = [&](const model::Quota& quota) {
      return total.request <= quota.free[resource].request &&
             total.limit <= quota.free[resource].limit;
    };
    return std::ranges::all_of(present, has_room) &&
           (node == nodes.end() || total.request <= node->second.node.allocatable[resource]);
  });
}

void Cluster::roll(Workload& workload, Instant now) {
  std::int64_t pods =
      std::max<std::int64_t>((now - std::exchange(workload.rolled_at, now)) / kTimePerPod, 1);
  workload.blocked = false;
  for (const Replica& old : workload.replicas) {
    if (old.pod->restart_stamp == workload.spec.update.restart_stamp) continue;
    Pod pod = new_pod(workload, old.key, old.pod->node, now);
    workload.blocked = !can_start(pod, gone_before_replacement(workload, old.key));
    if (workload.blocked) return;
    start_pod(workload, old.key, std::move(pod));
    if (--pods == 0) return;
  }
}

void Cluster::run_controllers(Instant now) {
  for (Workload& workload : workloads) roll(workload, now);
  for (Workload& workload : workloads) {
    for (Replica& replica : workload.replicas) run_kubelet(replica);
  }
}

void Cluster::run_kubelet(Replica& replica) {
  if (!awaits_kubelet(*replica.pod)) return;
  Pod pod = *replica.pod;
  const std::optional<model::NodeRoom> room = room_on(pod.node);
  answer_resize(pod, room ? &*room : nullptr,
                room ? nodes.at(pod.node).fault : KubeletFault::kNone);
  update_pod(replica, std::move(pod));
}

history::Frame Cluster::run_pods(
    Workload& workload,
    const std::function<model::PerResource<double>(const Replica&, const Container&)>& demand,
    Instant now) {
  history::Frame frame{now};
  for (Replica& replica : workload.replicas) {
    Pod pod = *replica.pod;
    const auto node = nodes.find(pod.node);
    const bool keeps_cgroup =
        node != nodes.end() && node->second.fault == KubeletFault::kKeepsCgroup;
    workload.kills += run_containers(
        pod, [&](const Container& container) { return demand(replica, container); },
        keeps_cgroup ? &replica.at_start : nullptr, frame);
    if (workload.is_ready) {
      pod.ready = pod.ready && workload.is_ready(replica);
      pod.starting = !pod.ready;
      if (pod.ready != replica.pod->ready || !pod.readiness_changed_after)
        pod.readiness_changed_after = now - pod.created_at;
    }
    if (pod.containers != replica.pod->containers || pod.ready != replica.pod->ready ||
        pod.readiness_changed_after != replica.pod->readiness_changed_after)
      update_pod(replica, std::move(pod));
  }
  return frame;
}

model::Target Cluster::target_of(const Workload& workload) const {
  model::Target target = target_without_nodes(workload);
  for (const auto& pod : target.pods) {
    if (auto room = room_on(pod->node)) target.nodes.try_emplace(pod->node, std::move(*room));
  }
  return target;
}

model::Target Cluster::target_without_nodes(const Workload& workload) const {
  model::Target target = workload.spec;
  target.limit_ranges = limit_ranges;
  apply_defaults(limit_ranges, target.template_containers);
  target.quotas = quotas_now();
  target.largest_node = largest_node;

  model::Update& update = target.update;
  update.observed_generation = update.generation;
  update.wanted = std::ssize(workload.replicas);
  update.existing = update.wanted + (workload.blocked ? 1 : 0);
  update.updated = update.available = 0;
  target.pods.reserve(workload.replicas.size());
  for (const Replica& replica : workload.replicas) {
    const Pod& pod = *target.pods.emplace_back(replica.pod);
    update.updated += pod.restart_stamp == update.restart_stamp ? 1 : 0;
    update.available += pod.ready ? 1 : 0;
  }
  std::ranges::sort(target.pods, {}, &Pod::name);
  return target;
}

}  // namespace na::simulator
