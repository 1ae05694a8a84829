#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include "estimate/week_of_peaks.h"
#include "model/workload.h"
#include "nodes/claim.h"

namespace na::nodes {

struct PostedClaim {
  const model::Pod* pod = nullptr;
  Claim claim;
  model::Resource resource = model::Resource::kCpu;
};

/// Where workloads propose and nodes dispose. Each workload posts its pods' claims after it has
/// decided; `plan` shares out each node's CPU and memory among the claims on it; and the workloads
/// that it names decide again after `give_shares`.
///
/// It holds nothing that must outlive a restart. It is pure, and not safe to share between threads.
class RoomPlanner {
 public:
  struct Host {
    model::NodeRoom room;
    model::PerResource<model::Amount>
        leaving;  ///< Of what is not free, that of pods that are being deleted.
    /// The memory that pods which we do not size use above their requests, if that is known.
    std::optional<model::Amount> above_requests = 0;
  };

  struct Inputs {
    /// As of now. Nothing for a node that is not known.
    std::function<std::optional<Host>(const std::string&)> host_of;
    std::function<estimate::WeekOfPeaks(WorkloadId, model::Resource)> peaks_of;
    /// False while claims may be missing, since a pod may be holding room for one of those.
    bool may_give_back = true;
    /// Bounds the time that a call takes. Other nodes give nothing back until a later one.
    size_t most_sums_of_peaks = SIZE_MAX;
    /// False until the metrics API has had its chance to say what `above_requests` is. Pods keep
    /// their memory requests meanwhile, so that a new leader does not resize them all.
    bool neighbours_asked_for = true;
  };

  struct Counts {
    std::int64_t planned = 0;
    std::int64_t short_of_room = 0;  ///< Nodes whose pods' forecasts do not fit.
  };

  /// Replaces all of the workload's claims.
  void post(WorkloadId workload, std::span<const PostedClaim> claims, Instant now);
  /// Replaces those of pods that have just been resized. That alone calls for no new plan.
  void update(WorkloadId workload, std::span<const PostedClaim> claims, Instant now);
  /// Drops the claims of all others. Call it again later, since a pass may post after its workload
  /// has gone.
  void keep_only(const std::function<bool(WorkloadId)>& is_live);

  /// Plans the nodes on which something has changed. Returns the workloads that have something new
  /// to do, in order.
  std::vector<WorkloadId> plan(const Inputs& inputs, Instant now);

  /// For when something has changed on every node. Otherwise each is planned once a minute.
  void plan_all_next() { swept_at_ = {}; }

  /// As `plan`, for the nodes of these claims alone. The next `plan` names the workloads.
  void plan_nodes_of(std::span<const PostedClaim> claims, const Inputs& inputs, Instant now);

  /// Sets the target's `node_shares` and `memory_shares`.
  void give_shares(model::Target& target) const;
  /// Of the nodes that share their CPU.
  Counts counts() const;
  bool shares_memory() const { return !nodes_.memory.empty(); }
  /// Tells the pods that claim memory now. It refers to nothing here.
  std::function<bool(const model::Pod&)> memory_sharers() const;

 private:
  struct Entry {
    std::uint32_t pod = 0;  ///< A hash of its UID.
    WorkloadId workload = 0;
    PackedClaim claim;
    // Its NodeShare.
    std::int32_t request = 0;
    std::int32_t new_pod_request = 0;
    bool planned : 1 = false;
    bool alone : 1 = false;
    bool move : 1 = false;
    std::uint8_t post = 0;  ///< It is out of date once its workload's number is another.
    std::uint16_t refused_minute = 0;
  };

  struct Node {
    std::vector<Entry> entries;
    float capacity = 0;
    float kept = 0;
    std::uint32_t kept_for = 0;  ///< A hash of the half hour and the claims that `kept` is for.
    model::Amount free = 0;      ///< At the last plan.
    bool posted = false;  ///< Since then. If neither that nor a claim has changed, it stands.
    bool changed = false;
    bool is_short = false;
    bool growth_waits = false;
    bool forecasts_fit = true;
  };

  class Round;

  /// Returns whether that is news.
  bool store(Node& node, WorkloadId workload, const PostedClaim& posted, Instant now);
  void drop_outdated(Node& node) const;
  std::vector<model::NodeShare> shares_for(const model::Target& target,
                                           model::Resource resource) const;

  model::PerResource<boost::unordered_flat_map<std::string, Node>> nodes_;
  boost::unordered_flat_map<WorkloadId, std::uint8_t> posts_;
  Instant swept_at_;
  bool gave_back_ = false;
  bool any_due_ = false;  ///< Some node may have been posted to, or be waiting.
  std::vector<WorkloadId> news_;
};

}  // namespace na::nodes
