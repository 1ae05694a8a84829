#include "controllers/autoscaler/reconciler.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "controllers/actuation/rollout_executor.h"
#include "controllers/autoscaler/recommendations.h"
#include "sizing/unschedulable.h"

namespace na::controllers {
namespace {

/// Enough for any turn but one that is waiting on a server.
constexpr Duration kLongestWait = 1s;

std::optional<ConditionState> check_container_name(const model::Target& target,
                                                   const model::Settings& settings) {
  const auto has_one = [&](const auto& pod) {
    return std::ranges::any_of(pod->containers, [&](const model::Container& container) {
      return sizing::is_selected(container, sizing::first_container(target, pod->containers),
                                 settings);
    });
  };
  if (target.pods.empty() || settings.container_name.empty() ||
      std::ranges::any_of(target.pods, has_one))
    return std::nullopt;
  return ConditionState::problem(
      "ContainerNotFound",
      fmt::format(
          "spec.resize.containerName: the target's pods have no container or native sidecar {}",
          excerpt(settings.container_name)));
}

std::optional<ConditionState> check_min(const sizing::Plan& plan) {
  for (const sizing::PodPlan& pod : plan) {
    for (const sizing::ResourcePlan& item : pod.items) {
      if (item.decision.reason == model::Reason::kMinimumTooLarge)
        return explain_hold(item.decision.reason, "", item.container->name, item.resource);
    }
  }
  return std::nullopt;
}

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

}  // namespace

Progress Reconciler::tick(const ReconcileJob& job, const std::stop_token& stop) {
  const std::unique_lock lock(busy_, kLongestWait);
  return lock ? take_turn(job, std::nullopt, stop) : Progress::kDone;
}

Progress Reconciler::catch_up(const std::stop_token& stop) {
  const std::unique_lock lock(busy_, std::try_to_lock);
  if (!lock || !unfinished_) return Progress::kDone;
  const std::unique_ptr<Unfinished> last = std::move(unfinished_);
  last->job.leeway_until = uptime() + kLongestWait / 2;
  return take_turn(last->job, last->collected, stop);
}

Progress Reconciler::take_turn(const ReconcileJob& job, std::optional<Collector::Outcome> collected,
                               const std::stop_token& stop) {
  if (job.tick->clock_has_jumped()) return Progress::kDone;
  take_up_restored();
  const api::Autoscaler& autoscaler = *job.autoscaler;
  const auto target =
      resolve_target(autoscaler, context_.options, job.tick->finder, Detail::kWithPods);
  const bool prepared = collected ? collector_ && generation_ == autoscaler.generation
                                  : autoscaler.spec && (job.metrics || autoscaler.spec->prometheus);
  unfinished_.reset();
  if (target && !prepared) return Progress::kDone;  // The target has come since the tick began.

  const auto known = publisher_.status_of(autoscaler, stop);
  if (!known) {
    context_.telemetry.report_not_ready(autoscaler.uid);
    return Progress::kDone;
  }
  cuts_wait_ = false;
  Report report;
  if (target) {
    const Turn turn{job, autoscaler, *target, *known, wall_clock(), stop};
    adopt(turn);
    const bool hand_back_waits = hand_back_if_leaving(turn);
    if (!collected) collected = collect(turn);
    report = run_loop(turn, *collected);
    if (hand_back_waits) {
      report.figures.stored.workload = known->status.stored.workload;
      report.figures.stored.baselines = known->status.stored.baselines;
    }
  } else {
    report.figures.stored = known->status.stored;
    report.metrics = report.forecast = report.resized = target.error();
  }
  report.checkpoint = job.checkpoint;
  context_.rollouts.set(autoscaler.uid, target && report.figures.stored.rolling() &&
                                            rollout_can_move(*target, context_.cluster));
  if (stop.stop_requested())
    return Progress::kDone;  // Cancelled calls say nothing about the autoscaler.
  const bool published =
      publisher_.publish(autoscaler, known->status, std::move(report), job.tick->autoscalers,
                         {context_.kube, job.leeway_until}, stop);
  const bool postponed = !published || cuts_wait_;
  const bool watching = target && sizer_->events().awaits_a_start(wall_clock());
  if (!postponed && !watching) return Progress::kDone;

  if (postponed) context_.telemetry.count_postponement();
  unfinished_ = std::make_unique<Unfinished>(job, collected.value_or(Collector::Outcome()));
  unfinished_->job.metrics.reset();
  if (!collected) generation_ = 0;  // So that it has a whole tick before it acts.
  return watching ? Progress::kWatching : Progress::kPostponed;
}

std::optional<Reconciler::Saved> Reconciler::save(std::optional<std::uint32_t> known) {
  const std::unique_lock lock(busy_, kLongestWait);
  if (lock) take_up_restored();
  if (!lock || revision_ == known || !sizer_ || !sizer_->latest_at() ||
      (collector_ && collector_->provisional()))
    return std::nullopt;
  return Saved{save_checkpoint(*sizer_, source_key_, wall_clock()), revision_};
}

Result<Instant> Reconciler::restore(std::string_view bytes, std::int64_t format) {
  auto checkpoint = std::make_shared<engine::Checkpoint>(
      NA_TRY(engine::load_checkpoint(bytes, forecasters(), format)));
  const Instant saved_at = checkpoint->saved_at;
  restored_ = std::move(checkpoint);
  if (const std::unique_lock lock(busy_, std::try_to_lock); lock) take_up_restored();
  return saved_at;
}

void Reconciler::take_up_restored() {
  const auto checkpoint = restored_.exchange(nullptr);
  if (!checkpoint) return;
  sizer_ = std::move(checkpoint->sizer);
  source_key_ = checkpoint->source;
  generation_ = revision_ = 0;
  collector_.reset();
}

forecast::Factory Reconciler::forecasters() const {
  return context_.model_client != nullptr ? forecast::with_model(*context_.model_client)
                                          : forecast::without_model;
}

void Reconciler::adopt(const Turn& turn) {
  const Duration jumps = turn.job.tick->clock_jumps;
  if (const Duration jump = jumps - std::exchange(clock_jumps_, jumps).value_or(jumps);
      jump != 0s && sizer_) {
    sizer_->shift_clock(jump);
    sizer_->forget_refusals();
  }

  const api::Autoscaler& autoscaler = turn.autoscaler;
  if (autoscaler.generation == generation_) return;
  generation_ = autoscaler.generation;
  if (sizer_) sizer_->forget_refusals();
  model::Settings settings = *autoscaler.spec->settings;
  settings.resize_timeout = context_.options.resize_timeout;
  settings.rollout_timeout = context_.options.rollout_timeout;
  if (sizer_ && autoscaler.source_key == source_key_) {
    sizer_->reconfigure(settings);
  } else {
    source_key_ = autoscaler.source_key;
    sizer_.emplace(settings, forecasters());
    collector_.reset();
  }
  if (collector_) return;
  collector_.emplace(context_, autoscaler, sizer_->latest_at());
  const model::StoredState& stored = turn.known.status.stored;
  if (stored.workload == turn.target.key()) sizer_->recall(stored);
}

/// The status shows which workload it has been sizing until this turn has replaced that.
/// Returns whether a pause puts the hand-back off, so that the status must go on showing it.
bool Reconciler::hand_back_if_leaving(const Turn& turn) {
  const model::StoredState& stored = turn.known.status.stored;
  const api::ValidSpec& spec = *turn.autoscaler.spec;
  const bool stays = spec.resizes && stored.workload == turn.target.key();
  const bool allowed = context_.options.allow_cross_namespace ||
                       stored.workload.starts_with(turn.autoscaler.ns + '/');
  if (stored.baselines.empty() || stays || spec.dry_run || !allowed) return false;
  if (stored.workload == turn.target.key() && pause_of(turn.target)) return true;
  context_.hand_backs.start(context_, stored.workload, "", turn.stop);
  return false;
}

Collector::Outcome Reconciler::collect(const Turn& turn) {
  const std::optional<Instant> before = sizer_->latest_at();
  Collector::Outcome outcome =
      collector_->collect(turn.target, turn.job.metrics, *sizer_, turn.now, turn.stop);
  if (sizer_->latest_at() != before) ++revision_;
  lacks_prometheus_ = collector_->lacks_prometheus();
  return outcome;
}

Report Reconciler::run_loop(const Turn& turn, const Collector::Outcome& collected) {
  const api::ValidSpec& spec = *turn.autoscaler.spec;
  const model::Target& target = turn.target;
  const TickContext& tick = *turn.job.tick;
  engine::SourceHealth health = collected.health;
  if (tick.doubt) health.healthy = false;
  if (!tick.doubt) health.given_up_before = turn.now - context_.options.source_given_up_after();

  sizer_->revise();
  sizer_->watch(target, turn.now);
  sizing::Plan plan = sizer_->plan(target, health, tick.support, turn.now);
  // A plan is advice until `resize` has made more of it.
  for (const sizing::PodPlan& pod : plan)
    sizer_->settle(pod, engine::ApplyResult::kAdvice, turn.now);

  const std::optional<ConditionState> fault = check_container_name(target, *spec.settings);
  const std::optional<ConditionState> advising = fault ? fault : reason_to_advise(turn.job);
  model::StoredState stored{.oom_floors = sizer_->events().oom_floors()};
  if (!stored.oom_floors.empty()) stored.workload = target.key();
  const ConditionState resized = advising ? *advising : act(turn, plan, stored);

  Report report{figures(spec, plan), collected.condition, judge_forecast(), resized,
                fault ? fault : check_min(plan).or_else([&] { return tick.doubt; })};
  report.figures.stored = std::move(stored);
  return report;
}

std::optional<ConditionState> Reconciler::pause_of(const model::Target& target) const {
  const auto pause = context_.cluster.pause_of(target.ns, target.lineage);
  if (!pause) return std::nullopt;
  return ConditionState::waiting("SizingPaused", fmt::format("NeuralAutoscalerPause {} covers {}",
                                                             pause->name, pause->spec.scope()));
}

std::optional<ConditionState> Reconciler::reason_to_advise(const ReconcileJob& job) const {
  const api::ValidSpec& spec = *job.autoscaler->spec;
  if (!spec.resizes) {
    return ConditionState::waiting("RecommendOnly", spec.has_own_query()
                                                        ? "a query of your own is forecast only"
                                                        : "spec.resize is not set");
  }
  if (spec.dry_run || context_.options.dry_run) {
    return ConditionState::waiting(
        "DryRun", spec.dry_run ? "spec.resize.dryRun is set" : "the operator runs with --dry-run");
  }
  return job.conflict ? std::optional(*job.conflict) : std::nullopt;
}

ConditionState Reconciler::act(const Turn& turn, sizing::Plan& plan, model::StoredState& stored) {
  const auto& [job, autoscaler, target, known, now, stop] = turn;
  const api::Status& status = known.status;
  stored = status.stored;
  // Reading history can take minutes, in which the user may have set dryRun or deleted the object.
  if (!context_.cluster.is_current(autoscaler)) {
    return ConditionState::waiting("SpecChanged", "the spec changed during this tick");
  }
  if (const auto paused = pause_of(target)) return *paused;
  if (status.observed_generation != autoscaler.generation) {
    if (stored.rollout) stored.rollout->retry_at.reset();
    stored.withdrawal.reset();
  }

  ConditionState in_place = resize(turn, plan);
  if (const auto paused = pause_of(target)) return *paused;
  if (job.tick->doubt) return *job.tick->doubt;
  const model::Settings& settings = sizer_->settings();
  // A rollout of ours has a deadline and a way back of its own.
  std::string failure = stored.rolling() ? "" : shrink_unschedulable(turn);
  if (failure.empty()) failure = creation_failures_.check(context_, target, stored, now, stop);
  rollout::RolloutPlan rollout_plan = rollout::plan_rollout(
      target, plan, settings, sizer_->events(), {stored, known.cached, failure}, now);
  const auto rollout =
      RolloutExecutor{context_, publisher_, autoscaler, target, stop}.follow(rollout_plan, stored);
  stored = std::move(rollout_plan.stored);
  if (rollout) return *rollout;
  if (const auto& bound = rollout_plan.bound;
      bound && settings.strategy == model::Strategy::kRollout) {
    return explain_hold(bound->reason, bound->name, bound->container, bound->resource);
  }
  return in_place;
}

/// Returns what is wrong, if there are such pods.
std::string Reconciler::shrink_unschedulable(const Turn& turn) {
  if (turn.now < shrink_again_at_) return "";
  sizing::Plan plan = sizing::plan_unschedulable(turn.target, sizer_->settings(), turn.now);
  if (plan.empty()) return "";
  shrink_again_at_ = turn.now + context_.options.resize_timeout / 5;
  Resizer(context_).apply(turn.target, plan, turn.job.tick->support,
                          {context_.kube, Duration::max()}, turn.now, turn.stop);
  return fmt::format("pod {}: {}", plan.front().pod->name, explain(model::Reason::kUnschedulable));
}

ConditionState Reconciler::resize(const Turn& turn, sizing::Plan& plan) {
  if (std::ranges::all_of(plan, [](const sizing::PodPlan& pod) { return pod.items.empty(); })) {
    return ConditionState::waiting("NoRecommendation", "no pod has a forecast and a fresh sample");
  }
  const std::vector<engine::ApplyResult> results =
      resizer_.apply(turn.target, plan, turn.job.tick->support,
                     {context_.kube, turn.job.leeway_until}, turn.now, turn.stop);
  std::vector<const sizing::PodPlan*> applied;
  for (const auto& [pod, result] : std::views::zip(plan, results)) {
    sizer_->settle(pod, result, turn.now);
    if (result == engine::ApplyResult::kApplied && pod.changes()) applied.push_back(&pod);
  }
  cuts_wait_ = std::ranges::contains(results, engine::ApplyResult::kPostponed);
  if (std::ranges::all_of(
          results,
          [](engine::ApplyResult result) { return result == engine::ApplyResult::kApplied; }) ||
      sizer_->events().binding_mins().empty())
    sizer_->note_mins(plan);
  if (!applied.empty()) {
    ++revision_;
    resized_at_ = align_down(turn.now, 1s);
    publisher_.announce_later(resize_event(applied));
  }
  return resizer_.judge(plan);
}

ConditionState Reconciler::judge_forecast() const {
  const estimate::Estimator* longest = sizer_->longest();
  if (longest == nullptr || !longest->forecast()) {
    const std::int64_t samples = longest != nullptr ? longest->series().samples() : 0;
    return ConditionState::waiting(
        "WarmingUp", fmt::format("{} of {} samples", samples, forecast::kFewestSamples));
  }
  const auto fallback = [](std::string reason, std::string_view cause) {
    return ConditionState{ConditionState::Kind::kCaveat, std::move(reason),
                          fmt::format("using the builtin model: {}", cause)};
  };
  if (sizer_->settings().model == model::ForecastModel::kChronos2 &&
      context_.model_client == nullptr) {
    return fallback("ModelNotLoaded",
                    "spec.forecast.model is Chronos2, but the operator has no --model-path");
  }
  if (const auto failure = sizer_->model_failure(); !failure.empty())
    return fallback("ModelFailed", failure);
  return ConditionState::good("Forecasting",
                              fmt::format("using the {} model", longest->forecaster().name()));
}

api::Status Reconciler::figures(const api::ValidSpec& spec, const sizing::Plan& plan) const {
  api::Status status{.last_fetch_time = collector_->fetched_at(),
                     .last_resource_values = usage_figures(spec, collector_->total_usage()),
                     .last_resize_time = resized_at_,
                     .containers = summarise(plan, *sizer_, wall_clock()),
                     .totals = totals_of(plan)};
  status.recommendation = one_line(status.containers);
  const estimate::Estimator* longest = sizer_->longest();
  status.last_metrics_count = longest != nullptr ? longest->series().samples() : 0;
  if (longest != nullptr && longest->forecast()) {
    status.last_forecast = {spec.settings->horizon.steps, std::string(longest->forecaster().name()),
                            spec.has_own_query() ? longest->forecast() : std::nullopt};
  }
  return status;
}

}  // namespace na::controllers
