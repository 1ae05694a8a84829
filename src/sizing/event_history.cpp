#include "sizing/event_history.h"

#include <algorithm>
#include <set>

#include "base/archive.h"
#include "sizing/scope.h"

namespace na::sizing {
namespace {

using model::OomFloor;
using model::Pod;
using model::ResizeState;

template <class Floors>
auto* floor_of(Floors& floors, std::string_view container) {
  const auto found = std::ranges::find(floors, container, &OomFloor::container);
  return found == floors.end() ? nullptr : &*found;
}

bool is_pending(const Pod& pod) {
  return pod.resize != ResizeState::kNone ||
         std::ranges::any_of(pod.containers, [](const model::Container& container) {
           return container.running && container.in_force &&
                  container.in_force->memory.limit < container.spec.memory.limit;
         });
}

bool is_idle(const PodEvents& events, Instant now) {
  return !events.pending_since && !events.short_since && !events.kubelet_refusals.cpu &&
         !events.kubelet_refusals.memory && events.refusals.empty() &&
         events.manual_raises.empty() && std::ranges::all_of(events.kills, [&](const auto& entry) {
           return entry.second.idle(now);
         });
}

bool lacks_room(const ResourcePlan& item) {
  using enum Reason;
  return std::ranges::contains(
      std::array{kNodeFull, kNodeTooSmall, kDeferred, kInfeasible, kWithdrawn, kRefused},
      item.decision.reason);
}

/// The newest pod shows what an injector now gives the containers that the template lacks.
/// Where it no longer shows that, or is older than the last change, what was known stands.
std::vector<model::Baseline> injected_baselines(const model::Target& target,
                                                const std::vector<model::Baseline>& known) {
  const auto is_injected = [&](std::string_view name) {
    return !target.template_containers.empty() &&
           find_container(target.template_containers, name) == nullptr;
  };
  std::vector<model::Baseline> baselines;
  const auto newest = std::ranges::max_element(target.pods, {}, &Pod::created_at);
  if (newest == target.pods.end()) {
    std::ranges::copy_if(known, std::back_inserter(baselines), is_injected,
                         &model::Baseline::container);
    return baselines;
  }
  for (const model::Container& container : (*newest)->containers) {
    if (container.role == model::Role::kInit || !is_injected(container.name)) continue;
    for (const Resource resource : model::kResources) {
      const bool resized =
          container.resized_by_us[resource] || container.resized_by_others_at[resource];
      const model::Baseline* before = find_baseline(known, container.name, resource);
      const bool unsure = resized && !(container.original && (*newest)->sized_at_creation);
      if (before != nullptr && (unsure || (*newest)->created_at < before->edited_at)) {
        baselines.push_back(*before);
      } else if (container.original || !resized) {
        baselines.push_back(model::Baseline::of(container, resource));
        baselines.back().size = container.original.value_or(container.spec)[resource];
      }
    }
  }
  return baselines;
}

}  // namespace

struct EventHistory::KillContext {
  const model::Target& target;
  const model::Settings& settings;
  const RecentPeak& recent_memory;

