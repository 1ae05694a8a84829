#include "controllers/actuation/neighbour_usage.h"

#include <cmath>

namespace na::controllers {
namespace {

constexpr Duration kNeighbourPeakHalfLife = 3 * kDay;

/// Containers that we have not sized are taken together, as their requests may cover each other.
double used_above_requests(const model::Pod& pod, const std::string& ns,
                           const sources::PodMetrics& metrics, Instant now) {
  double above = 0;
  for (const model::Container& container : pod.containers) {
    const bool ours = container.resized_by_us.memory ||
                      (container.original && container.original->memory != container.spec.memory);
    const double usage = metrics.memory_of(ns, pod.name, container.name, now);
    if (!ours && !history::is_gap(usage))
      above += usage - static_cast<double>(container.granted(model::Resource::kMemory).request);
  }
  return std::max(above, 0.0);
}

}  // namespace

void NeighbourUsage::add(const sources::PodMetrics& metrics, const cluster::PodStore& pods,
                         Instant now) {
  std::map<std::string, double> latest;
  for (const std::string& ns : pods.namespaces()) {
    pods.for_each_in(ns, [&](const model::Pod& pod) {
      if (!pod.finished && !pod.node.empty())
        latest[pod.node] += used_above_requests(pod, ns, metrics, now);
    });
  }
  const Duration passed = std::max<Duration>(now - std::exchange(added_at_, now), 0s);
  const double kept = std::exp2(-seconds(passed) / seconds(kNeighbourPeakHalfLife));
  for (auto& [node, peak] : latest) {
    if (const auto before = peaks_.find(node); before != peaks_.end())
      peak = std::max(peak, before->second * kept);
  }
  peaks_ = std::move(latest);
}

std::optional<NeighbourUsage::ByNode> NeighbourUsage::by_node(Instant fresh_since) const {
  if (added_at_ < fresh_since) return std::nullopt;
  ByNode amounts;
  for (const auto& [node, peak] : peaks_) amounts[node] = round_up(model::Resource::kMemory, peak);
  return amounts;
}

}  // namespace na::controllers
