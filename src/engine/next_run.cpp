#include "engine/next_run.h"

#include <cmath>

#include "sizing/plan.h"

namespace na::engine {
namespace {

std::shared_ptr<const model::Pod> pod_of_next_run(const Snapshot& snapshot, Instant now) {
  const std::vector<model::Container>& written = snapshot.cluster.target.template_containers;
  model::Pod pod{.name = "of the next run",
                 .containers = written,
                 .running = true,
                 .ready = true,
                 .created_at = now};
  // Injected containers.
  for (const model::Baseline& baseline : snapshot.events.baselines()) {
    if (find_container(written, baseline.container) != nullptr) continue;
    if (pod.containers.back().name != baseline.container)
      pod.containers.emplace_back(baseline.container);
    pod.containers.back().spec[baseline.resource] = baseline.size;
  }
  for (model::Container& container : pod.containers) container.in_force = container.spec;
  return std::make_shared<const model::Pod>(std::move(pod));
}

/// Each plan starts from the template again, so it may take all the steps that are due by now: one
/// for each run since cuts began, and no more than one in an interval.
model::ScaleDown from_template(const model::ScaleDown& rule, const estimate::RunsOutlook& runs) {
  std::int64_t steps = runs.sampled - estimate::RunsOutlook::kRunsBeforeACut + 1;
  if (rule.interval > 0s)
    steps = std::min(steps, (runs.history - rule.min_history) / rule.interval + 1);
  const double left = std::pow(1 - rule.max_percent / 100, std::max<std::int64_t>(steps, 1));
  return {0s, 100 * (1 - left), rule.min_history, false};
}

}  // namespace

sizing::Plan plan_next_run(const Snapshot& snapshot, Instant now) {
  const model::Target& real = snapshot.cluster.target;
  if (!snapshot.runs || real.template_containers.empty()) return {};
  const estimate::RunsOutlook& runs = *snapshot.runs;

  model::Settings settings = *snapshot.settings;
  settings.strategy = model::Strategy::kInPlace;
  settings.canary_wait.reset();
  for (const model::Resource resource : model::kResources) {
    model::ResourcePolicy& policy = settings.policies[resource];
    policy.scale_down = policy.scale_down_by_rollout = from_template(policy.scale_down, runs);
  }
  const model::Target target{.ns = real.ns,
                             .kind = real.kind,
                             .name = real.name,
                             .template_containers = real.template_containers,
                             .pods = {pod_of_next_run(snapshot, now)},
                             .limit_ranges = real.limit_ranges};
  const auto estimate_of = [&](const model::Pod& /*pod*/, const model::Container& container,
                               model::Resource resource) {
    const auto known = runs.containers.find(container.name);
    return known != runs.containers.end() ? known->second[resource] : std::nullopt;
  };
  return sizing::plan(target, std::cref(estimate_of), settings, {}, now, snapshot.events);
}

}  // namespace na::engine
