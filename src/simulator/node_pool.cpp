#include "simulator/node_pool.h"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

namespace na::simulator {
namespace {

constexpr size_t kNodesTried = 6;
constexpr size_t kPartRemovedAtOnce = 10;
// Cluster Autoscaler's defaults.
constexpr Duration kUnneededFor = 10min;
constexpr Duration kDelayAfterAdding = 10min;

void add(Requests& sum, Requests more, model::Amount sign = 1) {
  for (const model::Resource resource : model::kResources) sum[resource] += sign * more[resource];
}

}  // namespace

bool NodePool::fits(Requests requested, Requests more) const {
  return requested.cpu + more.cpu <= options_.size.cpu &&
         requested.memory + more.memory <= options_.size.memory;
}

/// As the scheduler's LeastAllocated has it.
double NodePool::fullness(Requests requested) const {
  return static_cast<double>(requested.cpu) / static_cast<double>(options_.size.cpu) +
         static_cast<double>(requested.memory) / static_cast<double>(options_.size.memory);
}

NodePool::Node& NodePool::schedule(const Pod& pod, Instant now) {
  const auto rank = [&](const Node& node) {
    return std::pair(node.ready_at > now, fullness(node.requested));
  };
  Node* chosen = nullptr;
  for (Node& node : nodes_) {
    if (!node.draining && std::ssize(node.pods) < options_.most_pods &&
        fits(node.requested, pod.requests) && (chosen == nullptr || rank(node) < rank(*chosen)))
      chosen = &node;
  }
  if (chosen == nullptr) {
    chosen = &nodes_.emplace_back(fmt::format("node-{}", ++added_),
                                  now == start_ ? now : now + options_.start_up);
    added_at_ = now;
  }
  chosen->pods.push_back(pod);
  add(chosen->requested, pod.requests);
  return *chosen;
}

void NodePool::remove(Node& node, size_t pod) {
  const auto found = std::ranges::find(node.pods, pod, &Pod::id);
  add(node.requested, found->requests, -1);
  node.pods.erase(found);
}

bool NodePool::resize(Node& node, size_t pod, Requests requests) const {
  Pod& resized = *std::ranges::find(node.pods, pod, &Pod::id);
  Requests growth = requests;
  add(growth, resized.requests, -1);
  if (!fits(node.requested, growth)) return false;
  resized.requests = requests;
  add(node.requested, growth);
  return true;
}

bool NodePool::could_drain(const Node& node, Instant now) const {
  if (node.ready_at > now || !std::ranges::all_of(node.pods, &Pod::evictable)) return false;
  struct Other {
    Requests requested;
    std::int64_t pods;
  };
  std::vector<Other> others;
  others.reserve(nodes_.size());
  for (const Node& other : nodes_) {
    if (&other != &node && other.ready_at <= now)
      others.emplace_back(other.requested, std::ssize(other.pods));
  }
  return std::ranges::all_of(node.pods, [&](const Pod& pod) {
    Other* emptiest = nullptr;
    for (Other& other : others) {
      if (other.pods < options_.most_pods && fits(other.requested, pod.requests) &&
          (emptiest == nullptr || fullness(other.requested) < fullness(emptiest->requested)))
        emptiest = &other;
    }
    if (emptiest == nullptr) return false;
    add(emptiest->requested, pod.requests);
    ++emptiest->pods;
    return true;
  });
}

std::vector<NodePool::Node*> NodePool::candidates(Instant now) {
  std::vector<Node*> found;
  for (Node& node : nodes_) {
    const bool unneeded = std::ranges::all_of(model::kResources, [&](model::Resource resource) {
      return static_cast<double>(node.requested[resource]) <
             options_.unneeded_below * static_cast<double>(options_.size[resource]);
    });
    node.unneeded_since = unneeded ? node.unneeded_since.value_or(now) : std::optional<Instant>();
    const bool is_due = unneeded && now - *node.unneeded_since >= kUnneededFor &&
                        now - added_at_ >= kDelayAfterAdding;
    if ((options_.consolidation == Consolidation::kKarpenter || is_due) &&
        std::ranges::all_of(node.pods, &Pod::evictable))
      found.push_back(&node);
  }
  std::ranges::stable_sort(found, {}, [&](const Node* node) { return fullness(node->requested); });
  if (options_.consolidation == Consolidation::kKarpenter)
    found.resize(std::min(found.size(), kNodesTried));
  return found;
}

void NodePool::consolidate(Instant now, const std::function<void(size_t)>& evict) {
  if (options_.consolidation == Consolidation::kNone) return;
  size_t left = std::max<size_t>(nodes_.size() / kPartRemovedAtOnce, 1);
  for (Node* node : candidates(now)) {
    std::ranges::stable_sort(node->pods, std::greater(),
                             [&](const Pod& pod) { return fullness(pod.requests); });
    if (!could_drain(*node, now)) continue;
    node->draining = true;
    while (!node->pods.empty()) evict(node->pods.front().id);
    nodes_.remove_if([&](const Node& one) { return &one == node; });
    if (--left == 0) return;
  }
}

}  // namespace na::simulator
