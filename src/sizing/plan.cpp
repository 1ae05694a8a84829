#include "sizing/plan.h"

#include <algorithm>

#include "sizing/growth_limits.h"
#include "sizing/replacement.h"
#include "sizing/yielding.h"

namespace na::sizing {
namespace {

using model::Container;
using model::Pod;
using model::Resource;
using model::Size;
using model::Strategy;
using Urge = Successor::Urge;

/// Pods say when they were last given sizes, so the pace of rollouts needs no clock of its own.
std::optional<Instant> rolled_at(const model::Target& target) {
  std::optional<Instant> oldest;
  for (const auto& pod : target.pods) {
    if (!pod->running || !pod->sized_at_birth) continue;
    oldest = std::min(oldest.value_or(pod->created_at), pod->created_at);
  }
  return oldest;
}

/// What a resize that the kubelet is holding back stands in the way of.
enum class Blocked : std::uint8_t { kNothing, kGrowth, kLimitRescue, kKillRescue };

Blocked blocked_by_pending(Situation situation, Instant now) {
  const bool is_pending =
      situation.spec != situation.in_force && situation.resize != model::ResizeState::kInfeasible;
  const model::Amount limit = std::min(situation.spec.limit, situation.in_force.limit);
  situation.spec = situation.in_force;
  situation.resize = model::ResizeState::kNone;
  const Decision afresh = decide(situation, now);
  if (needs_rescue(situation, afresh.recommended) && afresh.next.limit > limit)
    return situation.demand.oom_floor > limit ? Blocked::kKillRescue : Blocked::kLimitRescue;
  return !is_pending && afresh.next.request > situation.spec.request ? Blocked::kGrowth
                                                                     : Blocked::kNothing;
}

/// For a pending resize of a resource that no rule of ours has taken back.
void withdraw(Item& item, model::ResizeSupport support) {
  const Size granted = item.container->granted(item.resource);
  const Size asked = item.before();
  const bool may_lower = item.resource == Resource::kCpu || support.lower_memory_limit;
  const bool limit_stays =
      asked.limit == 0 || granted.limit == 0 || (!may_lower && granted.limit < asked.limit);
  item.decision.next = {granted.request, limit_stays ? asked.limit : granted.limit};
  if (item.changes()) item.decision.reason = Reason::kWithdrawn;
}

class Planner {
 public:
  explicit Planner(const Facts& facts) : facts_(facts), rolled_at_(rolled_at(facts.target)) {}

  Plan plan() const {
    Plan plans;
    plans.reserve(target_.pods.size());
    for (const auto& pod : target_.pods) {
      if (pod->running) plans.push_back(plan_pod(pod));
    }
    discount_the_unsized(plans);

    Rations rations(target_, plans);
    for (PodPlan& plan : plans) {
      if (plan.changes()) {
        confine(plan, target_.limit_ranges, rations.for_pod(plan));
        rations.take(plan);
      }
      for (Item& item : plan.items) {
        judge_trouble(item, *plan.pod);
        measure_room(item, *plan.pod);
      }
    }
    return plans;
  }

 private:
  struct Slot {
    const Container* container;
    Resource resource;
    std::optional<Situation> situation;
  };

  PodPlan plan_pod(const std::shared_ptr<const Pod>& pod) const {
    std::vector<Slot> slots;
    slots.reserve(pod->containers.size() * model::kResources.size());
    for (const Container& container : pod->containers) {
      if (container.role == model::Role::kInit) continue;
      for (const Resource resource : model::kResources)
        slots.emplace_back(&container, resource, facts_.situation_of(*pod, container, resource));
    }
    // A pod that we have let go of keeps what it was last given, which may yet be granted.
    const bool stuck =
        pod->resize > model::ResizeState::kInProgress &&
        std::ranges::any_of(slots, [](const Slot& one) { return one.situation.has_value(); });
    const Blocked blocked = stuck ? clear_the_way(*pod, slots) : Blocked::kNothing;

    PodPlan plan{pod};
    plan.items.reserve(slots.size());
    for (const auto& [container, resource, situation] : slots) {
      Item item = situation ? plan_item(*pod, *container, *situation)
                            : Item{container, resource, {.next = container->spec[resource]}};
      const bool in_the_way = stuck && is_in_the_way(*pod, item, blocked);
      if (in_the_way) withdraw(item, facts_.support);
      // Behind a stuck resize it would only be withdrawn again.
      const bool gives_back = !stuck && give_back(*pod, item);
      if (!situation && !gives_back && !in_the_way) continue;
      obey_refusals(*pod, item);
      plan.items.push_back(std::move(item));
    }
    return plan;
  }

