#include "controllers/autoscaler/reconcile_pass.h"

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "controllers/actuation/rollout_executor.h"
#include "controllers/autoscaler/conditions.h"
#include "controllers/autoscaler/memory_status.h"
#include "controllers/autoscaler/recommendations.h"
#include "controllers/replicas/floor_status.h"
#include "controllers/replicas/min_replicas.h"
#include "engine/claims.h"

namespace na::controllers {
namespace {

using engine::Mode;
using nodes::Priority;

kube::Event resize_event(const std::vector<const sizing::PodPlan*>& applied) {
  const sizing::PodPlan& first = *applied.front();
  std::string message = fmt::format("pod {}: {}", first.pod->name, describe_changes(first));
  if (applied.size() > 1)
    message += fmt::format(" (and {})", counted(applied.size() - 1, "other pod"));
  return {false, "Resized", message};
}

api::Labels usage_figures(const api::ValidSpec& spec, model::PerResource<double> usage) {
  api::Labels figures;
  for (const model::Resource resource : model::kResources) {
    if (history::is_gap(usage[resource])) continue;
    if (spec.has_own_query())
      return {{std::string(sources::kOwnQuery), fmt::format("{}", usage[resource])}};
    figures.emplace(name_of(resource), fmt::format("{:.0f}", usage[resource]));
  }
  return figures;
}

api::Status figures_of(const api::ValidSpec& spec, const Collector::Outcome& source,
                       const engine::Snapshot& snapshot, const engine::Decision& decision,
                       Instant now) {
  api::Status status{.last_fetch_time = source.fetched_at,
                     .last_resource_values = usage_figures(spec, source.total_usage),
                     .containers = recommendations_of(snapshot, decision, now),
                     .stored = decision.rollout.stored,
                     .totals = totals_of(snapshot, decision.resizes)};
  if (snapshot.runs)
    status.runs = {snapshot.runs->ended, snapshot.runs->sampled, snapshot.runs->last_at};
  add_printer_columns(status);
  if (const auto& window = snapshot.window) {
    status.window =
        now < window->closes_at
            ? fmt::format("{}, until {}", window->name, format_rfc3339(window->closes_at))
            : fmt::format("{} has closed, and cuts wait until {}", window->name,
                          format_rfc3339(window->closes_at + model::Window::kHeldAfterwards));
  }
  const estimate::SeriesSummary* longest = longest_series(snapshot);
  status.last_metrics_count = longest != nullptr ? longest->samples : 0;
  if (longest != nullptr && longest->forecast) {
    status.last_forecast = {
        spec.settings->horizon.steps, longest->model,
        spec.has_own_query() ? std::optional(longest->forecast->peak) : std::nullopt};
  }
  return status;
}

std::string mode_in_words(const engine::ClusterState& cluster,
                          const std::optional<ConditionState>& why) {
  if (resizes_pods(cluster.mode)) return cluster.cuts_paused ? "CutsPaused" : "Resize";
  if (cluster.mode == Mode::kPaused) return "Paused";
  return why && why->reason == "DryRun" ? "DryRun" : "Recommend";
}

/// For a workload that is scaled to zero. An edit of the spec may have named another.
void keep_last_recommendation(const api::Status& before, std::int64_t generation,
                              api::Status& figures) {
  const bool same_workload =
      before.observed_generation == generation ||
      (!before.stored.workload.empty() && before.stored.workload == figures.stored.workload);
  if (!figures.containers.empty() || !same_workload) return;
  figures.containers = before.containers;
  figures.recommendation = before.recommendation;
}

/// Between runs is how such a workload mostly stands, and no reason to call it not Ready.
void allow_for_runs(const engine::Snapshot& snapshot, ConditionState& source) {
  if (snapshot.runs && snapshot.runs->ended > 0 && source.reason == "NoRunningPods")
    source = ConditionState::good("BetweenRuns", "no run is under way");
}

ConditionState why_recommend_only(const api::ValidSpec& spec) {
  if (!spec.has_own_query())
    return ConditionState::waiting("RecommendOnly", "spec.resize is not set");
  if (!spec.target)
    return ConditionState::waiting("RecommendOnly", "a query of your own is forecast only");
  return ConditionState::problem(
      "RecommendOnly",
      fmt::format("no pod is resized, because {0}.query is set beside {1}. This differs from the "
                  "original project, which ignores the query and resizes. Here the query is "
                  "forecast, and its one series cannot say what each container needs. Remove "
                  "{0}.query to resize the pods, or {0}.{1} to keep only the forecast",
                  spec.source_path(),
                  spec.target->kind == model::kSelector ? "selector" : "targetRef"));
}

}  // namespace

bool ReconcilePass::size(model::Target target, Collector& collector, bool recall) {
  if (!read_status()) return false;
  const api::ValidSpec& spec = *autoscaler_.spec;
  const std::optional<ConditionState>& doubt = job_.tick->doubt;
  const model::StoredState& stored = known_.status.stored;

  Collector::Outcome source = collector.outcome(target, now_);
  too_early_ = source.too_early;
  target.jvms = std::move(source.jvms);
  if (spec.health_check) target.health_check = collector.health_check(*spec.health_check, now_);
  if (doubt) source.health.healthy = false;
  const bool making_progress = source.health.reading_history && !source.condition.warns();
  if (!doubt && !making_progress)
    source.health.given_up_before = now_ - context_.options.source_given_up_after();
  const std::optional<ConditionState> fault = check_container_name(target, *spec.settings);
  Restraint restraint = restraint_on(target, fault);
  const bool hand_back_waits = hand_back_if_leaving(target);
  recall = recall && stored.workload == target.key();

  engine::ClusterState cluster = cluster_state(std::move(target), restraint.mode);
  Instant history_start;
  engine::Snapshot snapshot = collector.with_engine([&](engine::Engine& engine) {
    history_start = engine.usage().history_start();
    if (recall) engine.recall(stored);
    return engine.snapshot(std::move(cluster), source.health, now_);
  });
  // A kill must reach the status and new pods, whether or not the source has answered.
  if (too_early_ && snapshot.events.oom_floors() != stored.oom_floors) {
    too_early_ = false;
    restraint = restraint_on(snapshot.cluster.target, fault);
    snapshot.cluster.mode = restraint.mode;
  }
  allow_for_runs(snapshot, source.condition);

  engine::Decision decision = decide(snapshot, now_);

  engine::Results results;
  std::optional<ConditionState> resized;
  if (resizes_pods(decision.mode)) resized = resize(snapshot, decision, results);
  follow_up_.look_again_soon = collector.with_engine([&](engine::Engine& engine) {
    engine.record(decision, results, now_);
    return engine.events().awaits_a_start(now_) || engine.events().cuts.has_suspect();
  });
  context_.sharing.post(memory_.id, claims_of(snapshot, decision.resizes, results.resizes, now_),
                        !turn_ && std::ranges::any_of(decision.resizes, &sizing::PodPlan::changes),
                        now_);
  if (too_early_) return true;
  const std::optional<ConditionState> movable = move_pods(snapshot, decision);
  if (decision.mode == Mode::kFull) resized = roll_out(snapshot, decision).value_or(*resized);
  std::optional<ConditionState> ahead;
  if (decision.replicas) ahead = raise_floor(snapshot.cluster.target, decision);

  Report report{
      figures_of(spec, source, snapshot, decision, now_),
      source.condition,
      forecast_condition(snapshot, context_.model_client != nullptr),
      restraint.why ? *restraint.why : *resized,
      fault ? fault : check_bounds(snapshot.cluster.target, decision.resizes).or_else([&] {
        return doubt;
      }),
      movable};
  if (std::ranges::none_of(snapshot.cluster.target.pods, &model::Pod::running))
    keep_last_recommendation(known_.status, autoscaler_.generation, report.figures);
  report.leak = leak_condition(report.figures.containers, now_);
  report.figures.mode = mode_in_words(snapshot.cluster, restraint.why);
  report.figures.team =
      snapshot.cluster.target.labels.find(context_.options.team_label).value_or("");
  report.replicas_ahead = ahead;
  report.cuts = cuts_condition(snapshot, now_);
  if (ahead) report.figures.replicas_ahead = floor_figures(*decision.replicas, snapshot.load);
  if (history_start > Instant()) report.figures.history_start = history_start;
  if (hand_back_waits) {
    report.figures.stored.workload = stored.workload;
    report.figures.stored.baselines = stored.baselines;
  }
  const bool rolling = report.figures.stored.rolling() &&
                       rollout_can_move(snapshot.cluster.target, context_.cluster);
  publish(std::move(report), rolling);
  return true;
}

void ReconcilePass::report(const ConditionState& why_not) {
  context_.sharing.post(memory_.id, {}, false, now_);
  context_.moves.set(autoscaler_.uid, false);
  if (!read_status()) return;
  model::StoredState stored = known_.status.stored;
  if (stored.moves) stored.moves->pods.clear();
  publish({{.stored = std::move(stored)}, why_not, why_not, why_not}, false);
}

bool ReconcilePass::read_status() {
  Result<StatusPublisher::Known> known = memory_.publisher.status_of(autoscaler_, stop_);
  if (known) known_ = std::move(*known);
  if (!known) context_.telemetry.report_not_ready(autoscaler_.uid);
  return known.has_value();
}

const WriteBudget* ReconcilePass::budget() {
  if (turn_ && !budget_)
    budget_.emplace(context_.kube, *turn_, stop_, context_.options.turn_length);
  return budget_ ? &*budget_ : nullptr;
}

std::optional<ConditionState> ReconcilePass::pause_of(const model::Target& target) const {
  const auto pause = context_.cluster.pause_of(target);
  if (!pause) return std::nullopt;
  return ConditionState::waiting("SizingPaused", pause->in_words());
}

ReconcilePass::Restraint ReconcilePass::restraint_on(
    const model::Target& target, const std::optional<ConditionState>& fault) const {
  const api::ValidSpec& spec = *autoscaler_.spec;
  if (fault) return {Mode::kRecommendOnly, fault};
  if (!spec.resizes) return {Mode::kRecommendOnly, why_recommend_only(spec)};
  if (spec.dry_run || context_.options.dry_run) {
    return {Mode::kRecommendOnly,
            ConditionState::waiting("DryRun", spec.dry_run ? "spec.resize.dryRun is set"
                                                           : "the operator runs with --dry-run")};
  }
  if (job_.conflict) return {Mode::kRecommendOnly, *job_.conflict};
  // A turn may come long after its tick, when the user has set dryRun or deleted the object.
  if (!context_.cluster.is_current(autoscaler_))
    return {Mode::kPaused,
            ConditionState::waiting("SpecChanged", "the spec changed during this tick")};
  if (auto paused = pause_of(target)) return {Mode::kPaused, std::move(paused)};
  if (job_.tick->doubt || too_early_) return {Mode::kInPlaceOnly, job_.tick->doubt};
  return {};
}

/// The status shows which workload it has been sizing, until a pass with a turn has replaced that.
/// Returns whether the hand-back is put off, so that the status must go on showing it.
bool ReconcilePass::hand_back_if_leaving(const model::Target& target) {
  const model::StoredState& stored = known_.status.stored;
  const api::ValidSpec& spec = *autoscaler_.spec;
  const bool stays = spec.resizes && stored.workload == target.key();
  const bool allowed =
      context_.options.allow_cross_namespace || stored.workload.starts_with(autoscaler_.ns + '/');
  if (stored.baselines.empty() || stays || spec.dry_run || !allowed) return false;
  if (stored.workload == target.key() && pause_of(target)) return true;
  if (turn_) context_.hand_backs.start(context_, stored.workload, "", stop_);
  if (!turn_) follow_up_.wants(Priority::kGrowth);
  return false;
}

engine::ClusterState ReconcilePass::cluster_state(model::Target target, Mode mode) {
  engine::ClusterState cluster{std::move(target), job_.tick->support, mode, known_.status.stored,
                               known_.cached};
  model::StoredState& stored = cluster.stored;
  // An edit of the spec ends every back-off.
  if (resizes_pods(mode) && known_.status.observed_generation != autoscaler_.generation) {
    if (stored.rollout) stored.rollout->retry_at.reset();
    stored.withdrawal.reset();
    if (stored.raised_floor && stored.raised_floor->retry_at) stored.raised_floor.reset();
  }
  cluster.cuts_paused = context_.cluster.pause_of(cluster.target, cluster::Stops::kCuts) != nullptr;
  cluster.may_patch_hpas = context_.options.patch_min_replicas;
  if (mode != Mode::kRecommendOnly) {
    context_.sharing.give_shares(cluster.target);
    cluster.may_evict = may_evict(cluster.target, mode);
  }
  if (mode == Mode::kFull)
    cluster.creation_failure =
        memory_.creation_failures.check(context_, cluster.target, stored, now_, stop_);
  return cluster;
}

ConditionState ReconcilePass::resize(const engine::Snapshot& snapshot, engine::Decision& decision,
                                     engine::Results& results) {
  if (std::exchange(memory_.tick, job_.tick->number) != job_.tick->number)
    memory_.failed_writes.clear();
  // A pause of cuts may come after the decision, which may then have one.
  const auto still_wanted = [&] {
    return context_.cluster.is_current(autoscaler_) &&
           (snapshot.cluster.cuts_paused ||
            !context_.cluster.pause_of(snapshot.cluster.target, cluster::Stops::kCuts));
  };
  const Resizer resizer{context_,
                        snapshot.cluster.target,
                        snapshot.cluster.support,
                        now_,
                        stop_,
                        memory_.failed_writes,
                        still_wanted};
  ResizeOutcome outcome = resizer.apply(decision.resizes, budget());
  follow_up_.wants(outcome.left);
  follow_up_.waits_for_cache = outcome.waits_for_cache;

  std::vector<const sizing::PodPlan*> applied;
  for (const auto& [pod, result] : std::views::zip(decision.resizes, outcome.results)) {
    if (result == engine::ApplyResult::kApplied && pod.changes()) applied.push_back(&pod);
  }
  if (!applied.empty()) {
    memory_.resized_at = align_down(now_, 1s);
    memory_.publisher.announce_later(resize_event(applied));
    context_.change_events.add_resizes(snapshot.cluster.target, applied, now_);
  }
  if (turn_) decide_new_pods(snapshot, decision, now_);

  if (!decision.unschedulable.empty()) {
    const std::optional<Priority> left = resizer.apply(decision.unschedulable, budget()).left;
    results.shrank_unschedulable = turn_ && !left;
    if (!results.shrank_unschedulable) follow_up_.wants(left.value_or(Priority::kGrowth));
    follow_up_.waits_for_cache = follow_up_.waits_for_cache || (turn_ && left);
  }
  results.resizes = std::move(outcome.results);
  return snapshot.runs && decision.resizes.empty()
             ? ConditionState::good("UpToDate", "no run is under way")
             : resize_condition(decision.resizes, outcome.failures);
}

std::optional<ConditionState> ReconcilePass::roll_out(const engine::Snapshot& snapshot,
                                                      engine::Decision& decision) {
  const model::Target& target = snapshot.cluster.target;
  rollout::RolloutPlan& plan = decision.rollout;
  if (!turn_) {
    if (plan.move != rollout::RolloutPlan::Move::kNone || !plan.stuck.empty())
      follow_up_.wants(Priority::kGrowth);
    return rollout_condition(plan, snapshot.settings->strategy);
  }
  // Resizing has taken a while, in which the user may have stopped us.
  if (const Restraint restraint = restraint_on(target, std::nullopt); restraint.why) {
    plan = {snapshot.cluster.stored};
    return restraint.why;
  }
  return RolloutExecutor{context_, memory_.publisher, autoscaler_, target, stop_}
      .execute(plan, snapshot.cluster.stored)
      .or_else([&] { return rollout_condition(plan, snapshot.settings->strategy); });
}

MoveExecutor ReconcilePass::move_executor(const model::Target& target) const {
  return {context_, memory_.publisher, autoscaler_, target, *memory_.eviction_trial, stop_};
}

bool ReconcilePass::may_evict(const model::Target& target, Mode mode) {
  if (autoscaler_.spec->settings->strategy != model::Strategy::kInPlaceOrMove) {
    memory_.eviction_trial.reset();
    return false;
  }
  if (!memory_.eviction_trial) memory_.eviction_trial = std::make_unique<EvictionTrial>();
  // Admission webhooks may keep a trial waiting, so a rescue goes by the last one, if there is one.
  const bool put_off =
      !turn_ || (turn_ == Priority::kRescue && memory_.eviction_trial->due_at != 0s);
  if (const MoveExecutor executor = move_executor(target);
      mode == Mode::kFull && executor.trial_is_due())
    put_off ? follow_up_.wants(Priority::kGrowth) : executor.try_eviction();
  return uptime() < memory_.eviction_trial->trusted_until;
}

std::optional<ConditionState> ReconcilePass::move_pods(const engine::Snapshot& snapshot,
                                                       engine::Decision& decision) {
  model::StoredState& stored = decision.rollout.stored;
  if (!memory_.eviction_trial || decision.mode != Mode::kFull) {
    context_.moves.set(autoscaler_.uid, false);
    return std::nullopt;
  }
  const MoveExecutor executor = move_executor(snapshot.cluster.target);
  if (!turn_ && !decision.moves.evict.empty()) follow_up_.wants(Priority::kGrowth);
  // Resizing has taken a while, in which the user may have stopped us.
  if (turn_ && !restraint_on(snapshot.cluster.target, std::nullopt).why) {
    executor.execute(decision.moves, stored, snapshot.cluster);
    follow_up_.watches_a_move = stored.moving();
  }
  return executor.condition(decision.moves);
}

ConditionState ReconcilePass::raise_floor(const model::Target& target, engine::Decision& decision) {
  horizontal::FloorPlan& plan = *decision.replicas;
  ConditionState planned = floor_condition(plan, target);
  if (!plan.change || decision.mode != Mode::kFull) return planned;
  if (!turn_) follow_up_.wants(Priority::kGrowth);
  // Resizing has taken a while, in which the user may have stopped us.
  if (!turn_ || restraint_on(target, std::nullopt).why) return planned;
  const auto version = patch_minimum(context_.kube, target.hpas.front(), *plan.change, stop_);
  if (version) {
    plan.note_change(*version);
    decision.rollout.stored.raised_floor = plan.stored;
  }
  return version || version.error().status == kube::kConflict
             ? planned
             : ConditionState::problem("PatchRefused", version.error().message);
}

void ReconcilePass::publish(Report report, bool holds_a_rollout) {
  // Its turn is about to come, and only that will show how things stand.
  if (!turn_ && follow_up_.write && follow_up_.write != Priority::kRoutine) return;
  if (stop_.stop_requested()) return;  // Cancelled calls say nothing about the autoscaler.
  context_.rollouts.set(autoscaler_.uid, holds_a_rollout);
  report.checkpoint = job_.checkpoint;
  report.figures.last_resize_time = memory_.resized_at;
  const std::optional<Priority> left = memory_.publisher.publish(
      autoscaler_, known_.status, std::move(report), job_.tick->autoscalers, budget(), stop_);
  follow_up_.wants(left);
  if (left != Priority::kGrowth) memory_.creation_failures.forget();
}

}  // namespace na::controllers
