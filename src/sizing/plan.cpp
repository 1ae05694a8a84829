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
using Need = Replacement::Need;

/// Pods say when they were last given sizes, so the pace of rollouts needs no clock of its own.
std::optional<Instant> rolled_at(const model::Target& target) {
  std::optional<Instant> oldest;
  for (const auto& pod : target.pods) {
    if (!pod->running || !pod->sized_at_creation) continue;
    oldest = std::min(oldest.value_or(pod->created_at), pod->created_at);
  }
  return oldest;
}

/// What a resize that the kubelet is holding back stands in the way of.
enum class Blocked : std::uint8_t { kNothing, kGrowth, kLimitRescue, kKillRescue };

Blocked blocked_by_pending(SizeInput input, Instant now) {
  const bool is_pending =
      input.spec != input.in_force && input.resize != model::ResizeState::kInfeasible;
  const model::Amount limit = std::min(input.spec.limit, input.in_force.limit);
  input.spec = input.in_force;
  input.resize = model::ResizeState::kNone;
  const SizeDecision afresh = decide(input, now);
  if (needs_rescue(input, afresh.recommended) && afresh.next.limit > limit)
    return input.estimate.oom_floor > limit ? Blocked::kKillRescue : Blocked::kLimitRescue;
  return !is_pending && afresh.next.request > input.spec.request ? Blocked::kGrowth
                                                                 : Blocked::kNothing;
}

