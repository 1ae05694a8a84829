#include <algorithm>

#include "backtest/fleet/rules.h"
#include "simulator/simulation.h"

namespace na::backtest {
namespace {

using model::Resource;

/// Keeps a Simulation's pods and nodes in step with a FleetRun's.
class OurRule final : public FleetRule {
 public:
  OurRule(const Fleet& fleet, const model::Settings& settings, const forecast::Factory& forecasters)
      : created_(fleet.pods()), pods_of_(fleet.workloads.size()) {
    simulation_.kubelets_answer_at_once = true;
    simulation_.cluster.largest_node = fleet.nodes.size;
    for (const FleetWorkload& workload : fleet.workloads) {
      model::Container container{.name = "app"};
      model::Settings own = settings;
      for (const Resource resource : model::kResources) {
        container.spec[resource].request = workload.requests[resource];
        own.collected[resource] = workload.sized[resource] && !workload.usage.empty();
        model::ResourcePolicy& policy = own.policies[resource];
        policy.min = std::clamp(workload.least[resource], policy.min, policy.max);
      }
      const std::string name = fmt::format("w{}", autoscalers_.size());
      autoscalers_.push_back(&simulation_.add(
          {.spec = {.name = name,
                    .template_containers = {container},
                    .update = {.kind = model::Update::Kind::kRolling, .surge = 1}}},
          own, forecasters));
    }
  }

  simulator::Requests create(const FleetRun& run, size_t pod) override {
    const FleetRun::Pod& it = run.pods()[pod];
    model::Pod& created = created_[pod] = simulation_.cluster.new_pod(
        autoscalers_[it.workload]->workload, key_of(it.replica), "", run.now());
    // Short, for speed, and never the same twice, though a pod may be replaced twice in one step.
    created.name = created.uid = std::to_string(++pods_created_);
    if (!run.fleet().workloads[it.workload].movable) created.mobility = model::Mobility::kLocalData;
    return requests_of(created);
  }

  void started(const FleetRun& run, size_t pod) override {
    const FleetRun::Pod& it = run.pods()[pod];
    model::Pod created = std::move(created_[pod]);
    created.node = it.node->name;
    for (const Resource resource : model::kResources)
      created.containers.front().spec[resource].request = it.requests[resource];
    simulation_.cluster.nodes.try_emplace(
        created.node, model::Node{created.node, "pool", run.fleet().nodes.size});
    simulation_.cluster.start_pod(autoscalers_[it.workload]->workload, key_of(it.replica),
                                  std::move(created));
    if (std::cmp_equal(pods_of_[it.workload].size(), it.replica))
      pods_of_[it.workload].push_back(pod);
  }

  void act(FleetRun& run) override {
    follow_nodes(run);
    simulation_.move_pod = [&](simulator::Autoscaler& autoscaler, const model::Pod& pod) {
      const auto& replicas = autoscaler.workload.replicas;
      const auto replica = std::ranges::find(
          replicas, pod.uid, [](const simulator::Replica& one) { return one.pod->uid; });
      const bool moved = run.move(pods_of_[autoscaler.id][replica - replicas.begin()],
                                  FleetRun::Order::kRoomFirst);
      follow_nodes(run);
      return moved;
    };
    simulation_.reconcile(run.now());
    pass_on_sizes(run);
    roll_out(run);
  }

  void observe(const FleetRun& run, size_t step) override {
    constexpr int kStaleSteps = 3;
    history::Frame frame{run.now()};
    for (const auto& [workload, autoscaler] :
         std::views::zip(run.fleet().workloads, autoscalers_)) {
      const auto [cpu, memory] = workload.usage_at(step);
      const bool sampled = !history::is_gap(cpu) || !history::is_gap(memory);
      autoscaler->health = {run.now() - kStaleSteps * run.fleet().step, sampled};
      if (!sampled) continue;
      frame.readings.clear();
      for (const simulator::Replica& replica : autoscaler->workload.replicas)
        frame.readings.push_back({replica.pod->name, "app", {cpu, memory}});
      simulation_.observe(*autoscaler, frame);
    }
  }

 private:
  /// So that replicas sort by their number.
  static std::string key_of(int replica) { return fmt::format("{:07}", replica); }

  static simulator::Requests requests_of(const model::Pod& pod) {
    const model::Sizes& sizes = pod.containers.front().spec;
    return {sizes.cpu.request, sizes.memory.request};
  }

  /// Room that is held for a replacement is someone else's pod, to the operator.
  void follow_nodes(const FleetRun& run) {
    auto& nodes = simulation_.cluster.nodes;
    nodes.clear();
    for (const simulator::NodePool::Node& node : run.nodes()) {
      simulator::Node& own = nodes[node.name] = {{node.name, "pool", run.fleet().nodes.size}};
      for (const simulator::NodePool::Pod& pod : node.pods) {
        for (const Resource resource : model::kResources)
          own.others[resource] += pod.id >= run.pods().size() ? pod.requests[resource] : 0;
      }
    }
  }

  /// The kubelets have accepted all of them, so they fit once the cuts have been made.
  void pass_on_sizes(FleetRun& run) {
    std::vector<std::pair<size_t, simulator::Requests>> left;
    for (const auto& [autoscaler, pods] : std::views::zip(autoscalers_, pods_of_)) {
      for (auto&& [replica, pod] : std::views::zip(autoscaler->workload.replicas, pods)) {
        simulation_.cluster.run_kubelet(replica);
        const model::Container& container = replica.pod->containers.front();
        const simulator::Requests granted{container.granted(Resource::kCpu).request,
                                          container.granted(Resource::kMemory).request};
        if (granted != run.pods()[pod].requests) left.emplace_back(pod, granted);
      }
    }
    while (std::erase_if(left, [&](const auto& one) { return run.resize(one.first, one.second); }) >
           0) {
    }
  }

  /// For the strategies that restart a workload.
  void roll_out(FleetRun& run) {
    for (const auto& [autoscaler, pods] : std::views::zip(autoscalers_, pods_of_)) {
      const simulator::Workload& workload = autoscaler->workload;
      for (size_t i = 0; i < pods.size(); ++i) {
        if (workload.replicas[i].pod->restart_stamp != workload.spec.update.restart_stamp)
          run.move(pods[i], FleetRun::Order::kRoomFirst);
      }
    }
  }

  simulator::Simulation simulation_;
  std::vector<simulator::Autoscaler*> autoscalers_;  ///< By workload.
  std::vector<model::Pod> created_;                  ///< By pod.
  std::vector<std::vector<size_t>> pods_of_;         ///< By workload, then replica.
  std::int64_t pods_created_ = 0;
};

}  // namespace

FleetScore simulate_ours(const Fleet& fleet, const model::Settings& settings,
                         const forecast::Factory& forecasters, const PlacementSink& placements) {
  OurRule rule(fleet, settings, forecasters);
  return FleetRun::score(fleet, rule, placements);
}

}  // namespace na::backtest
