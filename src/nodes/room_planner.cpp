#include "nodes/room_planner.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "base/text.h"
#include "nodes/choose_moves.h"
#include "nodes/kept_memory.h"
#include "nodes/kept_room.h"
#include "nodes/share_room.h"

namespace na::nodes {
namespace {

using model::Resource;
using sizing::RequestCurve;

/// How long a share that was not followed is not asked for again.
constexpr int kRefusalMinutes = 10;
/// Cluster Autoscaler's default threshold: it takes a node below this for unneeded in any case.
constexpr double kWellFilled = 0.5;
constexpr size_t kMostCachedWeeks = 100;  // 1.3 KiB each.

std::uint32_t key_of(const model::Pod& pod) {
  const std::uint64_t hash = stable_hash(pod.uid);
  return static_cast<std::uint32_t>(hash ^ (hash >> 32U));
}

std::uint16_t minute_of(Instant at) {
  return static_cast<std::uint16_t>(at.time_since_epoch() / 1min);
}

/// The claim, as far as it can be acted on now.
Claim actionable(Claim claim) {
  const auto request = static_cast<float>(claim.request);
  const bool fixed = !claim.follows_share || claim.settling;
  const float need = claim.wants.curve.requests[RequestCurve::kNeed];
  if (fixed || claim.refused_cut) claim.wants.curve.clamp(request, fixed ? need : INFINITY);
  if (claim.settling || claim.refused_growth) claim.wants.curve.clamp(0, request);
  claim.follows_share = !fixed;
  return claim;
}

}  // namespace

/// One call of `plan`.
class RoomPlanner::Round {
 public:
  Round(const Inputs& inputs, Instant now, std::vector<WorkloadId>& news)
      : inputs_(inputs), now_(now), news_(news) {}

  void plan_if_changed(const std::string& name, Node& node, Resource resource) {
    if ((!std::exchange(node.posted, false) && !node.changed) || node.entries.empty()) return;
    const std::optional<Host> host = inputs_.host_of(name);
    if (!host) return;
    const model::Amount free = host->room.free[resource] / granule(resource);
    if (std::exchange(node.free, free) != free || node.changed) plan(node, *host, resource);
  }

 private:
  void plan(Node& node, const Host& host, Resource resource) {
    const bool is_cpu = resource == Resource::kCpu;
    const bool roomy = is_cpu && is_roomy(node, host.room);
    const model::PerResource<model::Amount> leaving = host.leaving;
    std::vector<Entry*> sharers;
    std::vector<Claim> claims;
    sharers.reserve(node.entries.size());
    claims.reserve(node.entries.size());
    // A node can be overcommitted, as when its allocatable is lowered. That is no reason to cut.
    const model::Amount free = std::max<model::Amount>(node.free, 0);
    model::Amount claimed = 0;
    bool settling = false;
    for (Entry& entry : node.entries) {
      claimed += entry.claim.request;
      settling = settling || entry.claim.settling;
    }
    if (!settling || node.capacity == 0) node.capacity = static_cast<float>(claimed + free);
    // The last figure misses room that was freed since, into which pods may have grown.
    node.capacity = std::max(node.capacity, static_cast<float>(claimed));
    double capacity = node.capacity;
    for (Entry& entry : node.entries) {
      const bool alone = is_cpu ? roomy && entry.claim.first_day && !entry.claim.lacks_memory
                                : !host.above_requests && inputs_.neighbours_asked_for;
      if (alone != entry.alone) news_.push_back(entry.workload);
      entry.alone = alone;
      entry.planned = true;
      if (alone) {
        capacity -= entry.claim.request;
        entry.request = entry.new_pod_request = 0;
        entry.move = false;
        continue;
      }
      sharers.push_back(&entry);
      claims.push_back(actionable(entry.claim.unpack()));
    }

    const bool known = find_kept_room(node, sharers, claims, resource);
    const auto for_neighbours = static_cast<float>(
        is_cpu ? 0 : sizing::in_granules(resource, host.above_requests.value_or(0)));
    Sharing sharing = share_room(
        claims, {capacity, static_cast<double>(node.free), known ? node.kept + for_neighbours : 0,
                 known && inputs_.may_give_back && (is_cpu || host.above_requests)});
    if (is_cpu) {
      for (const size_t place :
           choose_moves(claims, capacity + static_cast<double>(leaving.cpu), leaving.memory > 0))
        sharing.shares[place].move = true;
    }
    for (const auto& [entry, share] : std::views::zip(sharers, sharing.shares)) give(*entry, share);
    node.is_short = sharing.level < RequestCurve::kNeed;
    node.growth_waits = sharing.waits_for_cuts;
    node.forecasts_fit = sharing.level >= RequestCurve::kForecast;
    node.changed = sharing.waits_for_cuts || !known || (node.is_short && leaving[resource] > 0);
  }

