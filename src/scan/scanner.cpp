#include "scan/scanner.h"

#include <algorithm>

#include "backtest/fleet/fleet.h"
#include "base/backoff.h"
#include "base/statistics.h"
#include "base/text.h"
#include "controllers/autoscaler/recommendations.h"
#include "scan/hpa_review.h"
#include "scan/managed.h"
#include "sources/prometheus/jvm.h"
#include "sources/prometheus/state_metrics.h"

namespace na::scan {
namespace {

/// Keeps a query within what proxies allow in a URL.
constexpr size_t kPodsPerQuery = 50;

void add_kills(const model::Target& target, const std::vector<sources::OomKill>& recorded,
               Instant from, backtest::Review& review) {
  for (const sources::OomKill& kill : recorded) {
    if (kill.container.container == review.container) review.oom_kills.push_back(kill.seen_at);
  }
  // Pods remember their last kill even where Prometheus does not.
  for (const auto& pod : target.pods) {
    const model::Container* container = find_container(pod->containers, review.container);
    if (container == nullptr || container->oom_killed_at < from) continue;
    const Instant at = *container->oom_killed_at;
    // The restart that shows a kill may follow it by CrashLoopBackOff's five minutes.
    const auto is_it = [&](const sources::OomKill& kill) {
      return kill.container == sources::PodContainer{pod->name, review.container} &&
             at >= kill.after - 6min && at <= kill.seen_at;
    };
    if (std::ranges::none_of(recorded, is_it)) review.oom_kills.push_back(at);
  }
  std::ranges::sort(review.oom_kills);
}

model::PerResource<float> usage_of_one_pod(const history::Frame& frame) {
  model::PerResource<std::map<std::string_view, double>> by_pod;
  for (const history::Reading& reading : frame.readings) {
    for (const model::Resource resource : model::kResources) {
      if (!history::is_gap(reading.usage[resource]))
        by_pod[resource][reading.pod] += reading.usage[resource];
    }
  }
  RunningMean cpu;
  double memory = history::kGap;
  for (const auto& [pod, usage] : by_pod.cpu) cpu.add(usage, 0);
  for (const auto& [pod, usage] : by_pod.memory) memory = std::fmax(memory, usage);
  return {static_cast<float>(cpu.count() > 0 ? cpu.value() : history::kGap),
          static_cast<float>(memory)};
}

/// The backtest's come from every sample, where the operator's come from the peaks of half hours.
void copy_fixed_sizes(ScanResult& result) {
  for (api::ContainerStatus& container : result.containers) {
    const auto review =
        std::ranges::find(result.reviews, container.name, &backtest::Review::container);
    for (const model::Resource resource : model::kResources) {
      auto& figures = resource == model::Resource::kCpu ? container.cpu : container.memory;
      if (!figures || review == result.reviews.end() || !review->findings[resource]) continue;
      figures->fixed = review->findings[resource]->fixed.transform(
          [&](const auto& fixed) { return controllers::fixed_status(fixed, resource); });
    }
  }
}

std::string some_of(const std::set<std::string>& pods) {
  if (pods.size() == 1) return "pod " + *pods.begin();
  return fmt::format("{} pods, such as {}", pods.size(), *pods.begin());
}

bool failed_by(const Error& error, std::initializer_list<sources::Failure> causes) {
  return std::ranges::contains(causes, sources::failure_of(error));
}

}  // namespace

Result<std::unique_ptr<Scanner>> Scanner::start(Prometheus prometheus, Options options) {
  const Instant now = wall_clock();
  auto coverage = measure_coverage(prometheus, options.history, now);
  // That asks about every container at once, which a server may refuse and yet serve each workload.
  if (!coverage &&
      failed_by(coverage.error(), {sources::Failure::kTooLarge, sources::Failure::kTimeout}))
    coverage = Coverage{options.history};
  if (!coverage) {
    return fail(
        "cannot query the Prometheus at {}: {}; `neural-autoscaler doctor` checks the set-up",
        prometheus.name, coverage.error().message);
  }
  if (!*coverage) {
    return fail(
        "the Prometheus at {} has no {}; have it scrape the kubelets' /metrics/cadvisor, or choose "
        "another with --prometheus-url",
        prometheus.name,
        sources::all_containers(sources::kUsageMetrics.memory, prometheus.dialect));
  }
  const auto [reach, scrape_interval] = **coverage;
  const Duration step = options.step.value_or(std::max<Duration>(
      reach > kDay ? 5min : 1min, std::chrono::round<std::chrono::minutes>(scrape_interval)));
  options.backtest.step = step;
  options.backtest.until = now;
  // A rate needs two scrapes, wherever they fall.
  sources::PrometheusReader::Options reading{.lookback = options.history,
                                             .step = step,
                                             .window = std::max(step, scrape_interval * 5 / 2),
                                             .delay = prometheus.delay,
                                             .dialect = prometheus.dialect,
                                             .most_pods = kPodsPerQuery};
  return std::unique_ptr<Scanner>(
      new Scanner(std::move(prometheus), std::move(options), std::move(reading)));
}

Result<ScanResult> Scanner::scan_workload(const model::Target& target, bool with_pod_usage) {
  const std::vector<model::Container> today = backtest::typical_containers(target);
  if (today.empty()) return fail(ErrorKind::kNoData, "it has no running pod");
  const Instant now = options_.backtest.until;
  model::Target with_jvms = target;
  with_jvms.jvms = sources::read_jvms(prometheus_.api, prometheus_.dialect, target, now)
                       .value_or(std::vector<model::JvmMetrics>());
  backtest::WorkloadBacktest backtest(with_jvms, today, options_.backtest);
  sources::PrometheusReader reader(reading_);
  sources::OomKillReader::Usage usage;
  std::vector<Instant> times;
  std::vector<model::PerResource<float>> pod_usage;
  std::optional<backtest::HpaReview> hpa = review_hpa(target);
  const model::HpaMetric* metric =
      hpa && hpa->request > 0 ? target.hpas.front().cpu_metric() : nullptr;
  std::vector<model::PerResource<float>> load;
  const Result<> read = read_with_retries(reader, target, [&](const history::Frame& frame) {
    backtest.observe(frame);
    for (const history::Reading& reading : frame.readings)
      usage.last_at[{reading.pod, reading.container}] = frame.at;
    times.push_back(frame.at);
    const size_t steps = (frame.at - times.front()) / step() + 1;
    if (metric != nullptr) {
      load.resize(steps, backtest::kNoUsage);
      load.back().cpu = total_load(frame, *metric);
    }
    if (!with_pod_usage) return;
    pod_usage.resize(steps, backtest::kNoUsage);
    pod_usage.back() = usage_of_one_pod(frame);
  });
  NA_TRY(within("Prometheus", read));
  const auto [snapshot, decision] = backtest.advise(with_jvms, now);
  ScanResult result{backtest.reviews(with_jvms, decision.for_new_pods()),
                    controllers::recommendations_of(snapshot, decision, now)};
  if (times.empty()) return fail(ErrorKind::kNoData, "Prometheus has no usage of its pods");
  if (std::ssize(times) < forecast::kFewestSamples) {
    return fail(ErrorKind::kNoData, "it has {}, and a forecast needs {}",
                counted(times.size(), "sample"), forecast::kFewestSamples);
  }
  if (result.reviews.empty())
    return fail(ErrorKind::kNoData, "its containers have too few recent samples");
  usage.first_at = times.front();
  result.first_at = times.front();
  result.managed = managed_share_of(snapshot, decision);
  result.pod_usage = std::move(pod_usage);
  result.hpa = std::move(hpa);
  if (std::ranges::any_of(load, [](const auto& total) { return total.cpu > 0; }))
    add_hpa_backtest(target, std::move(load), result);
  const Result<sources::OomHistory> kills = kills_.read(target, today, usage);
  const sources::OomHistory recorded = kills.value_or(sources::OomHistory());
  for (backtest::Review& review : result.reviews)
    add_kills(target, recorded.kills, times.front(), review);
  backtest.add_fixed_sizes(snapshot.cluster.target, result.reviews);
  copy_fixed_sizes(result);

  const std::scoped_lock lock(mutex_);
  first_at_ = std::min(first_at_, times.front());
  last_at_ = std::max(last_at_, times.back());
  longest_window_ = std::max(longest_window_, reader.window());
  if (reader.guessed_owners()) ++guessed_;
  if (!kills) kills_failure_ = kills.error().message;
  for (const std::string& pod : recorded.unmatched_pods)
    unmatched_pods_.insert(target.ns + '/' + pod);
  for (const std::string& pod : recorded.unexplained_pods)
    unexplained_pods_.insert(target.ns + '/' + pod);
  return result;
}

void Scanner::add_hpa_backtest(const model::Target& target,
                               std::vector<model::PerResource<float>> load,
                               ScanResult& result) const {
  backtest::Fleet fleet{result.first_at, step(), load.size(), {scaled_workload(*result.hpa)}};
  backtest::FleetWorkload& workload = fleet.workloads.front();
  if (workload.scale_point() <= 0) return;
  // A maximum that is far beyond any load would only cost time.
  double peak = 0;
  for (const auto& usage : load) peak = std::fmax(peak, usage.cpu / workload.scale_point());
  model::Hpa& modelled = *workload.hpa;
  modelled.max_replicas =
      static_cast<int>(std::min<double>(modelled.max_replicas, 4 * (peak + modelled.min_replicas)));
  workload.usage = std::move(load);
  const model::Hpa& real = result.hpa->hpa;
  const model::Settings& settings = options_.backtest.settings;
  result.hpa->why_not_sized =
      why_not_sized(target, *real.cpu_metric(), settings, options_.backtest.support);
  workload.sized.cpu = result.hpa->why_not_sized.empty();
  result.hpa->backtest = backtest_hpa(fleet, settings);

  if (!result.pod_usage.empty() && real.metrics.size() + real.other_metrics == 1 &&
      workload.requests.cpu == target.original_request({}))
    result.under_hpa = std::move(workload);
}

/// The transport waits out a server that is down, but passes on timeouts and partial answers. All
/// workloads share the retries, so that a server which never recovers does not hold up each in
/// turn.
Result<> Scanner::read_with_retries(sources::PrometheusReader& reader, const model::Target& target,
                                    const sources::PrometheusReader::Sink& sink) {
  constexpr int kMostRetries = 8;
  Backoff backoff(250ms, 4s);
  while (true) {
    Result<> read = reader.read(prometheus_.api, target, options_.backtest.until, sink);
    if (read) failed_reads_in_a_row_ = 0;
    if (read ||
        !failed_by(read.error(), {sources::Failure::kTimeout, sources::Failure::kPartial}) ||
        ++failed_reads_in_a_row_ > kMostRetries)
      return read;
    sleep_for(backoff.next(), {});
  }
}

void Scanner::describe(report::Fleet& fleet) const {
  const std::scoped_lock lock(mutex_);
  if (last_at_ < first_at_) return;
  const Duration length = last_at_ - first_at_;
  fleet.facts.push_back(fmt::format("{} of usage up to {}, from {}", in_words(length),
                                    format_rfc3339(last_at_), prometheus_.name));
  if (longest_window_ > options_.backtest.settings.horizon.step) {
    fleet.notes.push_back(fmt::format("CPU is averaged over {}, so shorter bursts are hidden",
                                      format_duration(longest_window_)));
  }
  if (length < 4 * kDay) {
    fleet.notes.emplace_back(
        "Under four days of history make a weak backtest, and memory is cut only after one");
  }
  if (options_.backtest.until - last_at_ > 1h) {
    fleet.notes.push_back(
        fmt::format("The newest sample is {} old", in_words(options_.backtest.until - last_at_)));
  }
  if (guessed_ > 0) {
    fleet.notes.push_back(fmt::format(
        "Past pods of {} were recognised by name, for want of kube-state-metrics' kube_pod_owner",
        counted(guessed_, "workload")));
  }
  if (!kills_failure_.empty())
    fleet.notes.push_back("Past OOM kills may be missing: " + kills_failure_);
  if (!unmatched_pods_.empty()) {
    fleet.notes.push_back(fmt::format(
        "Past OOM kills may be missing: kube-state-metrics' {} is absent, ends early or has "
        "unknown labels for {}",
        sources::restarts_metric(model::Role::kApp), some_of(unmatched_pods_)));
  }
  if (!unexplained_pods_.empty()) {
    fleet.notes.push_back(fmt::format(
        "Past OOM kills may be missing: kube-state-metrics' {} does not tell why or when "
        "containers restarted in {}",
        sources::termination_reason_metric(model::Role::kApp), some_of(unexplained_pods_)));
  }
}

}  // namespace na::scan
