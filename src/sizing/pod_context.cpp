#include "sizing/pod_context.h"

#include <algorithm>

#include "sizing/boost.h"
#include "sizing/scope.h"

namespace na::sizing {
namespace {

using model::Container;
using model::Pod;
using model::ResizeState;

/// The template's ratio; the pod's own where the template has none, as for an injected sidecar.
std::optional<Size> ratio_to_follow(const Container& container, Resource resource,
                                    const model::Target& target) {
  const Container* original = find_container(target.template_containers, container.name);
  const bool from_template = original != nullptr && original->spec[resource].limit > 0;
  const Size size = (from_template ? *original : container).spec[resource];
  if (size.limit == 0 || size.request == 0) return std::nullopt;
  return size;
}

/// An error that is not about a lower memory limit may pass, and the kubelet keeps trying.
ResizeState state_of(const Pod& pod, const Container& container, Resource resource) {
  if (pod.resize != ResizeState::kError) return pod.resize;
  const bool stuck = resource == Resource::kMemory && cannot_lower_limit(pod, container);
  return stuck ? ResizeState::kError : ResizeState::kInProgress;
}

/// For what has to be done without samples. It can only lead to growth.
estimate::UsageEstimate unsampled(double need = 0, Reason rule = Reason::kForecast) {
  return {.need = need, .rule = rule, .complete = false, .start_seen = false};
}

/// A kill needs no samples. A replacement is made within moments of one, before the webhook has
/// heard of it, and so has an `inherited` floor.
void add_kills(const OomKills* kills, Amount inherited, const Container& container, Instant now,
               std::optional<estimate::UsageEstimate>& estimate) {
  Amount floor = kills != nullptr ? faded(kills->floor(), now) : 0;
  if (estimate || container.spec.memory.request < inherited) floor = std::max(floor, inherited);
  if (!estimate && floor == 0) return;
  if (!estimate) estimate = unsampled();
  estimate->oom_floor = floor;
  estimate->limit_in_doubt = kills != nullptr && container.running && kills->limit_in_doubt(now);
}

std::optional<Reason> why_no_cuts(const model::Target& target, const Pod& pod) {
  using Check = model::HealthCheck::State;
  if (const Check check = target.health_check.state; check != Check::kPassing)
    return check == Check::kFailing ? Reason::kHealthCheckFailing : Reason::kHealthCheckMissing;
  if (pod.runs_to_completion && target.is_known_by_pods()) return Reason::kJobRunning;
  // A cut would reach some pods of each revision, and spoil the comparison between them.
  if (target.has_two_revisions) return Reason::kMidRollout;
  return std::nullopt;
}

std::optional<estimate::UsageEstimate> estimate_with_events(
    const PodContext& context, const Container& container, Resource resource,
    std::optional<Size> original, std::optional<estimate::UsageEstimate> estimate) {
  const Pod& pod = context.pod;
  const Size has = container.spec[resource];
  if (estimate && estimate->rule == Reason::kSourceDown) {
    estimate->need = std::max(estimate->need, static_cast<double>(original.value_or(has).request));
    if (estimate->need <= static_cast<double>(has.request) ||
        context.settings.strategy == model::Strategy::kRollout)
      estimate.reset();
  }
  if (!estimate && resource == Resource::kCpu && pod.starting && original && has.limit > 0 &&
      has.limit < original->limit)
    estimate = unsampled(static_cast<double>(has.request), Reason::kNotReady);
  if (!estimate && has != container.granted(resource) && is_held_back(pod.resize))
    estimate = unsampled(static_cast<double>(has.request), Reason::kResizePending);
  // The HPA counts a request whether or not we have samples of its pod.
  if (!estimate && resource == Resource::kCpu &&
      context.settings.with_hpa == model::WithHpa::kCoexist && !context.load.containers.empty() &&
      scaled_on(context.target, container.name, resource) != nullptr)
    estimate = unsampled();
  if (resource == Resource::kMemory) {
    add_kills(context.kills_of(container, resource),
              context.events.oom_floor_at_creation(pod, container.name, context.now), container,
              context.now, estimate);
  }
  if (!estimate) return std::nullopt;

  if (const auto why = why_no_cuts(context.target, pod)) estimate->no_cuts = why;

  // Once it is known what a start takes, CPU that was only for that can go as soon as it is over.
  const bool knows_start = resource == Resource::kCpu &&
                           find_start_up(context.target.start_ups, container.name) != nullptr;
  if (knows_start && pod.ready) {
    estimate->start_seen = estimate->start_seen || estimate->complete;
    if (is_starting_up(pod, container, context.now)) estimate->no_cuts = Reason::kNotReady;
  }

  // A size from the webhook, or an edit of the template, restarts pacing.
  if (pod.sized_at_creation && !knows_start)
    estimate->last_cut = std::max(estimate->last_cut, std::optional(pod.created_at));
  if (const auto edited = context.edited_at(container, resource)) {
    estimate->history = std::min(estimate->history, context.now - *edited);
    estimate->last_cut = std::max(estimate->last_cut, edited);
  }
  return estimate;
}

LargeCuts large_cuts_for(const PodContext& context, const Container& container, Resource resource) {
  if (!context.settings.canary_wait) return LargeCuts::kMake;
  return context.may_be_canary && !context.events.cuts.has_canary(container.name, resource)
             ? LargeCuts::kTry
             : LargeCuts::kWait;
}

std::optional<ManualRaise> raise_in_template(const PodContext& context, const Container& container,
                                             Resource resource) {
  const model::Baseline* baseline =
      find_baseline(context.events.baselines(), container.name, resource);
  if (baseline == nullptr || !baseline->raised_at) return std::nullopt;
  const Instant until = *baseline->raised_at + context.settings.keep_manual_raise;
  return context.now < until ? std::optional(ManualRaise{baseline->size, until}) : std::nullopt;
}

std::optional<ManualRaise> raise_on_pod(const PodContext& context, const Container& container,
                                        Resource resource) {
  const auto found = context.pod_events.manual_raises.find(container.name);
  if (found == context.pod_events.manual_raises.end()) return std::nullopt;
  const std::optional<ManualRaise>& raise = found->second[resource];
  return raise && context.now < raise->until ? raise : std::nullopt;
}

}  // namespace

const OomKills* PodContext::kills_of(const Container& container, Resource resource) const {
  const auto found = pod_events.kills.find(container.name);
  return resource == Resource::kMemory && found != pod_events.kills.end() ? &found->second
                                                                          : nullptr;
}

std::optional<Instant> PodContext::edited_at(const Container& container, Resource resource) const {
  const model::Baseline* baseline = find_baseline(events.baselines(), container.name, resource);
  return baseline != nullptr ? baseline->edited_at : std::nullopt;
}

std::optional<SizeInput> PodContext::size_input(const Container& container, Resource resource,
                                                const UsageEstimates& estimates) const {
  if (!settings.collected[resource] || !is_selected(container, first_container, settings))
    return std::nullopt;
  const bool theirs = container.resized_by_others_at[resource].has_value();
  const std::optional<Size> original =
      container.sized_by_others(resource) ? std::nullopt : target.original_of(container, resource);
  const CutRecord cuts = events.cuts.record_of(pod, container.name, resource, now);
  auto estimate = estimate_with_events(*this, container, resource, original,
                                       estimates(pod, container, resource));
  if (!estimate && cuts.take_back.request > 0) estimate = unsampled();
  if (!estimate) return std::nullopt;

  const model::ResourcePolicy policy = policy_for(container, first_container, resource, settings);
  const bool follows = settings.limits == model::LimitPolicy::kFollow;
  const ResizeState resize = state_of(pod, container, resource);
  const std::optional<ManualRaise> on_pod = raise_on_pod(*this, container, resource);
  const Amount former_min = events.binding_min(container.name, resource);
  const bool hopeless = resize == ResizeState::kInfeasible || resize == ResizeState::kError;
  return SizeInput{
      .resource = resource,
      .estimate = *estimate,
      .policy = policy,
      .spec = container.spec[resource],
      .in_force = container.granted(resource),
      .resize = resize,
      .guaranteed = guaranteed,
      .fixed_headroom = settings.headroom_percent.has_value(),
      .may_lower_limit = resource == Resource::kCpu || may_lower_memory_limit,
      .follow = follows ? ratio_to_follow(container, resource, target) : std::nullopt,
      .runtime = container.runtime,
      .withdraw = !(theirs && on_pod) && (hopeless || overdue(pod_events.pending_since)),
      .starting = pod.starting,
      .original = original,
      .manual_raise = on_pod ? on_pod : raise_in_template(*this, container, resource),
      .former_min = former_min > policy.min ? former_min : 0,
      .now = now,
      .cuts = cuts,
      .large_cuts = large_cuts_for(*this, container, resource)};
}

}  // namespace na::sizing
