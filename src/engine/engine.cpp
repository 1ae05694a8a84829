#include "engine/engine.h"

#include <algorithm>
#include <ranges>

#include "engine/windows_and_pauses.h"
#include "model/overrides.h"
#include "sizing/boost.h"
#include "sizing/scope.h"

namespace na::engine {
namespace {

using estimate::Control;
using model::Reason;
using model::Resource;

/// `result` is unset for advice.
Control control_after(const sizing::ResourcePlan& item, std::optional<ApplyResult> result) {
  const sizing::SizeDecision& decision = item.decision;
  if (!result || !item.replacement) return Control::kAdvised;
  // A node's share may be above the need or below it, and neither says how good the margin is.
  const bool bound = !item.replacement->resizable || item.share || item.coexists ||
                     decision.recommended.reason == Reason::kMaximum ||
                     decision.reason == Reason::kResizePending ||
                     decision.reason == Reason::kManualRaise || is_obstacle(decision.reason);
  return result != ApplyResult::kApplied || bound ? Control::kHeld : Control::kFollowsPlan;
}

/// The containers that share their node's margin unless something passing stands in the way.
std::vector<std::string> memory_sharers(const model::Target& target,
                                        const model::Settings& settings) {
  std::vector<std::string> names;
  for (const auto& pod : target.pods) {
    const std::string_view first = sizing::first_container(target, pod->containers);
    for (const model::Container& container : pod->containers) {
      if (!std::ranges::contains(names, container.name) &&
          sizing::is_resized(container, first, Resource::kMemory, settings) &&
          container.spec.memory.request > 0 && !container.restarts_on_resize.memory &&
          !container.runtime.has_promised_memory() &&
          !std::ranges::contains(target.jvms, container.name, &model::JvmMetrics::container))
        names.push_back(container.name);
    }
  }
  return names;
}

Instant last_edit_of(const std::vector<model::Baseline>& baselines) {
  Instant last;
  for (const model::Baseline& baseline : baselines)
    last = std::max(last, baseline.edited_at.value_or(last));
  return last;
}

std::shared_ptr<const model::Settings> settings_for(
    const model::Target& target, std::shared_ptr<const model::Settings> settings) {
  const bool advises_memory =
      target.is_database() && !settings->memory_is_listed && settings->policies.memory.resized;
  if (!advises_memory && target.boosted_by_vpa.empty()) return settings;
  model::Settings advised = *settings;
  if (advises_memory) {
    advised.policies.memory.resized = false;
    advised.policies.memory.left_to_database = true;
  }
  // A VPA takes a boosted pod's CPU back to its first size, whatever we have made of it meanwhile.
  for (const std::string& container : target.boosted_by_vpa)
    overrides_for(container, advised).cpu.left_to_vpa = true;
  return shared(advised);
}

}  // namespace

void Engine::remember_template(model::Target& target) {
  if (!target.is_known_by_pods()) return;
  if (!target.template_containers.empty()) {
    last_template_ = {target.template_containers, target.template_is_from_pod};
  } else {
    target.template_containers = last_template_.containers;
    target.template_is_from_pod = last_template_.is_from_pod;
  }
}

Snapshot Engine::snapshot(ClusterState cluster, const estimate::SourceHealth& health, Instant now) {
  remember_template(cluster.target);
  const model::Target& target = cluster.target;
  const std::shared_ptr<const model::Settings> annotated =
      target.annotations.empty() ? usage_.settings()
                                 : shared(target.annotations.applied_to(settings()));
  std::shared_ptr<const model::Settings> in_force = settings_for(target, annotated);
  const auto recent_memory = [&](const model::Pod& pod, const model::Container& container) {
    const estimate::ReplicaStats* known =
        usage_.replica(pod.name, container.name, Resource::kMemory);
    return known != nullptr ? known->load().recent_peak() : 0;
  };
  // First, since a pod that was killed and has gone is about to be forgotten.
  events_.observe(target, *annotated, recent_memory, now);
  events_.cuts.observe({target, usage_.pressure(), now}, *annotated, health.healthy);
  usage_.refresh(target, health, now);
  if (cluster.stored.workload != target.key()) cluster.stored.start_ups.clear();
  cluster.target.start_ups = sizing::choose_boosts(usage_.start_ups(now), cluster.stored.start_ups,
                                                   target, *in_force, cluster.support);
  if (annotated->memory_headroom == model::MemoryHeadroom::kPerNode)
    usage_.set_memory_sharers(memory_sharers(target, *in_force));

  std::vector<std::vector<Snapshot::ContainerEstimates>> estimates(target.pods.size());
  for (const auto& [pod, of_pod] : std::views::zip(target.pods, estimates)) {
    if (!pod->running) continue;
    of_pod.resize(pod->containers.size());
    const estimate::PodKey key = pod->name;
    const std::string_view first = sizing::first_container(target, pod->containers);
    for (const auto& [container, of_container] : std::views::zip(pod->containers, of_pod)) {
      if (!sizing::is_selected(container, first, *annotated)) continue;
      for (const Resource resource : model::kResources)
        of_container[resource] = usage_.estimate(*pod, key, container, resource, health);
    }
  }
  Snapshot snapshot{std::move(cluster),
                    std::move(in_force),
                    std::move(estimates),
                    usage_.summaries(),
                    events_,
                    now >= shrink_again_at_,
                    usage_.load(health),
                    usage_.runs(last_edit_of(events_.baselines()))};
  apply_windows_and_pauses(snapshot, usage_, now);
  return snapshot;
}

void Engine::record(const Decision& decision, const Results& results, Instant now) {
  const bool applied = resizes_pods(decision.mode);
  for (size_t i = 0; i < decision.resizes.size(); ++i) {
    record_pod(decision.resizes[i], applied ? std::optional(results.resizes.at(i)) : std::nullopt,
               now);
  }
  if (!applied) return;
  // A former `min` is remembered until every pod that it held has been freed.
  const auto is_applied = [](ApplyResult result) { return result == ApplyResult::kApplied; };
  if (std::ranges::all_of(results.resizes, is_applied) || events_.binding_mins().empty())
    events_.note_mins(decision.resizes);
  if (results.shrank_unschedulable) shrink_again_at_ = now + settings().resize_timeout / 5;
}

void Engine::record_pod(const sizing::PodPlan& plan, std::optional<ApplyResult> result,
                        Instant now) {
  const bool may_be_made = result == ApplyResult::kApplied || result == ApplyResult::kUnknown;
  const estimate::PodKey key = plan.pod->name;
  for (const sizing::ResourcePlan& item : plan.items) {
    estimate::ReplicaStats* known = usage_.replica(key, item.container->name, item.resource);
    if (known == nullptr) continue;
    known->set_control(control_after(item, result));
    if (may_be_made && item.decision.next.request < item.before().request) known->record_cut(now);
  }
  if (may_be_made) events_.cuts.note_cuts(plan, usage_.pressure(), now);
  if (result && result != ApplyResult::kPostponed)
    events_.record_result(plan, result != ApplyResult::kApplied, now);
}

void Engine::reconfigure(const model::Settings& settings) {
  usage_.reconfigure(settings);
  events_.forget_refusals();
}

void Engine::shift_clock(Duration jump) {
  usage_.shift_clock(jump);
  events_.forget_refusals();
}

}  // namespace na::engine
