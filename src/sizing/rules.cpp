#include "sizing/rules.h"

#include "sizing/rule_order.h"

namespace na::sizing {
namespace {

/// Adds a step if `rule` has changed the size or its reason.
void trace(std::string_view rule, SizeDecision& decision) {
  std::vector<TraceStep>& steps = decision.trace;
  if (steps.empty() || steps.back().size != decision.next || steps.back().reason != decision.reason)
    steps.emplace_back(rule, decision.next, decision.reason);
}

void apply(std::span<const SizeRule> rules, SizeDecision& decision, const SizeInput& input) {
  for (const SizeRule& rule : rules) {
    rule.apply(decision, input);
    trace(rule.name, decision);
  }
}

void size(ResourceDraft& draft) {
  const SizeInput& input = *draft.input;
  ResourcePlan& plan = draft.plan;
  plan.decision = decide_size(input);
  plan.least_change = least_change(input.resource, input.policy, input.estimate.learned_margin);
  plan.least_step = least_step(input.resource, input.policy);
  plan.need = input.estimate.need;
  plan.need_rule = input.estimate.rule;
  draft.ours = input.policy.resized;
  draft.in_plan = true;
}

}  // namespace

SizeDecision decide_size(const SizeInput& input) {
  constexpr size_t kUsualSteps = 3;
  SizeDecision decision{.next = input.from()};
  decision.trace.reserve(kUsualSteps);
  apply(kRecommendRules, decision, input);
  apply(kCutGuards, decision, input);
  apply(kOverrides, decision, input);
  return decision;
}

void apply_cut_guards(SizeDecision& decision, const SizeInput& input) {
  apply(kCutGuards, decision, input);
}

PodPlan plan_pod(const std::shared_ptr<const model::Pod>& pod, const UsageEstimates& estimates,
                 PodContext context) {
  std::vector<ResourceDraft> drafts;
  drafts.reserve(pod->containers.size() * model::kResources.size());
  for (const model::Container& container : pod->containers) {
    if (container.role == model::Role::kInit) continue;
    for (const Resource resource : model::kResources) {
      drafts.emplace_back(ResourcePlan{&container, resource, {.next = container.spec[resource]}},
                          context.size_input(container, resource, estimates));
    }
  }
  for (const InputRule& rule : kInputRules) rule.apply(drafts, context);

  PodPlan plan{pod};
  plan.items.reserve(drafts.size());
  for (ResourceDraft& draft : drafts) {
    if (draft.input) size(draft);
    for (const ResourceRule& rule : kResourceRules) {
      rule.apply(draft, context);
      if (draft.in_plan) trace(rule.name, draft.plan.decision);
    }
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
      if (!item.decision.trace.empty()) trace(rule.name, item.decision);
    }
  }
}

void apply_outcome_rules(PodPlan& plan, const PodContext& context) {
  for (ResourcePlan& item : plan.items) {
    for (const OutcomeRule& rule : kOutcomeRules) {
      rule.apply(item, context);
      trace(rule.name, item.decision);
    }
  }
}

}  // namespace na::sizing