  /// A pending resize is withdrawn early for other growth. Someone else's is withdrawn only if it
  /// can never be applied, or for a kill.
  Blocked clear_the_way(const Pod& pod, std::vector<Slot>& slots) const {
    Blocked blocked = Blocked::kNothing;
    for (const auto& [container, resource, situation] : slots) {
      if (!situation || obstacle_to(pod, *container, resource, target_, facts_.support)) continue;
      const Blocked own = blocked_by_pending(*situation, now_);
      // Under an HPA only a memory limit may rise.
      const bool raises_memory_limit = resource == Resource::kMemory && own != Blocked::kGrowth;
      if (raises_memory_limit || scaled_on(target_, container->name, resource) == nullptr)
        blocked = std::max(blocked, own);
    }
    if (blocked == Blocked::kNothing) return blocked;
    const bool firm =
        blocked == Blocked::kKillRescue || pod.resize != model::ResizeState::kDeferred;
    for (auto& [container, resource, situation] : slots) {
      if (situation && (firm || !container->resized_by_others_at[resource] ||
                        situation->spec == situation->in_force))
        situation->withdraw = true;
    }
    return blocked;
  }

  /// The same for a pending resize that no rule has taken back, as of a resource that is not ours.
  bool is_in_the_way(const Pod& pod, const Item& item, Blocked blocked) const {
    const Container& container = *item.container;
    if (settings_.strategy == Strategy::kRollout || pod.resize == model::ResizeState::kError ||
        item.changes() || item.before().request == container.granted(item.resource).request ||
        obstacle_to(pod, container, item.resource, target_, facts_.support))
      return false;
    if (item.resource == Resource::kMemory && !facts_.support.lower_memory_limit &&
        item.before().limit > container.granted(item.resource).limit &&
        qos_of(pod.containers) == model::Qos::kGuaranteed)
      return false;
    const bool infeasible = pod.resize == model::ResizeState::kInfeasible;
    if (container.resized_by_others_at[item.resource] || !container.resized_by_us[item.resource])
      return blocked == Blocked::kKillRescue || (blocked != Blocked::kNothing && infeasible);
    return blocked != Blocked::kNothing || infeasible ||
           facts_.overdue(journal_.of(pod).pending_since);
  }

  Item plan_item(const Pod& pod, const Container& container, Situation situation) const {
    const Resource resource = situation.resource;
    const std::optional<Reason> bad_min = drop_min_that_cannot_fit(pod, situation);
    const model::Utilisation* hpa = scaled_on(target_, container.name, resource);
    // Under an HPA a pending resize is withdrawn whole, and not replaced by a smaller one.
    if (hpa != nullptr) situation.demand.complete = false;
    Item item{&container, resource, decide(situation, now_),
              least_change(resource, situation.policy, situation.demand.learned_margin)};
    item.need = situation.demand.need;
    item.need_rule = situation.demand.rule;
    item.least_step = least_step(resource, situation.policy);
    if (!situation.policy.resized) return item;

    const auto obstacle = obstacle_to(pod, container, resource, target_, facts_.support);
    if (hpa != nullptr) {
      yield_to_hpa(*hpa, situation, item);
      apply_or_replace(item, obstacle, Urge::kAlways);
      return item;
    }
    // The webhook leaves these alone, so a new pod would be the same as the old.
    if (obstacle == Reason::kStaticPod || obstacle == Reason::kPodLevelResources ||
        obstacle == Reason::kZeroLimit) {
      item.hold(*obstacle);
      return item;
    }
    if (bad_min == Reason::kMinimumTooLarge && situation.spec == situation.in_force &&
        !needs_rescue(situation, item.decision.recommended)) {
      item.hold(*bad_min);
      return item;
    }

    const Succession succession{
        resource == Resource::kMemory ? journal_.oom_floor(container.name, now_) : 0,
        std::max(rolled_at_, facts_.edited_at(container, resource)), target_.has_places()};
    if (settings_.strategy == Strategy::kRollout) {
      item.decision = replace(item, situation, succession, std::nullopt);
      item.hold(item.decision.reason);
    } else if (obstacle || item.decision.reason == Reason::kMemoryLimitFixed) {
      replace(item, situation, succession, obstacle.value_or(item.decision.reason));
      if (obstacle && item.changes()) item.hold(*obstacle);
    } else {
      item.successor = successor_of(situation, item.decision, succession);
    }
    if (pod.created_at < facts_.edited_at(container, resource)) item.successor->held_go_value = 0;
    if (bad_min == Reason::kNodeTooSmall) {
      if (!item.changes()) item.decision.reason = *bad_min;
      item.bound_by = "node " + pod.node;
      const std::string_view first = first_container(target_, pod.containers);
      const model::Amount min = policy_for(container, first, resource, settings_).min;
      if (item.successor->paced.request < min) item.successor->paced = {min, *bad_min};
    }
    return item;
  }