  /// Even if every pod in its first day went back to its original size.
  static bool is_roomy(const Node& node, const model::NodeRoom& host) {
    const auto allocatable = static_cast<double>(host.node.allocatable.cpu);
    double requested = allocatable - static_cast<double>(host.free.cpu);
    for (const Entry& entry : node.entries) {
      if (!entry.claim.first_day) continue;
      const Claim claim = entry.claim.unpack();
      requested += std::max<double>(claim.wants.least_kept - static_cast<float>(claim.request), 0);
    }
    return requested <= kWellFilled * allocatable;
  }

  /// False if that has to wait.
  bool find_kept_room(Node& node, std::span<Entry* const> sharers, std::span<const Claim> claims,
                      Resource resource) {
    auto key = static_cast<std::uint32_t>(now_.time_since_epoch() / estimate::WeekOfPeaks::kWidth);
    for (const auto& [entry, claim] : std::views::zip(sharers, claims)) {
      if (claim.keeps_room)
        key += entry->pod * (1U + (claim.movable ? 2 : 0) + (claim.wants.first_day ? 4 : 0) +
                             (claim.wants.weeks_peak > 0 ? 8 : 0));
    }
    if (key == node.kept_for) return true;
    if (sums_++ >= inputs_.most_sums_of_peaks) return false;
    if (weeks_.size() > kMostCachedWeeks) weeks_.clear();
    KeptRoom cpu;
    KeptMemory memory;
    for (const auto& [entry, claim] : std::views::zip(sharers, claims)) {
      if (!claim.keeps_room) continue;
      const auto [week, is_new] = weeks_.try_emplace({entry->workload, resource});
      if (is_new) week->second = inputs_.peaks_of(entry->workload, resource);
      resource == Resource::kCpu ? cpu.add(claim, week->second)
                                 : memory.add(entry->workload, claim, week->second);
    }
    node.kept = static_cast<float>(resource == Resource::kCpu ? cpu.amount() : memory.amount());
    node.kept_for = key;
    return true;
  }

  void give(Entry& entry, const model::NodeShare& share) {
    if ((share.request != 0 && entry.request == 0) || (share.move && !entry.move))
      news_.push_back(entry.workload);
    entry.request = static_cast<std::int32_t>(share.request);
    entry.move = share.move;
    // It goes into a status, which should not be rewritten at every tick.
    constexpr model::Amount kSteps = 20;
    if (std::abs(share.new_pod_request - entry.new_pod_request) > entry.new_pod_request / kSteps)
      entry.new_pod_request = static_cast<std::int32_t>(share.new_pod_request);
  }

