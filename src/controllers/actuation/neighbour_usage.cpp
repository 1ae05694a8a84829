#include "controllers/actuation/neighbour_usage.h"

#include <cmath>

namespace na::controllers {
namespace {

constexpr Duration kNeighbourPeakHalfLife = 3 * kDay;

/// A pod's containers are taken together, as the kubelet does. Nothing if none has a sample.
std::optional<double> used_above_requests(const model::Pod& pod, const std::string& ns, bool shares,
                                          const sources::PodMetrics& metrics, Instant now) {
  std::optional<double> above;
  for (const model::Container& container : pod.containers) {
    const double usage = metrics.memory_of(ns, pod.name, container.name, now);
    if (history::is_gap(usage)) continue;
    const bool ours = container.resized_by_us.memory ||
                      (container.original && container.original->memory != container.spec.memory);
    const auto request = static_cast<double>(container.granted(model::Resource::kMemory).request);
    above = above.value_or(0) + (shares && ours ? 0 : usage - request);
  }
  return above;
}

}  // namespace

void NeighbourUsage::add(const sources::PodMetrics& metrics, const cluster::PodStore& pods,
                         const SharesMemory& shares, Instant now) {
  std::map<std::string, Node> latest;
  for (const std::string& ns : pods.namespaces()) {
    pods.for_each_in(ns, [&](const model::Pod& pod) {
      if (pod.finished || pod.node.empty()) return;
      Node& node = latest[pod.node];
      if (const auto above = used_above_requests(pod, ns, shares(pod), metrics, now))
        node = {node.peak + std::max(*above, 0.0), now};
    });
  }
  const Duration passed = std::max<Duration>(now - std::exchange(added_at_, now), 0s);
  const double kept = std::exp2(-seconds(passed) / seconds(kNeighbourPeakHalfLife));
  for (auto& [name, node] : latest) {
    const Node before = nodes_.contains(name) ? nodes_.at(name) : Node{0, now};
    node = {std::max(node.peak, before.peak * kept), std::max(node.sampled_at, before.sampled_at)};
  }
  nodes_ = std::move(latest);
}

std::optional<NeighbourUsage::ByNode> NeighbourUsage::by_node(Instant fresh_since) const {
  if (added_at_ < fresh_since) return std::nullopt;
  ByNode amounts;
  for (const auto& [name, node] : nodes_) {
    amounts[name] = node.sampled_at < fresh_since
                        ? std::nullopt
                        : std::optional(round_up(model::Resource::kMemory, node.peak));
  }
  return amounts;
}

}  // namespace na::controllers
