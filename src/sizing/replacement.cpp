#include "sizing/replacement.h"

#include <algorithm>
#include <map>

#include "sizing/limits.h"

namespace na::sizing {
namespace {

/// Go's collector lets memory grow to GOMEMLIMIT, so usage near that says nothing about need.
bool follows_go_limit(const SizeInput& s) {
  const auto limit = static_cast<double>(s.runtime.go.memory);
  return s.resource == model::Resource::kMemory && s.estimate.peak >= 0.8 * limit &&
         s.estimate.peak <= 1.1 * limit;
}

}  // namespace

SizeInput by_replacement(SizeInput input, const ReplacementContext& context) {
  estimate::UsageEstimate& estimate = input.estimate;
  const estimate::Lasting lasting =
      context.keeps_size_group ? estimate.lasting : estimate.lasting_of_busiest;
  estimate.need = lasting.need;
  estimate.peak = lasting.peak;
  estimate.rule = Reason::kDailyPeaks;
  estimate.last_cut = context.rolled_at;
  estimate.oom_floor = context.oom_floor;
  estimate.learned_margin = false;
  estimate.slack = estimate.siblings_need = 0;
  input.policy.scale_down = input.policy.scale_down_by_rollout;
  input.spec = input.in_force;
  input.resize = model::ResizeState::kNone;
  input.may_lower_limit = true;
  input.starting = false;
  input.share.reset();
  input.own_need = 0;
  return input;
}

Replacement replacement_of(const SizeInput& input, const SizeDecision& decision,
                           const ReplacementContext& context) {
  const auto bounded = [&](Amount amount) { return std::min(amount, input.policy.max); };
  const Amount floor = bounded(context.oom_floor);
  const Amount limit = input.in_force.limit;
  SizeInput lasting = input;
  lasting.estimate.peak = std::max(input.estimate.peak, input.estimate.lasting.peak);
  // The template does not show a heap that is known from metrics alone.
  const Amount for_heap = input.resource == model::Resource::kMemory && input.runtime.heap_unknown
                              ? input.original.value_or(input.in_force).limit
                              : 0;
  const Amount clearance =
      std::max(std::min(limit, std::max(lowest_limit(lasting), for_heap)), floor);
  return {
      .paced = decision.paced.request < floor ? Proposal{floor, Reason::kOomKill} : decision.paced,
      .recommended = std::max(decision.recommended.request, floor),
      .lasting = bounded(round_up(input.resource, input.estimate.lasting.need)),
      .clearance = clearance,
      .least_limit = input.estimate.start_seen ? clearance : std::max(limit, floor),
      .held_go_value = follows_go_limit(input) ? input.runtime.go.memory : 0,
      .temporary = input.starting || decision.paced.reason == Reason::kManualRaise,
      .peak = lasting.estimate.peak};
}

void resize_or_replace(ResourcePlan& plan, std::optional<Reason> obstacle, model::Strategy strategy,
                       Replacement::Need need) {
  if (!plan.changes() || (!obstacle && strategy != model::Strategy::kRollout)) return;
  if (rolls_out(strategy)) {
    plan.replacement = {.paced = {plan.decision.next.request},
                        .resizable = false,
                        .need = need,
                        .cause = plan.decision.reason};
  }
  plan.hold(obstacle.value_or(plan.decision.reason));
}

void cap_unsized_pods(Plan& plan) {
  std::map<std::pair<std::string_view, model::Resource>, Amount> most_given;
  for (const PodPlan& pod : plan) {
    for (const ResourcePlan& item : pod.items) {
      if (!pod.pod->sized_at_creation || !item.replacement) continue;
      Amount& most = most_given[{item.container->name, item.resource}];
      most = std::max(most, item.replacement->paced.request);
    }
  }
  for (PodPlan& pod : plan) {
    for (ResourcePlan& item : pod.items) {
      const auto most = most_given.find({item.container->name, item.resource});
      if (pod.pod->sized_at_creation || !item.replacement || most == most_given.end()) continue;
      Replacement& replacement = *item.replacement;
      const Amount enough = std::max(most->second, replacement.recommended);
      if (replacement.paced.request <= enough) continue;
      // Whether the pod itself may be cut is still for its own pacing to say.
      if (replacement.paced.request >= item.container->granted(item.resource).request)
        replacement.need = Replacement::Need::kNone;
      replacement.paced.request = enough;
      replacement.least_limit = replacement.clearance;
    }
  }
}

}  // namespace na::sizing
