#include "backtest/fleet/run.h"

#include <algorithm>
#include <set>

#include "backtest/score.h"
#include "base/text.h"

namespace na::backtest {
namespace {

using model::PerResource;
using model::Resource;
using simulator::NodePool;

class FleetTally {
 public:
  void add(const FleetRun& run, size_t step) {
    const Fleet& fleet = run.fleet();
    ++steps_;
    const std::int64_t day = (run.now() - fleet.start) / kDay;
    for (const NodePool::Node& node : run.nodes()) {
      PerResource<double> used;
      for (const NodePool::Pod& placed : node.pods) {
        if (placed.id >= run.pods().size()) continue;  // Room that is held for a replacement.
        add_pod(fleet.workloads[run.pods()[placed.id].workload].usage_at(step), placed.requests,
                node.ready_at <= run.now(), used);
      }
      ++node_steps_;
      for (const Resource resource : model::kResources) {
        used_[resource] += used[resource];
        requested_[resource] += static_cast<double>(node.requested[resource]);
        if (used[resource] > static_cast<double>(fleet.nodes.size[resource]))
          overruns_[resource].emplace(node.name, day);
      }
    }
  }

  FleetScore score(const Fleet& fleet, std::int64_t moves, std::int64_t resizes) const {
    const double days_a_step = seconds(fleet.step) / seconds(kDay);
    const double pod_days = static_cast<double>(fleet.pods()) * steps_ * days_a_step;
    FleetScore score{.node_hours = node_steps_ * days_a_step * 24,
                     .mean_nodes = node_steps_ / steps_,
                     .moves = static_cast<double>(moves) / pod_days,
                     .resizes = static_cast<double>(resizes) / pod_days};
    for (const Resource resource : model::kResources) {
      const double capacity = node_steps_ * static_cast<double>(fleet.nodes.size[resource]);
      score.requested[resource] = requested_[resource] / capacity;
      if (used_[resource] == 0) continue;
      score.paid[resource] = capacity / used_[resource];
      score.time_short[resource] = short_[resource] / samples_[resource];
      score.overruns[resource] =
          static_cast<double>(overruns_[resource].size()) / (node_steps_ * days_a_step);
    }
    return score;
  }

 private:
  void add_pod(PerResource<float> usage, simulator::Requests requests, bool runs,
               PerResource<double>& used) {
    for (const Resource resource : model::kResources) {
      if (history::is_gap(usage[resource])) continue;
      ++samples_[resource];
      used[resource] += usage[resource];
      if (!runs || usage[resource] > static_cast<float>(requests[resource])) ++short_[resource];
    }
  }

  double steps_ = 0;
  double node_steps_ = 0;
  PerResource<double> used_;
  PerResource<double> requested_;
  PerResource<double> samples_;
  PerResource<double> short_;
  PerResource<std::set<std::pair<std::string, std::int64_t>>> overruns_;
};

/// Each workload has a time of day of its own.
bool is_released(const Fleet& fleet, const FleetWorkload& workload, Instant now) {
  const Duration time_of_day =
      static_cast<std::int64_t>(stable_hash(workload.name) % (kDay / 1min)) * 1min;
  return fleet.daily_releases && (now.time_since_epoch() + kDay - time_of_day) % kDay < fleet.step;
}

}  // namespace

FleetScore FleetRun::score(const Fleet& fleet, FleetRule& rule, const PlacementSink& placements) {
  FleetRun run(fleet, rule);
  FleetTally tally;
  const Instant scored_from = fleet.start + warm_up(fleet.time_of(fleet.steps) - fleet.start);
  std::vector<std::pair<std::string, simulator::Requests>> told(placements ? fleet.pods() : 0);
  for (size_t step = 0; step < fleet.steps; ++step) {
    step == 0 ? run.create_pods() : run.advance(step);
    if (run.now_ >= scored_from) {
      tally.add(run, step);
    } else {
      run.moves_ = run.resizes_ = 0;
    }
    for (auto&& [pod, before] : std::views::zip(run.pods_, told)) {
      if (before.second == pod.requests && before.first == pod.node->name) continue;
      before = {pod.node->name, pod.requests};
      placements(
          {run.now_, fleet.workloads[pod.workload], pod.replica, pod.node->name, pod.requests});
    }
    rule.observe(run, step);
  }
  return tally.score(fleet, run.moves_, run.resizes_);
}

/// Workloads take turns, as the scheduler's spreading of each one's replicas would have it.
void FleetRun::create_pods() {
  for (int replica = 0; pods_.size() < fleet_.pods(); ++replica) {
    for (size_t i = 0; i < fleet_.workloads.size(); ++i) {
      if (replica < fleet_.workloads[i].replicas) pods_.emplace_back(i, replica);
    }
  }
  waiting_.resize(pods_.size());
  for (size_t pod = 0; pod < pods_.size(); ++pod) replace(pod, Order::kEvictFirst, false);
}

void FleetRun::advance(size_t step) {
  now_ = fleet_.time_of(step);
  for (size_t pod = 0; pod < pods_.size(); ++pod) {
    if (waiting_[pod].node != nullptr && waiting_[pod].node->ready_at <= now_) start(pod);
  }
  rule_.act(*this);
  for (size_t pod = 0; fleet_.daily_releases && pod < pods_.size(); ++pod) {
    if (is_released(fleet_, fleet_.workloads[pods_[pod].workload], now_))
      replace(pod, Order::kRoomFirst, false);
  }
  pool_.consolidate(now_, [&](size_t pod) { replace(pod, Order::kEvictFirst, true); });
}

bool FleetRun::resize(size_t pod, simulator::Requests requests) {
  if (!pool_.resize(*pods_[pod].node, pod, requests)) return false;
  pods_[pod].requests = requests;
  ++resizes_;
  return true;
}

bool FleetRun::replace(size_t pod, Order order, bool is_move) {
  Waiting& next = waiting_[pod];
  if (order == Order::kEvictFirst && pods_[pod].node != nullptr)
    NodePool::remove(*std::exchange(pods_[pod].node, nullptr), pod);
  if (next.node == nullptr) {
    simulator::Requests requests = rule_.create(*this, pod);
    for (const Resource resource : model::kResources)
      requests[resource] = std::min(requests[resource], fleet_.nodes.size[resource]);
    // Under an ID of its own, since both may be on one node.
    next = {&pool_.schedule({pods_.size() + pod, requests, false}, now_), requests, is_move};
  }
  if (order == Order::kRoomFirst && next.node->ready_at > now_) return false;
  start(pod);
  return true;
}

void FleetRun::start(size_t pod) {
  const Waiting next = std::exchange(waiting_[pod], {});
  Pod& it = pods_[pod];
  if (it.node != nullptr) NodePool::remove(*it.node, pod);
  *std::ranges::find(next.node->pods, pods_.size() + pod, &NodePool::Pod::id) = {
      pod, next.requests, fleet_.workloads[it.workload].evictable};
  it.node = next.node;
  it.requests = next.requests;
  if (next.is_move) ++moves_;
  rule_.started(*this, pod);
}

}  // namespace na::backtest
