#include "controllers/autoscaler/controller.h"

#include <algorithm>
#include <unordered_set>

#include "api/core/objects.h"
#include "base/log.h"
#include "controllers/autoscaler/conflicts.h"

namespace na::controllers {
namespace {

constexpr size_t kWorkers = 4;
constexpr size_t kPrometheusWorkers = 12;
constexpr size_t kQueriesPerPrometheus = 3;
/// With more namespaces than this, one list of the whole cluster is cheaper than one for each.
constexpr size_t kMostNamespacedLists = 8;

const std::string& namespace_of(const ReconcileJob& job) {
  return job.autoscaler->spec->selection.ns;
}

bool needs_metrics(const ReconcileJob& job, const Reconciler& reconciler) {
  const auto& spec = job.autoscaler->spec;
  return spec && !job.lineage.empty() && (!spec->prometheus || reconciler.lacks_prometheus());
}

/// The Prometheus server that an autoscaler's work waits on, if any.
std::string lane_of(const api::Autoscaler& autoscaler) {
  if (!autoscaler.spec || !autoscaler.spec->prometheus) return "";
  return http::Url::parse(autoscaler.spec->prometheus->url)
      .transform(&http::Url::origin)
      .value_or("");
}

}  // namespace

AutoscalerController::AutoscalerController(Context& context)
    : context_(context),
      checkpoints_(context),
      backlog_(1, 1),
      vigil_(1, 1),
      queue_(kWorkers, kWorkers),
      prometheus_queue_(kPrometheusWorkers, kQueriesPerPrometheus) {}

AutoscalerController::~AutoscalerController() {
  stop_workers();
  context_.telemetry.keep_only({});
  context_.rollouts.keep_only({});
}

void AutoscalerController::stop_workers() {
  for (kube::WorkQueue* queue : {&queue_, &prometheus_queue_, &backlog_, &vigil_}) queue->stop();
}

void AutoscalerController::shut_down(Duration within) {
  stop_workers();
  checkpoints_.flush(within);
}

void AutoscalerController::tick(const std::stop_token& stop) {
  const Duration started = uptime();
  if (const Result<> learned = learn_resize_support(stop); !learned && !stop.stop_requested()) {
    log::warn("cannot read the API server's version", {{"error", learned.error().message}});
  }
  if (!support_) return;

  std::vector<ReconcileJob> jobs = assign();
  const std::vector<std::string> newcomers = add_sessions_for(jobs);
  checkpoints_.restore(stop);
  hand_history_to(newcomers);
  forget_all_but(jobs);

  // Those that do not need the metrics API should not wait for it.
  const auto others = std::ranges::stable_partition(jobs, [&](const ReconcileJob& one) {
    return needs_metrics(one, *reconcilers_.at(one.autoscaler->uid).reconciler);
  });
  for (ReconcileJob& job : others) dispatch(std::move(job));
  jobs.erase(others.begin(), others.end());

  list_metrics(jobs, stop);
  if (stop.stop_requested()) return;
  for (ReconcileJob& job : jobs) dispatch(std::move(job));
  context_.telemetry.count_tick(uptime() - started);
}

/// Asked again now and then, since clusters are upgraded under a running operator.
Result<> AutoscalerController::learn_resize_support(const std::stop_token& stop) {
  if (support_ && uptime() - support_learned_at_ < 5min) return {};
  const json::Document version = NA_TRY(context_.kube.get("/version", stop));
  const json::Document resources = NA_TRY(context_.kube.get("/api/v1", stop));
  support_ = api::decode_resize_support(version.root(), resources.root());
  support_learned_at_ = uptime();
  context_.support = *support_;
  return {};
}

std::optional<ConditionState> AutoscalerController::doubt() {
  if (const Duration jump = clock_.check(wall_clock(), uptime()); jump != 0s) {
    log::warn("the clock has jumped", {{"seconds", fmt::format("{:.0f}", seconds(jump))}});
    context_.telemetry.count_clock_jump();
    clock_jumps_ += jump;
    clock_jumped_at_ = uptime();
  }
  if (const auto kind = context_.cluster.stale_kind()) {
    return ConditionState::problem(
        "WatchStale",
        fmt::format("the watch of {} is silent or failing, so pods may only grow", *kind));
  }
  // Long enough for every sample from before the jump to have become stale.
  if (clock_jumped_at_ && uptime() - *clock_jumped_at_ < context_.options.clock_settles_in())
    return ConditionState::problem(
        "ClockJumped", "the operator's clock has jumped, so for now pods may only grow");
  return std::nullopt;
}

std::vector<ReconcileJob> AutoscalerController::assign() {
  const auto autoscalers = context_.cluster.autoscalers->all();
  const std::shared_ptr<TickContext> tick(new TickContext{cluster::TargetFinder(context_.cluster),
                                                          *support_, doubt(), clock_jumps_,
                                                          autoscalers.size()});
  std::vector<ReconcileJob> jobs;
  jobs.reserve(autoscalers.size());
  for (const auto& autoscaler : autoscalers) {
    ReconcileJob& job = jobs.emplace_back(autoscaler, tick);
    auto target = resolve_target(*autoscaler, context_.options, tick->finder, Detail::kOutline);
    if (!target) continue;
    // An earlier leader's rollouts count before any of ours may start.
    if (autoscaler->rolling && rollout_can_move(*target, context_.cluster))
      context_.rollouts.set(autoscaler->uid, true);
    if (!target->lineage.empty()) job.conflict = vpa_conflict(*target, tick->finder);
    job.lineage = std::move(target->lineage);
  }
  mark_conflicts(jobs);
  return jobs;
}

std::vector<std::string> AutoscalerController::add_sessions_for(
    const std::vector<ReconcileJob>& jobs) {
  std::vector<std::string> newcomers;
  for (const ReconcileJob& job : jobs) {
    const api::Autoscaler& autoscaler = *job.autoscaler;
    Known& known = reconcilers_[autoscaler.uid];
    if (!known.reconciler) {
      known.reconciler = std::make_shared<Reconciler>(context_);
      checkpoints_.add(autoscaler.uid, known.reconciler);
      newcomers.push_back(autoscaler.uid);
    }
    known.source_key = autoscaler.source_key;
    known.by_policy = !autoscaler.policy_uid.empty();
    const bool restores = !job.lineage.empty() && !job.conflict &&
                          autoscaler.spec->changes_pods() &&
                          autoscaler.spec->settings->restore_on_delete;
    known.to_hand_back = restores ? std::make_unique<std::string>(autoscaler.workload) : nullptr;
  }
  return newcomers;
}

/// Replacing a policy's autoscaler with one's own must not cost its history.
void AutoscalerController::hand_history_to(const std::vector<std::string>& newcomers) {
  if (newcomers.empty()) return;
  std::unordered_map<std::uint64_t, Reconciler*> of_policies;
  for (const auto& [uid, known] : reconcilers_) {
    if (known.by_policy) of_policies.emplace(known.source_key, known.reconciler.get());
  }
  for (const std::string& uid : newcomers) {
    const Known& heir = reconcilers_.at(uid);
    const auto donor = of_policies.find(heir.source_key);
    if (heir.by_policy || donor == of_policies.end() || checkpoints_.has_checkpoint(uid)) continue;
    if (const auto saved = donor->second->save(std::nullopt))
      (void)heir.reconciler->restore(saved->bytes);
  }
}

void AutoscalerController::forget_all_but(const std::vector<ReconcileJob>& jobs) {
  std::unordered_set<std::string_view> live;
  for (const ReconcileJob& job : jobs) live.insert(job.autoscaler->uid);
  std::erase_if(reconcilers_, [&](const auto& entry) {
    if (live.contains(entry.first)) return false;
    checkpoints_.remove(entry.first);
    if (entry.second.to_hand_back) context_.hand_backs.add(*entry.second.to_hand_back, entry.first);
    return true;
  });
  context_.telemetry.keep_only(live);
  context_.rollouts.keep_only(live);
}

void AutoscalerController::list_metrics(std::vector<ReconcileJob>& jobs,
                                        const std::stop_token& stop) {
  std::map<std::string, SharedMetrics> lists;
  for (const ReconcileJob& job : jobs) lists[namespace_of(job)];

  const bool whole_cluster = lists.size() > kMostNamespacedLists;
  const Duration timeout = std::clamp<Duration>(context_.options.sample_interval * 3 / 2, 5s, 1min);
  SharedMetrics latest;
  for (auto& [ns, list] : lists) {
    // A server that is down or overloaded is not waited for once per namespace.
    const bool reuse = latest && (whole_cluster || (!*latest && kube::is_outage(latest->error())));
    if (!reuse) {
      latest = std::make_shared<Result<sources::PodMetrics>>(
          sources::PodMetrics::fetch(context_.kube, whole_cluster ? "" : ns, stop, timeout));
      if (!*latest) context_.telemetry.count_source_failure("metrics-server");
    }
    list = latest;
  }
  for (ReconcileJob& job : jobs) job.metrics = lists.at(namespace_of(job));
}

void AutoscalerController::dispatch(ReconcileJob job) {
  const std::string uid = job.autoscaler->uid;
  const std::string lane = lane_of(*job.autoscaler);
  job.checkpoint = checkpoints_.trouble_of(uid);
  job.leeway_until = uptime() + std::max<Duration>(context_.options.sample_interval / 4, 1s);
  job.lineage = std::vector<model::WorkloadName>();
  kube::WorkQueue& queue = lane.empty() ? queue_ : prometheus_queue_;
  queue.add(uid, lane,
            [this, reconciler = reconcilers_.at(uid).reconciler,
             taken = std::move(job)](const std::stop_token& stop) {
              follow_up(reconciler->tick(taken, stop), taken.autoscaler->uid, reconciler);
            });
}

void AutoscalerController::follow_up(Progress progress, const std::string& uid,
                                     const std::shared_ptr<Reconciler>& reconciler) {
  if (progress == Progress::kDone) return;
  const bool watching = progress == Progress::kWatching;
  const Duration due = uptime() + context_.options.quick_interval();
  (watching ? vigil_ : backlog_)
      .add(uid, "", [=, this, known = std::weak_ptr(reconciler)](const std::stop_token& stop) {
        if (!(watching ? sleep_for(due - uptime(), stop) : context_.kube.wait_for_spare(stop)))
          return;
        if (const auto live = known.lock()) follow_up(live->catch_up(stop), uid, live);
      });
}

}  // namespace na::controllers
