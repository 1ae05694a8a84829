#include "engine/windows_and_pauses.h"

#include <algorithm>
#include <ranges>

namespace na::engine {
namespace {

std::optional<model::Reason> why_cuts_wait(const Snapshot& snapshot) {
  if (snapshot.cluster.cuts_paused) return model::Reason::kCutsPaused;
  if (!snapshot.cluster.target.annotations.error.empty()) return model::Reason::kInvalidAnnotation;
  return snapshot.window ? std::optional(model::Reason::kInWindow) : std::nullopt;
}

void raise_for_window(estimate::UsageEstimate& estimate, const model::WindowSize& size,
                      double usual_need) {
  const double least =
      std::max(size.extra_percent ? usual_need * (1 + *size.extra_percent / 100) : 0,
               static_cast<double>(size.min));
  estimate.least_in_window = static_cast<float>(least);
  if (least > estimate.need) {
    estimate.need = least;
    estimate.rule = model::Reason::kWindow;
  }
  // For a rollout, and so that a node's other pods cannot take it.
  for (estimate::Lasting* lasting : {&estimate.lasting, &estimate.lasting_of_busiest})
    lasting->need = std::max(lasting->need, least);
  estimate.levels.forecast = std::max(estimate.levels.forecast, static_cast<float>(least));
}

}  // namespace

void apply_windows_and_pauses(Snapshot& snapshot, const estimate::WorkloadUsage& usage,
                              Instant now) {
  snapshot.window = effect_of(snapshot.settings->windows, now);
  const std::optional<model::Reason> no_cuts = why_cuts_wait(snapshot);
  if (!no_cuts) return;
  const auto apply = [&](const std::string& container, Snapshot::ContainerEstimates& estimates) {
    for (const model::Resource resource : model::kResources) {
      std::optional<estimate::UsageEstimate>& estimate = estimates[resource];
      if (!estimate) continue;
      estimate->no_cuts = no_cuts;
      if (!snapshot.window) continue;
      raise_for_window(*estimate, snapshot.window->sizes[resource],
                       snapshot.runs ? estimate->need : usage.usual_need(container, resource));
    }
  };
  // A run's size is chosen before it starts, and one that is under way is left with that.
  if (snapshot.runs) {
    for (auto& [container, estimates] : snapshot.runs->containers) apply(container, estimates);
    return;
  }
  for (auto&& [pod, of_pod] : std::views::zip(snapshot.cluster.target.pods, snapshot.estimates)) {
    for (auto&& [container, estimates] : std::views::zip(pod->containers, of_pod))
      apply(container.name, estimates);
  }
}

}  // namespace na::engine
