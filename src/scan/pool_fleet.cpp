#include "scan/pool_fleet.h"

#include <algorithm>

#include "sizing/scope.h"

namespace na::scan {
namespace {

using model::Resource;

/// A full node is what the simulation is about. Any other hold would keep the operator from sizing
/// it.
bool is_free_to_size(const backtest::Review& review, Resource resource) {
  const std::optional<backtest::Finding>& finding = review.findings[resource];
  return finding && (finding->hold.empty() || finding->hold == name_of(model::Reason::kNodeFull));
}

/// What the pod would take with nothing for the containers that are sized, as for an init
/// container.
model::Amount least_total(const model::Target& target, const ScanResult& result,
                          Resource resource) {
  const model::Pod& pod = **std::ranges::find_if(target.pods, &model::Pod::running);
  std::vector<model::Container> containers = pod.containers;
  for (model::Container& container : containers) {
    if (std::ranges::contains(result.reviews, container.name, &backtest::Review::container))
      container.spec[resource].request = 0;
  }
  return pod_total(pod, containers, resource).request;
}

/// `workload` is a sample of the target's pods, and gets that share of its load and its bounds.
void put_under_hpa(const backtest::FleetWorkload& whole, const model::Target& target,
                   size_t first_step, backtest::FleetWorkload& workload) {
  const double share =
      static_cast<double>(workload.replicas) /
      static_cast<double>(std::ranges::count_if(target.pods, &model::Pod::running));
  model::Hpa& hpa = workload.hpa.emplace(*whole.hpa);
  for (int* bound : {&hpa.min_replicas, &hpa.max_replicas})
    *bound = std::max(static_cast<int>(std::lround(*bound * share)), 1);
  hpa.max_replicas = std::max(hpa.max_replicas, workload.replicas);
  workload.start_up = whole.start_up;
  workload.requests.cpu = std::max(workload.requests.cpu, whole.requests.cpu);
  for (auto&& [own, total] :
       std::views::zip(workload.usage | std::views::drop(first_step), whole.usage))
    own.cpu = static_cast<float>(total.cpu * share);
}

}  // namespace

std::optional<backtest::Fleet> fleet_of(const Pool& pool, std::span<const model::Target> targets,
                                        std::span<const Result<ScanResult>> results, Duration step,
                                        simulator::NodePool::Options nodes) {
  const auto result_of = [&](const Pool::Pods& pods) {
    // Runs come and go, which the simulation cannot follow, so they count as they are now.
    return pods.target && results[*pods.target] && !targets[*pods.target].runs_to_completion
               ? &*results[*pods.target]
               : nullptr;
  };
  backtest::Fleet fleet{.start = Instant::max(), .step = step, .nodes = nodes};
  Instant end = Instant::min();
  for (const Pool::Pods& pods : pool.sample) {
    if (const ScanResult* result = result_of(pods)) {
      fleet.start = std::min(fleet.start, result->first_at);
      end = std::max(end, result->first_at + std::ssize(result->pod_usage) * step);
    }
  }
  fleet.nodes.most_pods = pool.room_for_pods;
  for (const Resource resource : model::kResources)
    fleet.nodes.size[resource] = pool.allocatable[resource] - pool.of_daemons[resource];
  if (end < fleet.start || fleet.nodes.size.cpu <= 0 || fleet.nodes.size.memory <= 0)
    return std::nullopt;
  fleet.steps = static_cast<size_t>((end - fleet.start) / step);

  for (const Pool::Pods& pods : pool.sample) {
    backtest::FleetWorkload& workload = fleet.workloads.emplace_back(pods.workload);
    const ScanResult* result = result_of(pods);
    if (result == nullptr) continue;
    const size_t first_step = (result->first_at - fleet.start) / step;
    workload.usage.assign(first_step, backtest::kNoUsage);
    workload.usage.append_range(result->pod_usage);
    workload.usage.resize(fleet.steps, backtest::kNoUsage);
    for (const Resource resource : model::kResources) {
      workload.sized[resource] = std::ranges::all_of(
          result->reviews, [&](const auto& review) { return is_free_to_size(review, resource); });
      workload.least[resource] = least_total(targets[*pods.target], *result, resource);
    }
    const model::Target& target = targets[*pods.target];
    const auto scaled_on = [&](const backtest::Review& review) {
      return sizing::scaled_on(target, review.container, Resource::kCpu) != nullptr;
    };
    // Sizing beside an HPA can be judged only with a model of it.
    if (result->under_hpa) {
      put_under_hpa(*result->under_hpa, target, first_step, workload);
    } else if (std::ranges::any_of(result->reviews, scaled_on)) {
      workload.sized.cpu = false;
    }
  }
  return fleet;
}

}  // namespace na::scan