  const Inputs& inputs_;
  Instant now_;
  std::vector<WorkloadId>& news_;
  std::map<std::pair<WorkloadId, Resource>, estimate::WeekOfPeaks> weeks_;
  size_t sums_ = 0;
};

void RoomPlanner::post(WorkloadId workload, std::span<const PostedClaim> claims, Instant now) {
  if (claims.empty() && !posts_.contains(workload)) return;
  ++posts_[workload];
  any_due_ = true;
  for (const PostedClaim& claim : claims) {
    Node& node = nodes_[claim.resource][claim.pod->node];
    node.posted = true;
    if (store(node, workload, claim, now)) node.changed = true;
  }
}

void RoomPlanner::update(WorkloadId workload, std::span<const PostedClaim> claims, Instant now) {
  for (const PostedClaim& claim : claims)
    store(nodes_[claim.resource][claim.pod->node], workload, claim, now);
}

bool RoomPlanner::store(Node& node, WorkloadId workload, const PostedClaim& posted, Instant now) {
  const auto& [pod, claim, resource] = posted;
  const std::uint32_t key = key_of(*pod);
  auto entry = std::ranges::find(node.entries, key, &Entry::pod);
  if (entry == node.entries.end()) {
    node.entries.reserve(node.entries.size() + 1);  // Doubling would waste a third.
    entry = node.entries.insert(node.entries.end(), {key});
    if (node.capacity != 0) node.capacity += static_cast<float>(claim.request);
  }
  const PackedClaim before = std::exchange(entry->claim, PackedClaim(claim));
  entry->workload = workload;
  entry->post = posts_[workload];
  if (claim.refused_cut || claim.refused_growth) {
    entry->refused_minute = minute_of(now);
  } else if (static_cast<std::uint16_t>(minute_of(now) - entry->refused_minute) < kRefusalMinutes) {
    entry->claim.refused_cut = before.refused_cut;
    entry->claim.refused_growth = before.refused_growth;
  }
  if (claim.request != before.request || claim.refused_cut || claim.refused_growth)
    entry->request = 0;
  return !entry->planned || entry->claim != before;
}

void RoomPlanner::keep_only(const std::function<bool(WorkloadId)>& is_live) {
  if (erase_if(posts_, [&](const auto& post) { return !is_live(post.first); }) > 0) swept_at_ = {};
}

void RoomPlanner::drop_outdated(Node& node) const {
  std::erase_if(node.entries, [&](const Entry& entry) {
    const auto latest = posts_.find(entry.workload);
    if (latest != posts_.end() && latest->second == entry.post) return false;
    if (node.capacity != 0) node.capacity -= static_cast<float>(entry.claim.request);
    return node.changed = true;
  });
}

std::vector<WorkloadId> RoomPlanner::plan(const Inputs& inputs, Instant now) {
  // Also since the room to be kept changes with the time.
  const bool sweeps = std::exchange(gave_back_, inputs.may_give_back) != inputs.may_give_back ||
                      std::chrono::abs(now - swept_at_) >= 1min;
  if (sweeps) swept_at_ = now;
  Round round(inputs, now, news_);
  const bool due = std::exchange(any_due_, false) || sweeps;
  for (const Resource resource : model::kResources) {
    auto& nodes = nodes_[resource];
    for (auto at = nodes.begin(); due && at != nodes.end();) {
      auto& [name, node] = *at;
      node.changed = node.changed || sweeps;
      if (node.changed || node.posted) drop_outdated(node);
      round.plan_if_changed(name, node, resource);
      any_due_ = any_due_ || node.changed;
      if (const auto planned = at++; node.entries.empty()) nodes.erase(planned);
    }
  }
  std::ranges::sort(news_);
  news_.erase(std::ranges::unique(news_).begin(), news_.end());
  return std::exchange(news_, {});
}

void RoomPlanner::plan_nodes_of(std::span<const PostedClaim> claims, const Inputs& inputs,
                                Instant now) {
  Round round(inputs, now, news_);
  for (const PostedClaim& claim : claims) {
    auto& [name, node] = *nodes_[claim.resource].find(claim.pod->node);
    if (node.changed || node.posted) drop_outdated(node);
    round.plan_if_changed(name, node, claim.resource);
  }
}

void RoomPlanner::give_shares(model::Target& target) const {
  target.node_shares = shares_for(target, Resource::kCpu);
  target.memory_shares.clear();
  if (shares_memory()) target.memory_shares = shares_for(target, Resource::kMemory);
}

std::vector<model::NodeShare> RoomPlanner::shares_for(const model::Target& target,
                                                      Resource resource) const {
  std::vector<model::NodeShare> shares(target.pods.size());
  for (const auto& [pod, share] : std::views::zip(target.pods, shares)) {
    const auto node = nodes_[resource].find(pod->node);
    if (node == nodes_[resource].end()) continue;
    const auto entry = std::ranges::find(node->second.entries, key_of(*pod), &Entry::pod);
    if (entry == node->second.entries.end()) continue;
    share = {entry->request * granule(resource),
             entry->new_pod_request * granule(resource),
             entry->planned,
             entry->alone,
             entry->claim.refused_growth,
             node->second.is_short,
             node->second.growth_waits && entry->request != 0,
             entry->move};
  }
  return shares;
}

std::function<bool(const model::Pod&)> RoomPlanner::memory_sharers() const {
  std::vector<std::uint32_t> keys;
  for (const auto& [name, node] : nodes_.memory)
    keys.append_range(node.entries | std::views::transform(&Entry::pod));
  std::ranges::sort(keys);
  return [sorted = std::move(keys)](const model::Pod& pod) {
    return std::ranges::binary_search(sorted, key_of(pod));
  };
}

RoomPlanner::Counts RoomPlanner::counts() const {
  return {std::ssize(nodes_.cpu), std::ranges::count_if(nodes_.cpu, [](const auto& node) {
            return !node.second.forecasts_fit;
          })};
}

}  // namespace na::nodes