  /// Taking a whole node, on the way to a `min` that is beyond it, would only starve its other
  /// pods.
  std::optional<Reason> drop_min_that_cannot_fit(const Pod& pod, Situation& situation) const {
    if (situation.policy.min <= situation.in_force.request) return std::nullopt;
    const model::Host* host = target_.host_of(pod);
    const model::Amount own_node = host != nullptr ? host->node.allocatable[situation.resource] : 0;
    const model::Amount largest = std::max(own_node, target_.largest_node[situation.resource]);
    const model::Amount total =
        total_at_min(pod, first_container(target_, pod.containers), situation.resource, settings_);
    if (own_node == 0 || total <= own_node) return std::nullopt;
    situation.policy.min = situation.in_force.request;
    return total > largest ? Reason::kMinimumTooLarge : Reason::kNodeTooSmall;
  }

  /// Returns whether the resource is not ours, and has a cut of ours to be given back.
  bool give_back(const Pod& pod, Item& item) const {
    const Container& container = *item.container;
    if (is_resized(container, first_container(target_, pod.containers), item.resource, settings_) &&
        scaled_on(target_, container.name, item.resource) == nullptr)
      return false;
    std::optional<Size> owed = owed_to(container, item.resource, target_);
    if (!owed || item.decision.reason == Reason::kWithdrawn) return false;
    if (qos_of(pod.containers) == model::Qos::kGuaranteed) owed->limit = owed->request;
    hand_back(*owed, item);
    apply_or_replace(item, obstacle_to(pod, container, item.resource, target_, facts_.support),
                     Urge::kForSize);
    return true;
  }

  /// For a change to what is not ours to size. Where that cannot be made in place, it is left to
  /// a rollout if the strategy has any.
  void apply_or_replace(Item& item, std::optional<Reason> obstacle, Urge urge) const {
    if (!item.changes() || (!obstacle && settings_.strategy != Strategy::kRollout)) return;
    if (settings_.strategy != Strategy::kInPlace) {
      item.successor = {.paced = {item.decision.next.request},
                        .resizable = false,
                        .urge = urge,
                        .cause = item.decision.reason};
    }
    item.hold(obstacle.value_or(item.decision.reason));
  }

  void obey_refusals(const Pod& pod, Item& item) const {
    const PodEvents& events = journal_.of(pod);
    if (const auto& denial = events.denials[item.resource]) obey(*denial, pod, item, now_);
    const auto refused = events.refusals.find(item.container->name);
    if (refused == events.refusals.end()) return;
    item.refusal = refused->second[item.resource];
    obey_refusal(item, now_);
  }

