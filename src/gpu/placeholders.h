#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "base/time.h"
#include "gpu/demand.h"

namespace na::gpu {

struct PlaceholderRules {
  std::int64_t most_gpus = 64;
  Duration timeout = 20min;  ///< Cluster Autoscaler allows a node 15 minutes to come.
  /// How long the scheduler gets to use a GPU that a placeholder has freed.
  Duration settle_time = 10s;
};

struct PlaceholderPlan {
  struct New {
    std::string name;
    const Wanted* wanted = nullptr;  ///< In the Demand.
  };
  struct Old {
    const model::Pod* pod = nullptr;
    std::string_view why;      ///< "bound", "timed_out" or "unneeded".
    bool needs_guard = false;  ///< To be created before it is deleted.
  };

  std::vector<Old> remove;
  std::vector<const model::Pod*> remove_guards;
  std::vector<New> create;
  std::vector<Notice> notices;
  std::int64_t gpus_needed = 0;
  std::int64_t gpus_asked = 0;
};

/// A placeholder's successor on its node is a guard: a pod that requests nothing, and keeps other
/// placeholders off. Without one, the next would bind to the freed GPU before KAI could use it.
std::string guard_name(const model::Pod& placeholder);

/// The GPUs of a node that new pods could get. Nothing if that cannot be told yet.
using IdleGpus = std::function<std::optional<std::int64_t>(const std::string& node)>;

/// Brings the placeholders in line with the demand. It is pure, and remembers only what to wait
/// for. Names follow from shapes, so a repeated plan makes no duplicate.
class PlaceholderPlanner {
 public:
  explicit PlaceholderPlanner(PlaceholderRules rules) : rules_(rules) {}

  /// `existing` has the placeholders and the guards. Only guards' nodes are given to `idle_gpus`.
  PlaceholderPlan plan(const Demand& demand, std::span<const podgroups::PodPointer> existing,
                       Instant now, const IdleGpus& idle_gpus = nullptr);
  /// For Scene::stuck_pools.
  std::set<std::string> stuck_pools(Instant now) const;

 private:
  struct Wait {
    Instant until;
    int times = 0;
    std::string pool;  ///< For a shape.
  };
  /// A GPU came for a shape, and its pods still wait.
  struct Unused {
    std::uint64_t pods = 0;  ///< A hash of them.
    Instant since;
    bool futile = false;
    Instant until;  ///< When a futile shape may ask again.
  };
  struct Shape {
    std::vector<const Wanted*> wanted;
    std::deque<const model::Pod*> pending;  ///< Oldest first.
    size_t guarded = 0;                     ///< The first so many wanted have their GPUs.
  };
  /// The work of one call to `plan`.
  struct Round {
    Instant now;
    std::map<std::string, Shape> shapes;
    std::vector<const model::Pod*> guards;
    std::set<const Wanted*> served;           ///< By a guarded GPU.
    std::set<const model::Pod*> short_gangs;  ///< They can use no GPU until they have the rest.
    std::set<std::string> seen_bound;
    PlaceholderPlan plan;
  };

  void sort_existing(std::span<const podgroups::PodPointer> existing, Round& round);
  void free_gpus(const model::Pod& bound, Round& round);
  void note_timeout(const std::string& shape, Round& round);
  void match_guards(const IdleGpus& idle_gpus, Round& round);
  void note_futility(const std::string& name, const Shape& shape, Round& round);
  bool may_create(const Wanted& wanted, const Round& round) const;
  std::vector<const Wanted*> within_cap(const Demand& demand, Round& round) const;
  void match_placeholders(std::span<const Wanted* const> admitted,
                          std::span<const podgroups::PodPointer> existing, Round& round) const;

  PlaceholderRules rules_;
  std::set<std::string> seen_bound_;       ///< Placeholders' UIDs.
  std::map<std::string, Wait> settling_;   ///< By pool.
  std::map<std::string, Wait> timed_out_;  ///< By shape.
  std::map<std::string, Unused> unused_;   ///< By shape.
};

}  // namespace na::gpu