/// For a pending resize of a resource that no rule of ours has taken back.
void withdraw(ResourcePlan& item, model::ResizeSupport support) {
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

    GrowthBudget budget(target_, plans);
    for (PodPlan& plan : plans) {
      if (plan.changes()) {
        apply_constraints(plan, target_.limit_ranges, budget.for_pod(plan));
        budget.take(plan);
      }
      for (ResourcePlan& item : plan.items) {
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
    std::optional<SizeInput> input;
  };

  PodPlan plan_pod(const std::shared_ptr<const Pod>& pod) const {
    std::vector<Slot> slots;
    slots.reserve(pod->containers.size() * model::kResources.size());
    for (const Container& container : pod->containers) {
      if (container.role == model::Role::kInit) continue;
      for (const Resource resource : model::kResources)
        slots.emplace_back(&container, resource, facts_.size_input_of(*pod, container, resource));
    }
    // A pod that we have let go of keeps what it was last given, which may yet be granted.
    const bool stuck = is_held_back(pod->resize) && std::ranges::any_of(slots, [](const Slot& one) {
                         return one.input.has_value();
                       });
    const Blocked blocked = stuck ? clear_the_way(*pod, slots) : Blocked::kNothing;

    PodPlan plan{pod};
    plan.items.reserve(slots.size());
    for (const auto& [container, resource, input] : slots) {
      ResourcePlan item =
          input ? plan_item(*pod, *container, *input)
                : ResourcePlan{container, resource, {.next = container->spec[resource]}};
      const bool in_the_way = stuck && is_in_the_way(*pod, item, blocked);
      if (in_the_way) withdraw(item, facts_.support);
      // Behind a stuck resize it would only be withdrawn again.
      const bool gives_back = !stuck && give_back(*pod, item);
      if (!input && !gives_back && !in_the_way) continue;
      obey_refusals(*pod, item);
      plan.items.push_back(std::move(item));
    }
    return plan;
  }

  /// A pending resize is withdrawn early for other growth. Someone else's is withdrawn only if it
  /// can never be applied, or for a kill.
  Blocked clear_the_way(const Pod& pod, std::vector<Slot>& slots) const {
    Blocked blocked = Blocked::kNothing;
    for (const auto& [container, resource, input] : slots) {
      if (!input || obstacle_to(pod, *container, resource, target_, facts_.support)) continue;
      const Blocked own = blocked_by_pending(*input, now_);
      // Under an HPA only a memory limit may rise.
      const bool raises_memory_limit = resource == Resource::kMemory && own != Blocked::kGrowth;
      if (raises_memory_limit || scaled_on(target_, container->name, resource) == nullptr)
        blocked = std::max(blocked, own);
    }
    if (blocked == Blocked::kNothing) return blocked;
    const bool firm =
        blocked == Blocked::kKillRescue || pod.resize != model::ResizeState::kDeferred;
    for (auto& [container, resource, input] : slots) {
      if (input &&
          (firm || !container->resized_by_others_at[resource] || input->spec == input->in_force))
        input->withdraw = true;
    }
    return blocked;
  }

  /// The same for a pending resize that no rule has taken back, as of a resource that is not ours.
  bool is_in_the_way(const Pod& pod, const ResourcePlan& item, Blocked blocked) const {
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
           facts_.overdue(events_.of(pod).pending_since);
  }

  ResourcePlan plan_item(const Pod& pod, const Container& container, SizeInput input) const {
    const Resource resource = input.resource;
    const std::optional<Reason> bad_min = drop_min_that_cannot_fit(pod, input);
    const model::Utilisation* hpa = scaled_on(target_, container.name, resource);
    // Under an HPA a pending resize is withdrawn whole, and not replaced by a smaller one.
    if (hpa != nullptr) input.estimate.complete = false;
    ResourcePlan item{&container, resource, decide(input, now_),
                      least_change(resource, input.policy, input.estimate.learned_margin)};
    item.need = input.estimate.need;
    item.need_rule = input.estimate.rule;
    item.least_step = least_step(resource, input.policy);
    if (!input.policy.resized) return item;

    const auto obstacle = obstacle_to(pod, container, resource, target_, facts_.support);
    if (hpa != nullptr) {
      yield_to_hpa(*hpa, input, item);
      apply_or_replace(item, obstacle, Need::kAlways);
      return item;
    }
    // The webhook leaves these alone, so a new pod would be the same as the old.
    if (obstacle == Reason::kStaticPod || obstacle == Reason::kPodLevelResources ||
        obstacle == Reason::kZeroLimit) {
      item.hold(*obstacle);
      return item;
    }
    if (bad_min == Reason::kMinimumTooLarge && input.spec == input.in_force &&
        !needs_rescue(input, item.decision.recommended)) {
      item.hold(*bad_min);
      return item;
    }

    const ReplacementContext context{
        resource == Resource::kMemory ? events_.oom_floor(container.name, now_) : 0,
        std::max(rolled_at_, facts_.edited_at(container, resource)), target_.has_size_groups()};
    if (settings_.strategy == Strategy::kRollout) {
      item.decision = replace(item, input, context, std::nullopt);
      item.hold(item.decision.reason);
    } else if (obstacle || item.decision.reason == Reason::kMemoryLimitFixed) {
      replace(item, input, context, obstacle.value_or(item.decision.reason));
      if (obstacle && item.changes()) item.hold(*obstacle);
    } else {
      item.replacement = replacement_of(input, item.decision, context);
    }
    if (pod.created_at < facts_.edited_at(container, resource)) item.replacement->held_go_value = 0;
    if (bad_min == Reason::kNodeTooSmall) {
      if (!item.changes()) item.decision.reason = *bad_min;
      item.bound_by = "node " + pod.node;
      const std::string_view first = first_container(target_, pod.containers);
      const model::Amount min = policy_for(container, first, resource, settings_).min;
      if (item.replacement->paced.request < min) item.replacement->paced = {min, *bad_min};
    }
    return item;
  }

  /// Taking a whole node, on the way to a `min` that is beyond it, would only starve its other
  /// pods.
  std::optional<Reason> drop_min_that_cannot_fit(const Pod& pod, SizeInput& input) const {
    if (input.policy.min <= input.in_force.request) return std::nullopt;
    const model::NodeRoom* host = target_.node_of(pod);
    const model::Amount own_node = host != nullptr ? host->node.allocatable[input.resource] : 0;
    const model::Amount largest = std::max(own_node, target_.largest_node[input.resource]);
    const model::Amount total =
        total_at_min(pod, first_container(target_, pod.containers), input.resource, settings_);
    if (own_node == 0 || total <= own_node) return std::nullopt;
    input.policy.min = input.in_force.request;
    return total > largest ? Reason::kMinimumTooLarge : Reason::kNodeTooSmall;
  }

  /// Returns whether the resource is not ours, and has a cut of ours to be given back.
  bool give_back(const Pod& pod, ResourcePlan& item) const {
    const Container& container = *item.container;
    if (is_resized(container, first_container(target_, pod.containers), item.resource, settings_) &&
        scaled_on(target_, container.name, item.resource) == nullptr)
      return false;
    std::optional<Size> owed = owed_to(container, item.resource, target_);
    if (!owed || item.decision.reason == Reason::kWithdrawn) return false;
    if (qos_of(pod.containers) == model::Qos::kGuaranteed) owed->limit = owed->request;
    hand_back(*owed, item);
    apply_or_replace(item, obstacle_to(pod, container, item.resource, target_, facts_.support),
                     Need::kForSize);
    return true;
  }

  /// For a change to what is not ours to size. Where that cannot be made in place, it is left to
  /// a rollout if the strategy has any.
  void apply_or_replace(ResourcePlan& item, std::optional<Reason> obstacle, Need need) const {
    if (!item.changes() || (!obstacle && settings_.strategy != Strategy::kRollout)) return;
    if (settings_.strategy != Strategy::kInPlace) {
      item.replacement = {.paced = {item.decision.next.request},
                          .resizable = false,
                          .need = need,
                          .cause = item.decision.reason};
    }
    item.hold(obstacle.value_or(item.decision.reason));
  }

  void obey_refusals(const Pod& pod, ResourcePlan& item) const {
    const PodEvents& events = events_.of(pod);
    if (const auto& refusal = events.kubelet_refusals[item.resource])
      obey(*refusal, pod, item, now_);
    const auto refused = events.refusals.find(item.container->name);
    if (refused == events.refusals.end()) return;
    item.refusal = refused->second[item.resource];
    obey_refusal(item, now_);
  }

  /// Gives the item the successor of a pod that cannot be resized in place.
  SizeDecision replace(ResourcePlan& item, const SizeInput& in_place,
                       const ReplacementContext& context, std::optional<Reason> cause) const {
    const SizeInput input = by_replacement(in_place, context);
    SizeInput restarted = input;
    restarted.runtime.go = {};  // The new process gets a GOMEMLIMIT to suit its size.
    const SizeDecision decision = decide(restarted, now_);
    Replacement& replacement = item.replacement.emplace(replacement_of(input, decision, context));
    replacement.resizable = cause == Reason::kBestEffort || cause == Reason::kLimitRangeDefault;
    replacement.need = settings_.strategy == Strategy::kInPlace ? Need::kNone : Need::kForSize;
    replacement.cause = cause.value_or(replacement.paced.reason);
    item.least_change = least_change(item.resource, input.policy, false);
    return decision;
  }

  /// Names what has gone wrong in place, and with InPlaceOrRollout calls for a new pod.
  void judge_trouble(ResourcePlan& item, const Pod& pod) const {
    if (!item.replacement || settings_.strategy == Strategy::kRollout) return;
    const PodEvents& events = events_.of(pod);
    const OomKills* kills = facts_.kills_of(pod, *item.container, item.resource);
    const model::Size granted = item.container->granted(item.resource);
    Reason& reason = item.decision.reason;
    if (!item.changes() && kills != nullptr && kills->ineffective(now_)) {
      reason = Reason::kIneffective;
    } else if (!item.changes() && item.before() != granted &&
               facts_.overdue(events.pending_since)) {
      reason = Reason::kResizeStuck;
    }

    Replacement& replacement = *item.replacement;
    if (settings_.strategy == Strategy::kInPlace || replacement.need != Need::kNone) return;
    const bool hopeless =
        reason == Reason::kNodeTooSmall || reason == Reason::kInfeasible ||
        (pod.resize == model::ResizeState::kInfeasible && item.before() != granted);
    const bool wants_more =
        item.changes() || replacement.paced.request > granted.request || item.before() != granted;
    if (reason == Reason::kIneffective) {
      replacement.need = Need::kAlways;
    } else if (hopeless || (wants_more && facts_.overdue(events.short_since))) {
      replacement.need = Need::kForSize;
      // Or a ramp would cause a rollout at each of its steps.
      replacement.paced.request = std::max(replacement.paced.request, replacement.lasting);
    }
    replacement.cause = reason;
  }

  /// A daemon's successor cannot go to another node, and with a surge it starts beside the old one.
  void measure_room(ResourcePlan& item, const Pod& pod) const {
    const model::NodeRoom* host = target_.node_of(pod);
    if (!item.replacement || host == nullptr || host->node.allocatable[item.resource] == 0) return;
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
    Replacement& replacement = *item.replacement;
    replacement.fits =
        worth_it || replacement.paced.request <= most ? std::max(most, granted) : granted;
    if (!pod.daemon || replacement.paced.request <= replacement.fits) return;
    replacement.paced = {replacement.fits, Reason::kNodeFull};
    if (settings_.strategy == Strategy::kRollout) item.hold(Reason::kNodeFull);
  }

  const Facts& facts_;
  const model::Target& target_ = facts_.target;
  const model::Settings& settings_ = facts_.settings;
  const EventHistory& events_ = facts_.events;
  Instant now_ = facts_.now;
  std::optional<Instant> rolled_at_;
};

}  // namespace

Plan plan(const model::Target& target, const UsageEstimates& estimates,
          const model::Settings& settings, model::ResizeSupport support, Instant now,
          const EventHistory& events) {
  return Planner({target, estimates, settings, support, now, events}).plan();
}

Plan plan_hand_back(const model::Target& target, model::ResizeSupport support, Instant now) {
  return plan(target, {}, {.collected = {false, false}}, support, now);
}

}  // namespace na::sizing
