#pragma once

#include <functional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "gpu/jobs.h"
#include "model/pod.h"

// From pending pods to the whole GPUs that they need.
namespace na::gpu {

/// Something to tell a pod's owner, by an Event.
struct Notice {
  const model::Pod* pod = nullptr;
  std::string reason;
  std::string message;
};

/// The pods with one set of placement constraints, and the nodes that meet those.
struct Pool {
  std::string id;
  std::vector<model::Amount> cards_mib;    ///< Ascending; empty if no such node says.
  model::PerResource<model::Amount> node;  ///< The most that one such node can give.
  bool one_per_node = false;

  /// How many of `cards_mib` cannot hold this much.
  size_t cards_too_small_for(model::Amount mib) const;
};

/// One placeholder's worth of pods.
struct Wanted {
  std::string shape;  ///< Equal for placeholders that can stand in for each other.
  std::string pool;
  std::int64_t gpus = 0;
  model::PerResource<model::Amount> requests;
  std::vector<const model::Pod*> pods;
  /// For each of its pods that can be placed only together with others, the first of those.
  std::vector<const model::Pod*> gangs;
};

struct Scene {
  std::span<const podgroups::PodPointer> pods;
  std::string scheduler;
  model::Amount default_card_mib = 0;
  std::vector<model::KaiQueue> queues;
  GroupFinder group;
  /// The reference must outlast the call to `demand_of`. Null if no node would help, or that cannot
  /// be told yet.
  std::function<const Pool*(const model::Pod&)> pool_of;
  /// The ids of pools where placeholders have timed out. They get what others leave of a queue.
  std::set<std::string> stuck_pools;
  std::vector<model::PriorityClass> priority_classes;
  /// The size of a node's cards in MiB, or 0 if it does not say.
  std::function<model::Amount(const std::string& node)> card_on = [](const std::string&) {
    return 0;
  };
};

struct Demand {
  std::vector<std::vector<Wanted>> by_pool;  ///< The pool whose pod KAI takes first leads.
  std::vector<Notice> notices;
};

/// For the pods that the scheduler has found unschedulable, and that more nodes would help.
Demand demand_of(const Scene& scene);

/// A short name for any text that is fit for a label, and the same in every release.
std::string fingerprint(std::string_view text);

}  // namespace na::gpu
