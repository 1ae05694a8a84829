#include "scan/node_pools.h"

#include <algorithm>
#include <map>

#include "api/core/objects.h"
#include "base/text.h"
#include "kube/informer.h"
#include "moves/plan.h"
#include "sizing/within_rules.h"

namespace na::scan {
namespace {

using model::Resource;

/// A workload's pods are sampled in groups, since a lone replica could not be moved.
constexpr int kGroupOfReplicas = 4;
constexpr size_t kFewestPodsOfAPool = 100;

std::string pool_name_of(json::View object, const model::Node& node) {
  for (const char* label :
       {"karpenter.sh/nodepool", "eks.amazonaws.com/nodegroup", "cloud.google.com/gke-nodepool",
        "kubernetes.azure.com/agentpool", "node.kubernetes.io/instance-type"}) {
    if (const json::View name = object["metadata"]["labels"][label]) return name.string();
  }
  return fmt::format("{:.0f} cores, {:.0f} GiB", static_cast<double>(node.allocatable.cpu) / 1e3,
                     static_cast<double>(node.allocatable.memory) / model::kGi);
}

class PoolReader {
 public:
  explicit PoolReader(std::span<const model::Target> targets) : targets_(targets) {
    for (size_t i = 0; i < targets.size(); ++i) {
      for (const auto& pod : targets[i].pods) target_of_[pod->uid] = i;
    }
  }

  void add_node(json::View object) {
    const model::Node node = api::decode_node(object);
    if (node.allocatable.cpu == 0 || node.allocatable.memory == 0) return;
    Pool& pool = pools_[pool_name_of(object, node)];
    pool_of_[node.name] = &pool;
    ++pool.nodes;
    pool.room_for_pods +=
        parse_integer(object["status"]["allocatable"]["pods"].text()).value_or(INT32_MAX);
    for (const Resource resource : model::kResources)
      pool.allocatable[resource] += node.allocatable[resource];
  }

  void add_pod(json::View object) {
    model::Pod pod = api::decode_pod(object);
    const auto found = pool_of_.find(pod.node);
    if (pod.finished || pod.deleting || found == pool_of_.end()) return;
    Pool& pool = *found->second;
    const auto scanned = target_of_.find(pod.uid);
    const std::optional<size_t> target =
        scanned != target_of_.end() ? std::optional(scanned->second) : std::nullopt;
    // Savings are counted against the templates, also once the operator has resized pods.
    if (target && !pod.daemon) {
      pod.containers = sizing::as_written(targets_[*target], std::move(pod.containers));
      for (model::Container& container : pod.containers) container.in_force.reset();
    }
    const simulator::Requests requests{held_by(pod, Resource::kCpu).request,
                                       held_by(pod, Resource::kMemory).request};
    if (pod.daemon || pod.resize_blocker == model::ResizeBlocker::kStaticPod) {
      for (const Resource resource : model::kResources)
        pool.of_daemons[resource] += requests[resource];
      --pool.room_for_pods;
      return;
    }
    if (target) {
      const auto [group, is_new] = last_group_.try_emplace({&pool, *target}, pool.sample.size());
      if (!is_new && pool.sample[group->second].workload.replicas < kGroupOfReplicas) {
        ++pool.sample[group->second].workload.replicas;
        return;
      }
      group->second = pool.sample.size();
    }
    pool.sample.push_back({target,
                           {.name = target ? targets_[*target].key() : pod.name,
                            .requests = requests,
                            .sized = {false, false},
                            .movable = moves::is_movable(pod),
                            // Both node autoscalers leave such a pod's node alone.
                            .evictable = pod.mobility != model::Mobility::kProtected ||
                                         pod.priority_class.starts_with("system-")}});
  }

  std::vector<Pool> finish(size_t most_pods) {
    std::vector<Pool> pools;
    size_t all_pods = 0;
    for (auto& [name, pool] : pools_) {
      pool.name = name;
      pool.room_for_pods = std::max<std::int64_t>(pool.room_for_pods / pool.nodes, 1);
      for (const Resource resource : model::kResources) {
        pool.allocatable[resource] /= pool.nodes;
        pool.of_daemons[resource] /= pool.nodes;
      }
      if (std::ranges::none_of(pool.sample,
                               [](const Pool::Pods& pods) { return pods.target.has_value(); }))
        pool.sample.clear();
      all_pods += pods_of(pool);
      pools.push_back(std::move(pool));
    }
    for (Pool& pool : pools) {
      const size_t pods = pods_of(pool);
      if (pods > 0)
        thin_out(pool, std::max(pods * most_pods / std::max(all_pods, pods),
                                std::min(kFewestPodsOfAPool, most_pods)));
    }
    return pools;
  }

 private:
  static size_t pods_of(const Pool& pool) {
    size_t pods = 0;
    for (const Pool::Pods& group : pool.sample) pods += group.workload.replicas;
    return pods;
  }

  /// Takes every so-manieth group in order of size, and joins those of one workload again.
  static void thin_out(Pool& pool, size_t most_pods) {
    const size_t pods = pods_of(pool);
    const double share = std::min(static_cast<double>(most_pods) / static_cast<double>(pods), 1.0);
    std::vector<Pool::Pods> groups = std::exchange(pool.sample, {});
    std::ranges::stable_sort(groups, {}, [](const Pool::Pods& group) {
      return std::tuple(group.workload.requests.cpu, group.workload.requests.memory, group.target);
    });
    double due = 0.5;
    for (Pool::Pods& group : groups) {
      due += share;
      if (due < 1) continue;
      due -= 1;
      const auto same = group.target
                            ? std::ranges::find(pool.sample, group.target, &Pool::Pods::target)
                            : pool.sample.end();
      if (same == pool.sample.end()) {
        pool.sample.push_back(std::move(group));
      } else {
        same->workload.replicas += group.workload.replicas;
      }
    }
    pool.scale =
        static_cast<double>(pods) / static_cast<double>(std::max<size_t>(pods_of(pool), 1));
  }

  std::span<const model::Target> targets_;
  std::map<std::string, size_t> target_of_;  ///< By a pod's UID.
  std::map<std::string, Pool> pools_;
  std::map<std::string, Pool*> pool_of_;  ///< By node.
  std::map<std::pair<const Pool*, size_t>, size_t> last_group_;
};

}  // namespace

Result<std::vector<Pool>> read_pools(kube::Client& client, std::span<const model::Target> targets,
                                     size_t most_pods) {
  PoolReader reader(targets);
  NA_TRY(kube::list_each(client, {.path = "/api/v1/nodes"},
                         std::bind_front(&PoolReader::add_node, &reader)));
  NA_TRY(kube::list_each(client, {.path = kube::kPods.all()},
                         std::bind_front(&PoolReader::add_pod, &reader)));
  return reader.finish(most_pods);
}

}  // namespace na::scan
