#include "engine/decision.h"

#include "engine/next_run.h"
#include "sizing/plan.h"
#include "sizing/scope.h"
#include "sizing/unschedulable.h"

namespace na::engine {
namespace {

std::string why_new_pods_fail(const ClusterState& cluster, const sizing::Plan& unschedulable) {
  if (unschedulable.empty()) return cluster.creation_failure;
  return fmt::format("pod {}: {}", unschedulable.front().pod->name,
                     explain(model::Reason::kUnschedulable));
}

std::vector<model::RollbackSize> rollback_sizes_of(const Snapshot& snapshot) {
  std::vector<model::RollbackSize> sizes;
  for (const estimate::SeriesSummary& series : snapshot.series) {
    // New pods must have the request that an HPA scales on.
    if (series.memory.rollback &&
        sizing::scaled_on(snapshot.cluster.target, series.container, series.resource) == nullptr)
      sizes.emplace_back(*series.memory.rollback).container = series.container;
  }
  // A rollback ends the setting aside, but has more pods to create.
  const ClusterState& cluster = snapshot.cluster;
  const bool under_way = !cluster.target.update.settled() || cluster.stored.rolling();
  for (const model::RollbackSize& before : cluster.stored.rollback_sizes) {
    const model::Container* written =
        find_container(cluster.target.template_containers, before.container);
    if (under_way && written != nullptr &&
        std::ranges::contains(before.images, model::image_key(written->image)) &&
        !std::ranges::contains(sizes, before.container, &model::RollbackSize::container))
      sizes.push_back(before);
  }
  return sizes;
}

std::vector<model::StartUpCpu> without_boosts(std::vector<model::StartUpCpu> start_ups) {
  for (model::StartUpCpu& start : start_ups) start.boosted = false;
  return start_ups;
}

}  // namespace

sizing::Plan plan_resizes(const Snapshot& snapshot, Instant now, const sizing::PodFilter& only) {
  const ClusterState& cluster = snapshot.cluster;
  const model::Target& target = cluster.target;
  auto place = target.pods.begin();
  const auto estimate_of = [&](const model::Pod& pod, const model::Container& container,
                               model::Resource resource) {
    if (place->get() != &pod)
      place = std::ranges::lower_bound(target.pods, pod.name, {}, &model::Pod::name);
    return snapshot.estimates.at(place - target.pods.begin())
        .at(&container - pod.containers.data())[resource];
  };
  return sizing::plan(target, std::cref(estimate_of), *snapshot.settings, cluster.support, now,
                      snapshot.events, only, snapshot.load);
}

Decision decide_resizes(const Snapshot& snapshot, Instant now) {
  const ClusterState& cluster = snapshot.cluster;
  Decision decision{cluster.mode, plan_resizes(snapshot, now, {})};
  decision.next_run = plan_next_run(snapshot, now);
  // A rollout of ours has a deadline and a way back of its own.
  if (cluster.mode == Mode::kFull && !cluster.stored.rolling() && snapshot.may_shrink_unschedulable)
    decision.unschedulable = sizing::plan_unschedulable(cluster.target, *snapshot.settings, now);
  return decision;
}

Decision decide(const Snapshot& snapshot, Instant now) {
  Decision decision = decide_resizes(snapshot, now);
  decide_new_pods(snapshot, decision, now);
  return decision;
}

void decide_new_pods(const Snapshot& snapshot, Decision& decision, Instant now) {
  const ClusterState& cluster = snapshot.cluster;
  if (snapshot.settings->replicas_ahead) {
    decision.replicas =
        horizontal::plan_floor({cluster.target, snapshot.load, cluster.stored.raised_floor,
                                resizes_pods(cluster.mode), cluster.may_patch_hpas, now});
  }
  if (cluster.mode == Mode::kRecommendOnly) {
    const model::StoredState known{.baselines = snapshot.events.baselines(),
                                   .oom_floors = snapshot.events.oom_floors()};
    decision.new_pods =
        new_pods::size_new_pods(cluster.target, decision.for_new_pods(), *snapshot.settings, known,
                                new_pods::Watched::kNo, now)
            .sizes;
    // Kills are stored even so, since pods forget them.
    decision.rollout = {{.workload = known.oom_floors.empty() ? "" : cluster.target.key(),
                         .oom_floors = known.oom_floors,
                         .start_ups = without_boosts(cluster.target.start_ups)}};
    return;
  }
  decision.rollout =
      cluster.mode == Mode::kFull
          ? rollout::plan_rollout(cluster.target, decision.for_new_pods(), *snapshot.settings,
                                  snapshot.events,
                                  {cluster.stored, cluster.stored_is_published,
                                   why_new_pods_fail(cluster, decision.unschedulable)},
                                  now)
          : rollout::RolloutPlan{cluster.stored};
  model::StoredState& stored = decision.rollout.stored;
  decision.new_pods = stored.new_pods;
  stored.raised_floor = decision.replicas ? decision.replicas->stored : std::nullopt;
  // Room must not be held through a pause.
  if (cluster.mode != Mode::kFull && stored.moves) stored.moves->pods.clear();
  if (cluster.mode != Mode::kFull) return;
  stored.rollback_sizes = rollback_sizes_of(snapshot);
  stored.start_ups = cluster.target.start_ups;
  if (stored.withdrawal || stored.owner_revert) stored.start_ups = without_boosts(stored.start_ups);
  decision.moves =
      moves::plan_moves({cluster.target, *snapshot.settings, stored, cluster.may_evict, now});
  stored.moves = decision.moves.stored;
}

}  // namespace na::engine