  /// Gives the item the successor of a pod that cannot be resized in place.
  Decision replace(Item& item, const Situation& in_place, const Succession& succession,
                   std::optional<Reason> cause) const {
    const Situation situation = by_replacement(in_place, succession);
    Situation restarted = situation;
    restarted.runtime.go = {};  // The new process gets a GOMEMLIMIT to suit its size.
    const Decision decision = decide(restarted, now_);
    Successor& successor = item.successor.emplace(successor_of(situation, decision, succession));
    successor.resizable = cause == Reason::kBestEffort || cause == Reason::kLimitRangeDefault;
    successor.urge = settings_.strategy == Strategy::kInPlace ? Urge::kNone : Urge::kForSize;
    successor.cause = cause.value_or(successor.paced.reason);
    item.least_change = least_change(item.resource, situation.policy, false);
    return decision;
  }

  /// Names what has gone wrong in place, and with InPlaceOrRollout calls for a new pod.
  void judge_trouble(Item& item, const Pod& pod) const {
    if (!item.successor || settings_.strategy == Strategy::kRollout) return;
    const PodEvents& events = journal_.of(pod);
    const OomKills* kills = facts_.kills_of(pod, *item.container, item.resource);
    const model::Size granted = item.container->granted(item.resource);
    Reason& reason = item.decision.reason;
    if (!item.changes() && kills != nullptr && kills->ineffective(now_)) {
      reason = Reason::kIneffective;
    } else if (!item.changes() && item.before() != granted &&
               facts_.overdue(events.pending_since)) {
      reason = Reason::kResizeStuck;
    }

    Successor& successor = *item.successor;
    if (settings_.strategy == Strategy::kInPlace || successor.urge != Urge::kNone) return;
    const bool hopeless =
        reason == Reason::kNodeTooSmall || reason == Reason::kInfeasible ||
        (pod.resize == model::ResizeState::kInfeasible && item.before() != granted);
    const bool wants_more =
        item.changes() || successor.paced.request > granted.request || item.before() != granted;
    if (reason == Reason::kIneffective) {
      successor.urge = Urge::kAlways;
    } else if (hopeless || (wants_more && facts_.overdue(events.short_since))) {
      successor.urge = Urge::kForSize;
      // Or a ramp would cause a rollout at each of its steps.
      successor.paced.request = std::max(successor.paced.request, successor.lasting);
    }
    successor.cause = reason;
  }

  /// A daemon's successor cannot go to another node, and with a surge it starts beside the old one.
  void measure_room(Item& item, const Pod& pod) const {
    const model::Host* host = target_.host_of(pod);
    if (!item.successor || host == nullptr || host->node.allocatable[item.resource] == 0) return;
    const model::Amount granted = item.container->granted(item.resource).request;
    // What the pod holds beyond its running containers, for an init container or a pending resize.
    model::Amount spare = held_by(pod, item.resource).request;
    if (pod.resources) spare -= pod.resources->overhead[item.resource];
    for (const Container& container : pod.containers) {
      if (container.role != model::Role::kInit) spare -= container.granted(item.resource).request;
    }
    const model::Amount inherited = pod.daemon && target_.update.surge > 0 ? 0 : granted + spare;
    const model::Amount most = round_down(item.resource, inherited + host->free[item.resource]);
    const bool worth_it =
        static_cast<double>(most - granted) >= item.least_change * static_cast<double>(granted);
    Successor& successor = *item.successor;
    successor.fits =
        worth_it || successor.paced.request <= most ? std::max(most, granted) : granted;
    if (!pod.daemon || successor.paced.request <= successor.fits) return;
    successor.paced = {successor.fits, Reason::kNodeFull};
    if (settings_.strategy == Strategy::kRollout) item.hold(Reason::kNodeFull);
  }

  const Facts& facts_;
  const model::Target& target_ = facts_.target;
  const model::Settings& settings_ = facts_.settings;
  const Journal& journal_ = facts_.journal;
  Instant now_ = facts_.now;
  std::optional<Instant> rolled_at_;
};

}  // namespace

Plan plan(const model::Target& target, const Demands& demands, const model::Settings& settings,
          model::ResizeSupport support, Instant now, const Journal& journal) {
  return Planner({target, demands, settings, support, now, journal}).plan();
}

Plan plan_hand_back(const model::Target& target, model::ResizeSupport support, Instant now) {
  return plan(target, {}, {.collected = {false, false}}, support, now);
}

}  // namespace na::sizing