  /// A kill under a limit that we lowered undoes our whole cut: steps of 20% would keep a release
  /// that needs its template's size down for long.
  model::Amount least_floor(const Pod& pod, const model::Container& container) const {
    const auto original = target.original_of(container, Resource::kMemory);
    if (!original || container.sized_by_others(Resource::kMemory) ||
        container.granted(Resource::kMemory).limit >= original->limit)
      return 0;
    const std::string_view first = first_container(target, pod.containers);
    return std::min(original->request,
                    policy_for(container, first, Resource::kMemory, settings).max);
  }
};

void EventHistory::recall(const model::StoredState& stored) {
  if (!stored.baselines.empty()) baselines_ = stored.baselines;
  binding_mins_ = stored.binding_mins;
  owner_reverts_.found = stored.owner_revert;
  cuts.recall(stored);
  for (const OomFloor& floor : stored.oom_floors) {
    OomFloor* known = floor_of(floors_, floor.container);
    if (known == nullptr) known = &floors_.emplace_back();
    if (floor.killed_at >= known->killed_at) *known = floor;
  }
  recalled_floors_ = floors_;
}

void EventHistory::archive(Archive& archive) {
  constexpr size_t kMostPods = 8;
  std::map<std::string, decltype(PodEvents::kills)> kills;
  for (const auto& [uid, events] : pods_) {
    const bool killed = std::ranges::any_of(
        events.kills, [](const auto& entry) { return entry.second.floor().amount > 0; });
    if (killed && kills.size() < kMostPods) kills[uid] = events.kills;
  }
  archive(baselines_, floors_, kills);
  if (!archive.is_reading()) return;
  for (auto& [uid, of_pod] : kills) pods_[uid].kills = std::move(of_pod);
  recalled_floors_ = floors_;
}

void EventHistory::observe(const model::Target& target, const model::Settings& settings,
                           const RecentPeak& recent_memory, Instant now) {
  observe_template(target, now);
  owner_reverts_.observe(target, now);
  const KillContext context{target, settings, recent_memory};
  for (const auto& pod : target.killed_and_gone) observe_last_kills(*pod, context, now);
  std::set<std::string_view> live;
  for (const auto& pod : target.pods) {
    if (!pod->running) {
      observe_last_kills(*pod, context, now);
      continue;
    }
    observe_resize(*pod, target.node_of(*pod), settings, now);
    observe_manual_raises(*pod, settings.keep_manual_raise, now);
    observe_kills(*pod, context, now);
    if (const auto known = pods_.find(pod->uid);
        known != pods_.end() && !is_idle(known->second, now))
      live.insert(pod->uid);
  }
  std::erase_if(pods_, [&](const auto& entry) { return !live.contains(entry.first); });
  std::erase_if(floors_, [&](const OomFloor& floor) { return faded(floor, now) == 0; });
}

void EventHistory::observe_template(const model::Target& target, Instant now) {
  if (target.template_containers.empty() && target.is_known_by_pods()) return;
  std::vector<model::Baseline> present;
  for (const model::Container& container : target.template_containers) {
    if (container.role == model::Role::kInit) continue;
    for (const Resource resource : model::kResources)
      present.push_back(model::Baseline::of(container, resource));
  }
  present.append_range(injected_baselines(target, baselines_));
  for (model::Baseline& baseline : present) {
    const model::Baseline* before =
        find_baseline(baselines_, baseline.container, baseline.resource);
    if (before == nullptr) continue;
    baseline.edited_at = before->edited_at;
    baseline.raised_at = before->raised_at;
    if (baseline == *before) continue;
    baseline.edited_at = align_down(now, 1s);
    if (baseline.size == before->size) continue;
    const bool raised =
        baseline.size.request > before->size.request || baseline.size.limit > before->size.limit;
    baseline.raised_at = raised ? baseline.edited_at : std::nullopt;
  }
  if (present != baselines_) baselines_ = std::move(present);
}

void EventHistory::observe_resize(const Pod& pod, const model::NodeRoom* host,
                                  const model::Settings& settings, Instant now) {
  const bool pending = is_pending(pod);
  if (const auto known = pods_.find(pod.uid); known != pods_.end()) {
    forget_refusals_overcome(pod, known->second.kubelet_refusals);
    if (!pending) known->second.pending_since.reset();
  }
  if (!pending) return;
  PodEvents& events = pods_[pod.uid];
  events.pending_since =
      std::min(events.pending_since.value_or(now), pod.resize_since.value_or(now));
  note_kubelet_refusal(pod, host, settings.resize_timeout, now, events.kubelet_refusals);
}

void EventHistory::observe_manual_raises(const Pod& pod, Duration stands_for, Instant now) {
  for (const model::Container& container : pod.containers) {
    for (const Resource resource : model::kResources) {
      const std::optional<Instant> at = container.resized_by_others_at[resource];
      if (!at || *at + stands_for <= now || stands_for == 0s) continue;
      auto& raise = pods_[pod.uid].manual_raises[container.name][resource];
      // If it is the same resize, we may have raised another of its fields since.
      if (!raise || raise->until != *at + stands_for || pod.resized_at < at)
        raise = {container.spec[resource], *at + stands_for};
    }
  }
  const auto known = pods_.find(pod.uid);
  if (known == pods_.end()) return;
  const auto over = [&](const std::optional<ManualRaise>& raise) {
    return !raise || raise->until <= now || stands_for == 0s;
  };
  std::erase_if(known->second.manual_raises, [&](const auto& entry) {
    return over(entry.second.cpu) && over(entry.second.memory);
  });
}

/// A pod that no longer runs keeps the size that it was killed with, so this can be repeated.
void EventHistory::observe_last_kills(const Pod& pod, const KillContext& context, Instant now) {
  for (const model::Container& container : pod.containers) {
    if (!container.oom_killed_at || container.role == model::Role::kInit) continue;
    const Instant at = *container.oom_killed_at;
    const OomFloor* known = floor_of(floors_, container.name);
    const bool answered =
        !pod.evicted && known != nullptr && known->killed_at >= at && pod.resized_at > at;
    const bool recovered = container.running && !pod.evicted && now - at > 30min;
    if (answered || recovered || now - at > kDay) continue;

    const model::Size size = container.granted(Resource::kMemory);
    const model::Amount used =
        container.evicted_using > 0
            ? container.evicted_using
            : round_up(Resource::kMemory, context.recent_memory(pod, container));
    // An eviction within its request was another's doing.
    if (pod.evicted && used > 0 && used <= size.request) continue;
    const model::Amount had =
        pod.evicted || size.limit == 0 ? std::max(used, size.request) : size.limit;
    raise_floor({container.name,
                 std::max(raised_after_kill(had), context.least_floor(pod, container)), at});
  }
}

void EventHistory::raise_floor(const OomFloor& own) {
  OomFloor* shared = floor_of(floors_, own.container);
  if (shared == nullptr) shared = &floors_.emplace_back(own);
  *shared = {own.container, std::max(own.amount, faded(*shared, own.killed_at)),
             std::max(own.killed_at, shared->killed_at)};
}

void EventHistory::observe_kills(const Pod& pod, const KillContext& context, Instant now) {
  for (const model::Container& container : pod.containers) {
    if (!container.oom_killed_at) continue;
    OomKills& kills = pods_[pod.uid].kills[container.name];
    if (kills.observe(container, context.recent_memory(pod, container),
                      floor_of(recalled_floors_, container.name),
                      context.least_floor(pod, container), now))
      raise_floor(kills.floor());
  }
}

void EventHistory::record_result(const PodPlan& plan, bool refused, Instant now) {
  const std::string& uid = plan.pod->uid;
  if (!refused && plan.changes()) owner_reverts_.note_resize(*plan.pod, now);
  if (refused || of(*plan.pod).pending_since || std::ranges::any_of(plan.items, lacks_room)) {
    PodEvents& events = pods_[uid];
    events.short_since = events.short_since.value_or(events.pending_since.value_or(now));
  } else if (const auto known = pods_.find(uid); known != pods_.end()) {
    known->second.short_since.reset();
  }
  for (const ResourcePlan& item : plan.items) {
    if (!item.refusal) continue;
    auto& of_container = pods_[uid].refusals[item.container->name];
    const bool accepted =
        !refused && item.changes() && !item.is_refused() && item.grows() == item.refusal->grew;
    of_container[item.resource] = accepted ? nullptr : item.refusal;
    if (!of_container.cpu && !of_container.memory) pods_[uid].refusals.erase(item.container->name);
  }
  for (const ResourcePlan& item : plan.items) {
    const model::Amount from = item.container->granted(item.resource).limit;
    if (refused || item.resource != Resource::kMemory ||
        item.decision.next.limit <= item.before().limit)
      continue;
    pods_[uid].kills[item.container->name].note_raise(from, item.container->running, now);
  }
}

void EventHistory::forget_refusals() {
  for (auto& [uid, events] : pods_) events.refusals.clear();
}

void EventHistory::note_mins(const Plan& plan) {
  std::vector<model::BindingMin> binding;
  const auto add = [&](const ResourcePlan& item, model::Amount amount) {
    const auto known = std::ranges::find_if(binding, [&](const model::BindingMin& one) {
      return one.container == item.container->name && one.resource == item.resource;
    });
    if (known == binding.end()) {
      binding.emplace_back(item.container->name, item.resource, amount);
    } else {
      known->amount = std::max(known->amount, amount);
    }
  };
  bool any_sampled = false;
  for (const PodPlan& pod : plan) {
    for (const ResourcePlan& item : pod.items) {
      any_sampled = true;
      const Proposal wanted = item.decision.recommended;
      if (wanted.reason == Reason::kMinimum &&
          wanted.request > model::kDefaultPolicies[item.resource].min)
        add(item, wanted.request);
      // It is remembered until every pod has been freed, or has something else to hold it.
      const model::Amount former = binding_min(item.container->name, item.resource);
      using enum Reason;
      if (former > 0 && std::ranges::contains(
                            std::array{kMinimumLowered, kDoubtfulData, kResizePending, kNotReady},
                            item.decision.reason))
        add(item, former);
    }
  }
  if (any_sampled) binding_mins_ = std::move(binding);
}

model::Amount EventHistory::binding_min(std::string_view container, Resource resource) const {
  for (const model::BindingMin& min : binding_mins_) {
    if (min.container == container && min.resource == resource) return min.amount;
  }
  return 0;
}

model::Amount EventHistory::oom_floor_at_creation(const Pod& pod, std::string_view container,
                                                  Instant now) const {
  const OomFloor* floor = floor_of(floors_, container);
  return floor != nullptr && pod.created_at >= floor->killed_at ? faded(*floor, now) : 0;
}

bool EventHistory::awaits_a_start(Instant now) const {
  return std::ranges::any_of(pods_, [&](const auto& pod) {
    return std::ranges::any_of(pod.second.kills,
                               [&](const auto& entry) { return entry.second.limit_in_doubt(now); });
  });
}

const PodEvents& EventHistory::of(const Pod& pod) const {
  static const PodEvents none;
  const auto found = pods_.find(pod.uid);
  return found == pods_.end() ? none : found->second;
}

model::Amount EventHistory::oom_floor(std::string_view container, Instant now) const {
  const OomFloor* floor = floor_of(floors_, container);
  return floor != nullptr ? faded(*floor, now) : 0;
}

}  // namespace na::sizing
