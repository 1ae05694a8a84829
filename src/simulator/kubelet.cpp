#include "simulator/kubelet.h"

#include <algorithm>

namespace na::simulator {
namespace {

using model::Container;
using model::ResizeState;

ResizeState answer_of(KubeletFault fault, const model::Pod& pod) {
  const auto any = [&](const auto& holds) { return std::ranges::any_of(pod.containers, holds); };
  const auto moves_request = [](const Container& one) {
    return one.spec.memory.request != one.in_force->memory.request;
  };
  const auto lowers_limit = [](const Container& one) {
    return one.spec.memory.limit < one.in_force->memory.limit;
  };
  switch (fault) {
    case KubeletFault::kDefers: return ResizeState::kDeferred;
    case KubeletFault::kInfeasible: return ResizeState::kInfeasible;
    case KubeletFault::kSwap:
      return any(moves_request) ? ResizeState::kInfeasible : ResizeState::kNone;
    case KubeletFault::kFileCache:
      return any(lowers_limit) ? ResizeState::kError : ResizeState::kNone;
    case KubeletFault::kHangs: return ResizeState::kInProgress;
    case KubeletFault::kErrors: return ResizeState::kError;
    default: return ResizeState::kNone;
  }
}

ResizeState answer_of(const model::NodeRoom& node, const model::Pod& pod) {
  std::vector<Container> granted = pod.containers;
  for (Container& container : granted) container.spec = *container.in_force;
  ResizeState answer = ResizeState::kNone;
  for (const model::Resource resource : model::kResources) {
    const model::Amount wanted = pod_total(pod, resource).request;
    if (wanted <= pod_total(pod, granted, resource).request) continue;
    if (wanted > node.node.allocatable[resource]) return ResizeState::kInfeasible;
    if (wanted > held_by(pod, resource).request + node.free[resource])
      answer = ResizeState::kDeferred;
  }
  return answer;
}

}  // namespace

void answer_resize(model::Pod& pod, const model::NodeRoom* node, KubeletFault fault) {
  const auto is_applied = [](const Container& one) { return one.in_force == one.spec; };
  ResizeState answer = ResizeState::kNone;
  if (!std::ranges::all_of(pod.containers, is_applied)) {
    answer = answer_of(fault, pod);
    if (answer == ResizeState::kNone && node != nullptr) answer = answer_of(*node, pod);
  }
  pod.resize = answer;
  if (answer != ResizeState::kNone) return;
  for (Container& container : pod.containers) container.in_force = container.spec;
  if (pod.resources && pod.resources->in_force) pod.resources->in_force = pod.resources->pod_level;
}

int run_containers(model::Pod& pod, const Demand& demand, const std::vector<Container>* cgroups,
                   history::Frame& frame) {
  int kills = 0;
  for (size_t i = 0; i < pod.containers.size(); ++i) {
    Container& container = pod.containers[i];
    const model::Sizes limits = cgroups != nullptr ? cgroups->at(i).spec : *container.in_force;
    if (!container.running) container.started_at = frame.at;
    model::PerResource<double> usage = demand(container);
    if (limits.cpu.limit > 0)
      usage.cpu = std::min(usage.cpu, static_cast<double>(limits.cpu.limit));
    const bool killed =
        limits.memory.limit > 0 && usage.memory > static_cast<double>(limits.memory.limit);
    container.running = !killed;
    if (killed) {
      container.oom_killed_at = frame.at;
      ++kills;
    } else {
      frame.readings.emplace_back(pod.name, container.name, usage);
    }
  }
  pod.ready = kills == 0;
  pod.starting = !pod.ready;
  return kills;
}

}  // namespace na::simulator
