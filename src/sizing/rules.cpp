#include "sizing/rules.h"

#include "sizing/rule_order.h"

namespace na::sizing {
namespace {

/// Unrolled, so that each call is direct and a rule that does not apply costs only its first test.
template <const auto& Rules>
void for_each_rule(const auto& run) {
  [&]<size_t... Index>(std::index_sequence<Index...>) {
    (run(Rules[Index].name, [](auto&... arguments) { Rules[Index].apply(arguments...); }), ...);
  }(std::make_index_sequence<Rules.size()>());
}

template <const auto& Rules>
void apply(SizeDecision& decision, const SizeInput& input) {
  for_each_rule<Rules>([&](std::string_view name, const auto& rule) {
    rule(decision, input);
    decision.trace_step(name);
  });
}

void size(ResourceDraft& draft) {
  const SizeInput& input = *draft.input;
  ResourcePlan& plan = draft.plan;
  plan.decision = decide_size(input);
  plan.least_change = least_change(input.resource, input.policy, input.estimate.learned_margin);
  plan.least_step = least_step(input.resource, input.policy);
  plan.need = input.estimate.need;
  plan.need_rule = input.estimate.rule;
  plan.share = input.share;
  draft.ours = input.policy.resized;
  draft.in_plan = true;
}

}  // namespace

SizeDecision decide_size(const SizeInput& input) {
  SizeDecision decision{.next = input.from()};
  apply<kRecommendRules>(decision, input);
  apply<kCutGuards>(decision, input);
  apply<kOverrides>(decision, input);
  return decision;
}

void apply_cut_guards(SizeDecision& decision, const SizeInput& input) {
  apply<kCutGuards>(decision, input);
}

PodPlan plan_pod(const std::shared_ptr<const model::Pod>& pod, const UsageEstimates& estimates,
                 PodContext context) {
  boost::container::small_vector<ResourceDraft, 4> drafts;
  for (const model::Container& container : pod->containers) {
    if (container.role == model::Role::kInit) continue;
    for (const Resource resource : model::kResources) {
      drafts.emplace_back(ResourcePlan{&container, resource, {.next = container.spec[resource]}},
                          context.size_input(container, resource, estimates));
    }
  }
  for (const InputRule& rule : kInputRules) rule.apply({drafts.data(), drafts.size()}, context);

  PodPlan plan{pod, {}, context.claims};
  plan.items.reserve(drafts.size());
  for (ResourceDraft& draft : drafts) {
    if (draft.input) size(draft);
    for_each_rule<kResourceRules>([&](std::string_view name, const auto& rule) {
      rule(draft, context);
      if (draft.in_plan) draft.plan.decision.trace_step(name);
    });
    if (draft.in_plan) plan.items.push_back(std::move(draft.plan));
  }
  return plan;
}

void apply_constraints(PodPlan& plan, std::span<const model::LimitRange> ranges,
                       std::span<const GrowthLimit> growth_limits) {
  if (!plan.changes()) return;
  for (const ConstraintRule& rule : kConstraintRules) {
    rule.apply(plan, {ranges, growth_limits});
    for (ResourcePlan& item : plan.items) {
      // A new pod's sizes come from no rule, and have no trace to add to.
      if (!item.decision.trace.empty()) item.decision.trace_step(rule.name);
    }
  }
}

void apply_outcome_rules(PodPlan& plan, const PodContext& context) {
  for (ResourcePlan& item : plan.items) {
    for (const OutcomeRule& rule : kOutcomeRules) {
      rule.apply(item, context);
      item.decision.trace_step(rule.name);
    }
  }
}

}  // namespace na::sizing
