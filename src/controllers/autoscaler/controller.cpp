#include "controllers/autoscaler/controller.h"

#include <algorithm>
#include <unordered_set>

#include "api/core/objects.h"
#include "base/log.h"
#include "cluster/owners.h"
#include "controllers/autoscaler/conflicts.h"
#include "controllers/ticker.h"

namespace na::controllers {

AutoscalerController::AutoscalerController(Context& context)
    : context_(context),
      checkpoints_(context),
      scheduler_(context),
      // A crash loop across a large workload then costs it five passes a second, at most.
      kill_watcher_(start_ticking(200ms, context.leading,
                                  [this](const std::stop_token&) { answer_kills(); })),
      node_planner_(start_ticking(context.options.quick_interval() / 2, context.leading,
                                  [this](const std::stop_token&) { plan_nodes(); })),
      neighbour_reader_(start_ticking(
          3 * context.options.sample_interval,
          [this] { return context_.leading() && context_.sharing.shares_memory(); },
          [this](const std::stop_token& stop) { read_neighbours(stop); })),
      room_releaser_(start_ticking(
          context.options.quick_interval(),
          [this] { return context_.leading() && context_.cluster.synced(); },
          std::bind_front(&HeldRoom::release_unused, &context.held_room))) {
  context.sharing.start([this](nodes::WorkloadId id, model::Resource resource) {
    const std::shared_ptr<Reconciler> reconciler = reconciler_with(id);
    return reconciler ? reconciler->peaks(resource, context_.clock()) : estimate::WeekOfPeaks();
  });
}

AutoscalerController::~AutoscalerController() {
  stop_workers();
  context_.telemetry.keep_only({});
  context_.rollouts.keep_only({});
  context_.moves.keep_only({});
  context_.sharing.start({});
}

void AutoscalerController::stop_workers() {
  kill_watcher_ = {};
  node_planner_ = {};
  neighbour_reader_ = {};
  room_releaser_ = {};
  scheduler_.stop();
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

  std::vector<ResolvedJob> jobs = resolve_jobs();
  const std::vector<std::string> newcomers = add_reconcilers_for(jobs);
  checkpoints_.restore(stop);
  hand_history_to(newcomers);
  forget_all_but(jobs);

  std::vector<PassScheduler::Pointer> need_metrics;
  for (auto& [job, lineage, pods, members] : jobs) {
    const std::string uid = job.autoscaler->uid;
    const PassScheduler::Pointer& reconciler = reconcilers_.at(uid).reconciler;
    job.checkpoint = checkpoints_.trouble_of(uid);
    reconciler->assign(std::move(job));
    if (!lineage.empty() && reconciler->wants_metrics()) {
      need_metrics.push_back(reconciler);
    } else {
      scheduler_.decide(reconciler);
    }
  }
  scheduler_.decide_with_metrics(std::move(need_metrics), [this, started] {
    context_.telemetry.time_tick(uptime() - started);
  });
  scheduler_.retry_hand_backs();
}

void AutoscalerController::answer_kills() {
  const std::vector<cluster::PodStore::Kill> kills = context_.cluster.pods->take_kills();
  if (kills.empty()) return;
  std::set<std::string> workloads;
  for (const cluster::PodStore::Kill& kill : kills) {
    workloads.insert(model::workload_key(kill.ns, {model::kPod, kill.pod}));
    for (const cluster::Owner& owner : walk_owners(context_.cluster, kill.ns, kill.controller))
      workloads.insert(workload_key(kill.ns, owner.name));
  }
  const auto concerned = context_.cluster.autoscalers->all([&](const api::Autoscaler& one) {
    return workloads.contains(one.workload) || std::ranges::any_of(kills, [&](const auto& kill) {
             return one.selects(kill.ns, kill.labels);
           });
  });
  if (concerned.empty()) return;

  const auto finder = std::make_shared<cluster::TargetFinder>(context_.cluster);
  const std::scoped_lock lock(mutex_);
  for (const auto& autoscaler : concerned) {
    // One that has had no tick yet is about to have its first.
    const auto known = reconcilers_.find(autoscaler->uid);
    if (known == reconcilers_.end() || !known->second.reconciler->autoscaler()) continue;
    known->second.reconciler->use(finder);
    scheduler_.rescue(known->second.reconciler);
  }
}

std::shared_ptr<Reconciler> AutoscalerController::reconciler_with(nodes::WorkloadId id) {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::lower_bound(by_id_, id, {}, &Reconciler::id);
  return found != by_id_.end() && (*found)->id() == id ? *found : nullptr;
}

void AutoscalerController::plan_nodes() {
  for (const nodes::WorkloadId id : context_.sharing.plan(context_.clock())) {
    if (const std::shared_ptr<Reconciler> reconciler = reconciler_with(id))
      scheduler_.follow_share(reconciler);
  }
}

void AutoscalerController::read_neighbours(const std::stop_token& stop) {
  const Result<sources::PodMetrics> metrics = sources::PodMetrics::fetch(context_.kube, "", stop);
  if (stop.stop_requested()) return;
  const Instant now = context_.clock();
  metrics
      ? neighbours_.add(*metrics, *context_.cluster.pods, context_.sharing.memory_sharers(), now)
      : context_.telemetry.count_source_failure("metrics-server");
  context_.sharing.set_above_requests(
      neighbours_.by_node(now - context_.options.source_given_up_after()));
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

std::vector<ResolvedJob> AutoscalerController::resolve_jobs() {
  const auto autoscalers = context_.cluster.autoscalers->all();
  const auto finder = std::make_shared<cluster::TargetFinder>(context_.cluster);
  const std::shared_ptr<TickContext> tick(new TickContext{++ticks_,
                                                          {context_.telemetry, autoscalers.size()},
                                                          *support_,
                                                          doubt(),
                                                          clock_jumps_,
                                                          autoscalers.size()});
  // By then each workload has had a pass, even if its source hangs.
  constexpr std::uint64_t kTicksToClaim = 3;
  context_.sharing.set_may_give_back(ticks_ > kTicksToClaim && !tick->doubt);
  const auto counts = context_.sharing.counts();
  context_.telemetry.set_nodes(counts.planned, counts.short_of_room);
  std::vector<ResolvedJob> jobs;
  jobs.reserve(autoscalers.size());
  for (const auto& autoscaler : autoscalers) {
    auto& [job, lineage, pods, members] = jobs.emplace_back(ReconcileJob{autoscaler, tick, finder});
    auto target = resolve_target(*autoscaler, context_.options, *finder, Detail::kOutline);
    if (!target) continue;
    // An earlier leader's rollouts count before any of ours may start.
    if (autoscaler->rolling && rollout_can_move(*target, context_.cluster))
      context_.rollouts.set(autoscaler->uid, true);
    if (!target->lineage.empty()) job.conflict = vpa_conflict(*target, *finder);
    lineage = std::move(target->lineage);
    if (target->kind != model::kSelector) continue;
    members = std::move(target->members);
    for (const auto& pod : target->pods) pods.emplace_back(model::kPod, pod->name);
  }
  mark_conflicts(jobs);
  return jobs;
}

std::vector<std::string> AutoscalerController::add_reconcilers_for(
    const std::vector<ResolvedJob>& jobs) {
  std::vector<std::string> newcomers;
  const std::scoped_lock lock(mutex_);
  for (const auto& [job, lineage, pods, members] : jobs) {
    const api::Autoscaler& autoscaler = *job.autoscaler;
    Known& known = reconcilers_[autoscaler.uid];
    if (!known.reconciler) {
      known.reconciler = std::make_shared<Reconciler>(context_);
      by_id_.push_back(known.reconciler);
      checkpoints_.add(autoscaler.uid, known.reconciler);
      newcomers.push_back(autoscaler.uid);
    }
    known.source_key = autoscaler.source_key;
    known.by_policy = !autoscaler.policy_uid.empty();
    const bool restores = !lineage.empty() && !job.conflict && autoscaler.spec->changes_pods() &&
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

void AutoscalerController::forget_all_but(const std::vector<ResolvedJob>& jobs) {
  std::unordered_set<std::string_view> live;
  for (const auto& [job, lineage, pods, members] : jobs) live.insert(job.autoscaler->uid);
  std::vector<nodes::WorkloadId> gone;
  std::unique_lock lock(mutex_);
  std::erase_if(reconcilers_, [&](const auto& entry) {
    if (live.contains(entry.first)) return false;
    gone.push_back(entry.second.reconciler->id());
    checkpoints_.remove(entry.first);
    if (entry.second.to_hand_back) context_.hand_backs.add(*entry.second.to_hand_back, entry.first);
    return true;
  });
  std::ranges::sort(gone);
  std::erase_if(by_id_,
                [&](const auto& one) { return std::ranges::binary_search(gone, one->id()); });
  lock.unlock();
  context_.sharing.keep_only([&](nodes::WorkloadId id) {
    return std::ranges::binary_search(by_id_, id, {}, &Reconciler::id);
  });
  context_.telemetry.keep_only(live);
  context_.rollouts.keep_only(live);
  context_.moves.keep_only(live);
}

}  // namespace na::controllers
