#include "sizing/situation.h"

#include <algorithm>

#include "sizing/scope.h"

namespace na::sizing {
namespace {

using model::Amount;
using model::Container;
using model::Pod;
using model::ResizeState;
using model::Resource;
using model::Size;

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

}  // namespace

const OomKills* Facts::kills_of(const Pod& pod, const Container& container,
                                Resource resource) const {
  const auto& kills = events.of(pod).kills;
  const auto found = kills.find(container.name);
  return resource == Resource::kMemory && found != kills.end() ? &found->second : nullptr;
}

std::optional<Instant> Facts::edited_at(const Container& container, Resource resource) const {
  const model::Baseline* baseline = find_baseline(events.baselines(), container.name, resource);
  return baseline != nullptr ? baseline->edited_at : std::nullopt;
}

std::optional<estimate::UsageEstimate> Facts::estimate_of(const Pod& pod,
                                                          const Container& container,
                                                          Resource resource,
                                                          std::optional<Size> original) const {
  std::optional<estimate::UsageEstimate> estimate = estimates(pod, container, resource);
  const Size has = container.spec[resource];
  if (estimate && estimate->rule == Reason::kSourceDown) {
    estimate->need = std::max(estimate->need, static_cast<double>(original.value_or(has).request));
    if (estimate->need <= static_cast<double>(has.request) ||
        settings.strategy == model::Strategy::kRollout)
      estimate.reset();
  }
  if (!estimate && resource == Resource::kCpu && pod.starting && original && has.limit > 0 &&
      has.limit < original->limit)
    estimate = unsampled(static_cast<double>(has.request), Reason::kNotReady);
  if (!estimate && container.spec[resource] != container.granted(resource) &&
      is_held_back(pod.resize))
    estimate = unsampled(static_cast<double>(has.request), Reason::kResizePending);

  if (resource == Resource::kMemory)
    add_kills(kills_of(pod, container, resource),
              events.oom_floor_at_creation(pod, container.name, now), container, now, estimate);
  if (!estimate) return std::nullopt;

  // A size given at birth, or an edit of the template, restarts pacing.
  if (pod.sized_at_creation)
    estimate->last_cut = std::max(estimate->last_cut, std::optional(pod.created_at));
  if (const auto edited = edited_at(container, resource)) {
    estimate->history = std::min(estimate->history, now - *edited);
    estimate->last_cut = std::max(estimate->last_cut, edited);
  }
  return estimate;
}

std::optional<ManualRaise> Facts::raise_in_template(const Container& container,
                                                    Resource resource) const {
  const model::Baseline* baseline = find_baseline(events.baselines(), container.name, resource);
  if (baseline == nullptr || !baseline->raised_at) return std::nullopt;
  const Instant until = *baseline->raised_at + settings.keep_manual_raise;
  return now < until ? std::optional(ManualRaise{baseline->size, until}) : std::nullopt;
}

std::optional<ManualRaise> Facts::raise_on_pod(const Pod& pod, const Container& container,
                                               Resource resource) const {
  const auto& raises = events.of(pod).manual_raises;
  const auto found = raises.find(container.name);
  if (found == raises.end()) return std::nullopt;
  const std::optional<ManualRaise>& raise = found->second[resource];
  return raise && now < raise->until ? raise : std::nullopt;
}

std::optional<SizeInput> Facts::size_input_of(const Pod& pod, const Container& container,
                                              Resource resource) const {
  const std::string_view first = first_container(target, pod.containers);
  if (!settings.collected[resource] || !is_selected(container, first, settings))
    return std::nullopt;
  const bool theirs = container.resized_by_others_at[resource].has_value();
  const std::optional<Size> original =
      container.sized_by_others(resource) ? std::nullopt : target.original_of(container, resource);
  const std::optional<estimate::UsageEstimate> estimate =
      estimate_of(pod, container, resource, original);
  if (!estimate) return std::nullopt;

  const model::ResourcePolicy policy = policy_for(container, first, resource, settings);
  const bool follows = settings.limits == model::LimitPolicy::kFollow;
  const ResizeState resize = state_of(pod, container, resource);
  const std::optional<ManualRaise> on_pod = raise_on_pod(pod, container, resource);
  const Amount former_min = events.binding_min(container.name, resource);
  const bool hopeless = resize == ResizeState::kInfeasible || resize == ResizeState::kError;
  return SizeInput{
      .resource = resource,
      .estimate = *estimate,
      .policy = policy,
      .spec = container.spec[resource],
      .in_force = container.granted(resource),
      .resize = resize,
      .guaranteed = qos_of(pod.containers) == model::Qos::kGuaranteed,
      .fixed_headroom = settings.headroom_percent.has_value(),
      .may_lower_limit = resource == Resource::kCpu || support.lower_memory_limit,
      .follow = follows ? ratio_to_follow(container, resource, target) : std::nullopt,
      .runtime = container.runtime,
      .withdraw = !(theirs && on_pod) && (hopeless || overdue(events.of(pod).pending_since)),
      .starting = pod.starting,
      .original = original,
      .manual_raise = on_pod ? on_pod : raise_in_template(container, resource),
      .former_min = former_min > policy.min ? former_min : 0};
}

}  // namespace na::sizing
