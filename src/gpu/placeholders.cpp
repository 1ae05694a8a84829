#include "gpu/placeholders.h"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "base/text.h"

namespace na::gpu {
namespace {

using model::Pod;

constexpr std::string_view kGuardPrefix = "guard-";
constexpr int kSettleTimesUntilFutile = 7;
/// Enough to outlast an idle node, or nodes would be bought and dropped in turn.
constexpr int kMostSettleTimesPaused = 512;
constexpr int kMostTimeoutDoublings = 2;

bool is_waiting(const auto& waits, const std::string& key, Instant now) {
  const auto found = waits.find(key);
  return found != waits.end() && now < found->second.until;
}

/// Hands out the lowest names that no placeholder has, be it one that is slow to go.
class Names {
 public:
  explicit Names(std::span<const podgroups::PodPointer> existing) {
    for (const podgroups::PodPointer& pod : existing) taken_.insert(pod->name);
  }

  std::string next(const std::string& shape) {
    for (int& number = next_[shape];; ++number) {
      std::string name = fmt::format("gpu-{}-{}", shape, number);
      if (taken_.insert(name).second) return name;
    }
  }

 private:
  std::set<std::string> taken_;
  std::map<std::string, int> next_;
};

/// The same for the same pods, in any order.
std::uint64_t hash_of_pods(std::span<const Wanted* const> all) {
  std::uint64_t hash = 0;
  for (const Wanted* wanted : all) {
    for (const Pod* pod : wanted->pods) hash += stable_hash(pod->uid);
  }
  return hash;
}

}  // namespace

std::string guard_name(const Pod& placeholder) {
  return std::string(kGuardPrefix) + fingerprint(placeholder.uid);
}

PlaceholderPlan PlaceholderPlanner::plan(const Demand& demand,
                                         std::span<const podgroups::PodPointer> existing,
                                         Instant now, const IdleGpus& idle_gpus) {
  Round round{.now = now};
  for (const Wanted& wanted : demand.by_pool | std::views::join)
    round.shapes[wanted.shape].wanted.push_back(&wanted);
  sort_existing(existing, round);
  match_guards(idle_gpus, round);
  for (const Wanted& wanted : demand.by_pool | std::views::join) {
    if (!round.served.contains(&wanted))
      round.short_gangs.insert(wanted.gangs.begin(), wanted.gangs.end());
  }
  for (const auto& [name, shape] : round.shapes) note_futility(name, shape, round);
  match_placeholders(within_cap(demand, round), existing, round);

  seen_bound_ = std::move(round.seen_bound);
  std::erase_if(settling_, [&](const auto& entry) { return now >= entry.second.until; });
  std::erase_if(unused_, [&](const auto& entry) { return !round.shapes.contains(entry.first); });
  std::erase_if(timed_out_, [&](const auto& entry) {
    return now >= entry.second.until && !round.shapes.contains(entry.first);
  });
  return std::move(round.plan);
}

void PlaceholderPlanner::sort_existing(std::span<const podgroups::PodPointer> existing,
                                       Round& round) {
  std::vector<const Pod*> pods;
  for (const podgroups::PodPointer& pod : existing) {
    if (!pod->deleting) pods.push_back(pod.get());
  }
  // Autoscalers wait on a pod's age, so of equal placeholders the oldest stay.
  std::ranges::stable_sort(pods, {}, &Pod::created_at);
  for (const Pod* pod : pods) {
    const bool expired = round.now - pod->created_at >= rules_.timeout;
    if (pod->name.starts_with(kGuardPrefix)) {
      (pod->finished || expired ? round.plan.remove_guards : round.guards).push_back(pod);
    } else if (pod->finished || pod->scheduling->bound) {
      free_gpus(*pod, round);
    } else if (expired) {
      note_timeout(pod->scheduling->shape, round);
      round.plan.remove.emplace_back(pod, "timed_out");
    } else {
      round.shapes[pod->scheduling->shape].pending.push_back(pod);
    }
  }
}

/// It waits one round, or its guard could keep others off the remaining GPUs of a node that the
/// scheduler is still filling, and the autoscaler would buy those again.
void PlaceholderPlanner::free_gpus(const Pod& bound, Round& round) {
  settling_[bound.scheduling->pool].until = round.now + rules_.settle_time;
  round.seen_bound.insert(bound.uid);
  if (!seen_bound_.contains(bound.uid)) return;
  const bool wanted = !round.shapes[bound.scheduling->shape].wanted.empty();
  round.plan.remove.emplace_back(&bound, "bound", wanted && bound.scheduling->bound);
}

/// A guard stands in for its placeholder while that would be wanted and its GPUs are idle. In its
/// first moments neither can be told, as KAI reserves a GPU and then binds pods one by one.
void PlaceholderPlanner::match_guards(const IdleGpus& idle_gpus, Round& round) {
  std::map<std::string_view, std::int64_t> claimed;  // By node.
  for (const Pod* guard : round.guards) {
    // Creation times are cut to the second.
    const Instant settled_at = guard->created_at + 1s + rules_.settle_time;
    const bool settling = round.now < settled_at;
    if (settling) {
      Instant& until = settling_[guard->scheduling->pool].until;
      until = std::max(until, settled_at);
    }
    Shape& shape = round.shapes[guard->scheduling->shape];
    if (shape.pending.size() + shape.guarded < shape.wanted.size()) {
      const Wanted* wanted = shape.wanted[shape.guarded];
      const std::int64_t gpus = claimed[guard->node] + wanted->gpus;
      if (settling || idle_gpus(guard->node).value_or(gpus) >= gpus) {
        claimed[guard->node] = gpus;
        ++shape.guarded;
        round.served.insert(wanted);
        continue;
      }
    }
    if (!settling) round.plan.remove_guards.push_back(guard);
  }
}

/// If an idle GPU helps none of the pods, more will not either. Once it is gone they get none for
/// as long as they have been stuck, and then one at a time. Any change of the pods ends that.
void PlaceholderPlanner::note_futility(const std::string& name, const Shape& shape, Round& round) {
  const std::uint64_t pods = hash_of_pods(shape.wanted);
  const bool idle = shape.guarded > 0 && std::ranges::none_of(shape.wanted, [&](const Wanted* one) {
                      return std::ranges::any_of(one->gangs, [&](const Pod* gang) {
                        return round.short_gangs.contains(gang);
                      });
                    });
  if (const auto known = unused_.find(name);
      known != unused_.end() && (known->second.pods != pods || !(idle || known->second.futile))) {
    unused_.erase(known);
  }
  if (!idle) return;
  Unused& unused = unused_.try_emplace(name, pods, round.now).first->second;
  const Duration stuck_for = round.now - unused.since;
  if (stuck_for < kSettleTimesUntilFutile * rules_.settle_time) return;
  unused.futile = true;
  unused.until =
      round.now + std::min<Duration>(stuck_for, kMostSettleTimesPaused * rules_.settle_time);
  for (const Wanted* wanted : shape.wanted) {
    round.plan.notices.emplace_back(
        wanted->pods.front(), "PlaceholderFutile",
        "a GPU that suits it has stayed idle, so it seems to wait for something else");
  }
}

bool PlaceholderPlanner::may_create(const Wanted& wanted, const Round& round) const {
  const auto unused = unused_.find(wanted.shape);
  if (unused == unused_.end() || !unused->second.futile) return true;
  return round.now >= unused->second.until &&
         (!wanted.gangs.empty() || round.shapes.at(wanted.shape).wanted.front() == &wanted);
}

std::set<std::string> PlaceholderPlanner::stuck_pools(Instant now) const {
  std::set<std::string> pools;
  for (const auto& [shape, wait] : timed_out_) {
    if (now < wait.until) pools.insert(wait.pool);
  }
  return pools;
}

void PlaceholderPlanner::note_timeout(const std::string& shape, Round& round) {
  if (is_waiting(timed_out_, shape, round.now)) return;
  Wait& wait = timed_out_[shape];
  const Duration pause = rules_.timeout * (1 << std::min(wait.times++, kMostTimeoutDoublings));
  wait.until = round.now + pause;
  for (const Wanted* wanted : round.shapes[shape].wanted) {
    wait.pool = wanted->pool;
    const std::string message = fmt::format(
        "no node with {}, {} CPU and {} of memory came within {}; asking again in {}",
        counted(wanted->gpus, "GPU"), format(model::Resource::kCpu, wanted->requests.cpu),
        format(model::Resource::kMemory, wanted->requests.memory), format_duration(rules_.timeout),
        format_duration(pause));
    for (const Pod* pod : wanted->pods)
      round.plan.notices.emplace_back(pod, "PlaceholderTimedOut", message);
  }
}

/// Whichever pool would then have the fewest GPUs goes next, so one that cannot grow does not use
/// up the cap. GPUs that have come take none of it, so a gang above the cap gets its own in turns.
std::vector<const Wanted*> PlaceholderPlanner::within_cap(const Demand& demand,
                                                          Round& round) const {
  PlaceholderPlan& plan = round.plan;
  std::vector<std::pair<std::int64_t, const Wanted*>> by_turn;
  for (const std::vector<Wanted>& pool : demand.by_pool) {
    std::int64_t so_far = 0;
    for (const Wanted& wanted : pool) {
      plan.gpus_needed += wanted.gpus;
      if (wanted.gpus > rules_.most_gpus) {
        plan.notices.emplace_back(wanted.pods.front(), "TooManyGpus",
                                  fmt::format("it needs {}, but placeholders may ask for only {}",
                                              counted(wanted.gpus, "GPU"), rules_.most_gpus));
      } else if (!round.served.contains(&wanted) &&
                 !is_waiting(timed_out_, wanted.shape, round.now)) {
        by_turn.emplace_back(so_far += wanted.gpus, &wanted);
      }
    }
  }
  std::ranges::stable_sort(by_turn, {}, [](const auto& entry) { return entry.first; });
  std::vector<const Wanted*> admitted;
  std::map<std::string_view, size_t> pending_taken;  // By shape.
  for (const auto& [turn, wanted] : by_turn) {
    if (plan.gpus_asked + wanted->gpus > rules_.most_gpus) continue;
    const bool exists = pending_taken[wanted->shape]++ < round.shapes[wanted->shape].pending.size();
    if (!exists && !may_create(*wanted, round)) continue;
    plan.gpus_asked += wanted->gpus;
    admitted.push_back(wanted);
  }
  return admitted;
}

void PlaceholderPlanner::match_placeholders(std::span<const Wanted* const> admitted,
                                            std::span<const podgroups::PodPointer> existing,
                                            Round& round) const {
  Names names(existing);
  std::map<std::string_view, int> put_off;  // By pool.
  for (const Wanted* wanted : admitted) {
    std::deque<const Pod*>& pending = round.shapes[wanted->shape].pending;
    if (!pending.empty()) {
      pending.pop_front();
    } else if (is_waiting(settling_, wanted->pool, round.now)) {
      ++put_off[wanted->pool];
    } else {
      round.plan.create.emplace_back(names.next(wanted->shape), wanted);
    }
  }
  // As pods are placed the rest pack differently. An outdated placeholder stays until its successor
  // may be created, or the autoscaler would see the demand dip.
  for (const auto& [name, shape] : round.shapes) {
    for (const Pod* pod : shape.pending) {
      if (put_off[pod->scheduling->pool]-- <= 0) round.plan.remove.emplace_back(pod, "unneeded");
    }
  }
}

}  // namespace na::gpu
