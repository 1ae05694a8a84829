#include "controllers/actuation/room_sharing.h"

namespace na::controllers {

RoomSharing::RoomSharing(const cluster::Cluster& cluster) {
  // About 30 ms of work, for which passes may have to wait.
  inputs_.most_sums_of_peaks = 200;
  inputs_.host_of = [this, &cluster](const std::string& node) {
    return cluster.host(node).transform([&](model::NodeRoom room) {
      return nodes::RoomPlanner::Host{
          std::move(room), cluster.pods->load_on(node, "").leaving,
          above_requests_.and_then([&](const NeighbourUsage::ByNode& known) {
            return known.contains(node) ? known.at(node) : 0;
          })};
    });
  };
}

void RoomSharing::start(PeaksOf peaks_of) {
  const std::scoped_lock lock(mutex_);
  planner_ = {};
  above_requests_.reset();
  inputs_.neighbours_asked_for = false;
  inputs_.peaks_of = std::move(peaks_of);
  inputs_.may_give_back = false;
}

void RoomSharing::set_may_give_back(bool may) {
  const std::scoped_lock lock(mutex_);
  inputs_.may_give_back = may;
}

void RoomSharing::post(nodes::WorkloadId workload, std::span<const nodes::PostedClaim> claims,
                       bool about_to_resize, Instant now) {
  const std::scoped_lock lock(mutex_);
  planner_.post(workload, claims, now);
  if (about_to_resize && inputs_.peaks_of) planner_.plan_nodes_of(claims, inputs_, now);
}

std::vector<nodes::WorkloadId> RoomSharing::plan(Instant now) {
  const std::scoped_lock lock(mutex_);
  return inputs_.peaks_of ? planner_.plan(inputs_, now) : std::vector<nodes::WorkloadId>();
}

void RoomSharing::give_shares(model::Target& target) {
  const std::scoped_lock lock(mutex_);
  planner_.give_shares(target);
}

NeighbourUsage::SharesMemory RoomSharing::memory_sharers() {
  const std::scoped_lock lock(mutex_);
  return planner_.memory_sharers();
}

bool RoomSharing::shares_memory() {
  const std::scoped_lock lock(mutex_);
  return planner_.shares_memory();
}

void RoomSharing::set_above_requests(std::optional<NeighbourUsage::ByNode> memory) {
  const std::scoped_lock lock(mutex_);
  if (!std::exchange(inputs_.neighbours_asked_for, true) || above_requests_ != memory)
    planner_.plan_all_next();
  above_requests_ = std::move(memory);
}

void RoomSharing::keep_only(const std::function<bool(nodes::WorkloadId)>& is_live) {
  const std::scoped_lock lock(mutex_);
  planner_.keep_only(is_live);
}

nodes::RoomPlanner::Counts RoomSharing::counts() {
  const std::scoped_lock lock(mutex_);
  return planner_.counts();
}

}  // namespace na::controllers
