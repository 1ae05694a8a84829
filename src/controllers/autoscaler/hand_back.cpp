#include "controllers/autoscaler/hand_back.h"

#include <algorithm>

#include "cluster/target_finder.h"
#include "controllers/actuation/resizer.h"
#include "sizing/plan.h"

namespace na::controllers {
namespace {

constexpr Duration kLongestTry = 1h;

enum class Outcome : std::uint8_t { kDone, kUnfinished, kPaused };

Outcome hand_back(Context& context, cluster::TargetFinder& finder, const std::string& workload,
                  const std::string& leaving, const std::stop_token& stop) {
  const size_t slash = workload.find('/');
  const std::string ns = workload.substr(0, slash);
  const auto name = model::parse_workload_name(workload.substr(slash + 1));
  if (!name || context.options.dry_run) return Outcome::kDone;
  const auto target = finder.find(ns, *name);
  if (!target || finder.vertical_scaler_of(*target)) return Outcome::kDone;

  const auto sizes_it = [&](const api::Autoscaler& one) {
    return one.uid != leaving && one.spec && one.spec->changes_pods() && one.workload == workload;
  };
  if (!context.cluster.autoscalers->all(sizes_it).empty()) return Outcome::kDone;
  if (context.cluster.pause_of(*target)) return Outcome::kPaused;

  const model::ResizeSupport support = context.support;
  const Instant now = context.clock();
  sizing::Plan plan = sizing::plan_hand_back(*target, support, now);
  // The first try is the only one that survives a crash, so it is not cut short.
  const WriteBudget budget(context.kube, nodes::Priority::kGrowth, stop, kLongestTry);
  FailedWrites failed;
  Resizer{context, *target, support, now, stop, failed}.apply(plan, &budget);
  const auto may_yet_be_raised = [](const sizing::ResourcePlan& item) {
    using enum model::Reason;
    return std::ranges::contains(std::array{kHandedBack, kNodeFull, kResourceQuota},
                                 item.decision.reason);
  };
  const auto unfinished = [&](const sizing::PodPlan& pod) {
    return std::ranges::any_of(pod.items, may_yet_be_raised);
  };
  const auto yet_to_run = [](const auto& pod) {
    return pod->sized_at_creation && !pod->running && !pod->finished && !pod->deleting;
  };
  return std::ranges::any_of(plan, unfinished) || std::ranges::any_of(target->pods, yet_to_run)
             ? Outcome::kUnfinished
             : Outcome::kDone;
}

}  // namespace

void HandBacks::start(Context& context, const std::string& workload, const std::string& leaving,
                      const std::stop_token& stop) {
  cluster::TargetFinder finder(context.cluster);
  hand_back(context, finder, workload, leaving, stop);
  add(workload, leaving);
}

void HandBacks::add(const std::string& workload, const std::string& leaving) {
  const std::scoped_lock lock(mutex_);
  jobs_[workload] = {leaving, uptime()};
}

void HandBacks::tick(Context& context, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  std::map<std::string, Job> jobs = std::exchange(jobs_, {});
  lock.unlock();
  if (jobs.empty()) return;

  cluster::TargetFinder finder(context.cluster);
  const Duration in_flight = std::max<Duration>(2 * context.options.sample_interval, 5s);
  for (auto at = jobs.begin(); at != jobs.end();) {
    const Outcome outcome = hand_back(context, finder, at->first, at->second.leaving, stop);
    if (outcome == Outcome::kPaused) at->second.added_at = uptime();
    const bool over =
        uptime() - at->second.added_at > (outcome == Outcome::kDone ? in_flight : kLongestTry);
    at = over ? jobs.erase(at) : std::next(at);
  }
  lock.lock();
  jobs_.merge(jobs);
}

}  // namespace na::controllers
