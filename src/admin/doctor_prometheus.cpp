#include "admin/doctor.h"
#include "base/text.h"
#include "sources/prometheus/scrapes.h"
#include "sources/prometheus/state_metrics.h"

namespace na::admin {
namespace {

using enum Check::Outcome;
using sources::label_name;

constexpr Duration kWanted = 14 * kDay;

/// The time of the newest container sample of the last hour, if there is one.
Result<std::optional<Instant>> newest_sample(const scan::Prometheus& prometheus, Instant now) {
  const std::string query = fmt::format(
      "max(timestamp({}))", all_containers(sources::kUsageMetrics.memory, prometheus.dialect));
  // Each query looks back five minutes.
  for (Instant at = now; at >= now - 1h - prometheus.delay.value_or(0s); at -= 5min) {
    const sources::Streams found = NA_TRY(prometheus.api.instant(query, at));
    if (found.empty() || found.front().points.empty()) continue;
    const double time = found.front().points.front().value;
    if (time > 0) return from_unix_seconds(std::min(time, unix_seconds(now)));
  }
  return std::nullopt;
}

class PrometheusDoctor {
 public:
  /// Series are looked for at the time of the `newest` sample, so late ones do not seem missing.
  PrometheusDoctor(const scan::Prometheus& prometheus, std::optional<Instant> newest, Instant now)
      : prometheus_(prometheus),
        lag_(newest.transform([&](Instant at) { return now - at; })),
        at_(std::min(newest.value_or(now), now - prometheus.delay.value_or(0s))) {}

  Checks run(const std::optional<scan::Coverage>& coverage) const {
    const std::string cadvisor = "have Prometheus scrape each kubelet's /metrics/cadvisor";
    const std::string state = "install kube-state-metrics, and have Prometheus scrape it";
    Checks checks{{"Prometheus", kOk, prometheus_.name}};
    for (const model::Resource resource : model::kResources) {
      const std::string_view metric = sources::kUsageMetrics[resource];
      checks.push_back(
          presence(metric, all_containers(metric, dialect_),
                   {.outcome = kFailed, .finding = "nothing can be sized", .fix = cadvisor}));
    }
    for (const auto& [metric, loss] :
         {std::pair{"kube_pod_owner", "past pods are recognised by name alone"},
          {"kube_replicaset_owner", "a Deployment's past pods are recognised by name alone"},
          {"kube_pod_container_status_restarts_total", "reports lack past OOM kills"}}) {
      checks.push_back(presence(metric, state_metric(metric, dialect_),
                                {.outcome = kWarning, .finding = loss, .fix = state}));
    }
    if (lag_) checks.append_range(Checks{state_labels(), termination_reasons(), delay()});
    if (coverage) checks.append_range(Checks{retention(*coverage), duplicates(), clusters()});
    return checks;
  }

 private:
  Result<size_t> count(const std::string& series) const {
    const auto found = NA_TRY(prometheus_.api.instant(fmt::format("count({})", series), at_));
    if (found.empty() || found.front().points.empty()) return 0;
    return static_cast<size_t>(std::fmax(found.front().points.front().value, 0));
  }

  static Check unanswered(std::string name, const Error& error) {
    return {std::move(name), kFailed, error.message, "see Prometheus's logs and query limits"};
  }

  Check presence(std::string_view metric, const std::string& series, Check if_missing) const {
    const auto found = count(series);
    if (!found) return unanswered(std::string(metric), found.error());
    if (*found > 0) return {std::string(metric), kOk, fmt::format("{} series", *found)};
    if_missing.name = metric;
    if_missing.finding.insert(0, "it is missing, so ");
    return if_missing;
  }

  /// Of the pods in the namespace with the most containers: whether kube_pod_owner names any.
  /// Nothing if there is nothing to compare.
  Result<std::optional<bool>> owners_match() const {
    if (NA_TRY(count(state_metric(sources::kPodOwner, dialect_))) == 0) return std::nullopt;
    const auto ask = [&](const std::string& query) { return prometheus_.api.instant(query, at_); };
    const sources::Streams largest =
        NA_TRY(ask(fmt::format("topk(1, count by ({}) ({}))", label_name(dialect_.ns), memory_)));
    if (largest.empty()) return std::nullopt;
    const std::string ns = largest.front().label(dialect_.ns);
    std::set<std::string> owned;
    for (const auto& stream : NA_TRY(ask(state_query(sources::kPodOwner, ns, "", 5min, dialect_))))
      owned.insert(subject_of(stream, dialect_).pod);
    const std::array<std::string, 1> any_pod{".+"};
    return std::ranges::any_of(
        NA_TRY(ask(sample_time_query(model::Resource::kMemory, ns, any_pod, dialect_))),
        [&](const sources::Stream& stream) { return owned.contains(stream.label(dialect_.pod)); });
  }

  Check state_labels() const {
    constexpr const char* kName = "kube-state-metrics labels";
    const auto match = owners_match();
    if (!match) return unanswered(kName, match.error());
    if (!*match) return {kName, kSkipped, "there is no kube_pod_owner to compare"};
    if (**match) return {kName, kOk, "they name the same pods as cAdvisor's"};
    return {kName, kWarning,
            "they name none of cAdvisor's pods, so past pods and OOM kills cannot be matched",
            "scrape kube-state-metrics with honor_labels: true, and keep its namespace, pod and "
            "container labels"};
  }

  /// The metric has no series until some container has restarted.
  Check termination_reasons() const {
    const std::string metric = sources::termination_reason_metric(model::Role::kApp);
    const auto restarted =
        count(state_metric(sources::restarts_metric(model::Role::kApp), dialect_) + " > 0");
    if (!restarted) return unanswered(metric, restarted.error());
    if (*restarted == 0) return {metric, kSkipped, "no restart is recorded"};
    return presence(metric, state_metric(metric, dialect_),
                    {.outcome = kWarning,
                     .finding = "reports lack past OOM kills",
                     .fix = "allow it in kube-state-metrics, and keep it when scraping"});
  }

  Check delay() const {
    constexpr const char* kName = "Ingestion delay";
    const std::string finding =
        fmt::format("the newest sample is {} old",
                    format_duration(std::chrono::round<std::chrono::seconds>(*lag_)));
    if (*lag_ <= sources::ScrapeTracker::kLongestLag + prometheus_.delay.value_or(0s))
      return {kName, kOk, finding};
    return {kName, kFailed, finding + ", too old to size from",
            "check scraping and remote write; if samples are always this late, set "
            "--prometheus-delay, and `delay` in autoscalers"};
  }

  static Check retention(const scan::Coverage& coverage) {
    if (coverage.reach >= kWanted) return {"Retention", kOk, "about 14 days or more"};
    return {"Retention", kWarning,
            fmt::format("under {:.2g} days, so weekly cycles may be missed",
                        seconds(std::max<Duration>(2 * coverage.reach, 1h)) / seconds(kDay)),
            "set --storage.tsdb.retention.time=15d, or read a long-term store such as Thanos"};
  }

  Check duplicates() const {
    constexpr const char* kName = "Duplicate series";
    const auto found = count(fmt::format(
        "count by ({},{},{},{}) ({}) > 1", label_name(dialect_.cluster), label_name(dialect_.ns),
        label_name(dialect_.pod), label_name(dialect_.container), memory_));
    if (!found) return unanswered(kName, found.error());
    if (*found == 0) return {kName, kOk, "none"};
    return {kName, kWarning,
            fmt::format("{} scraped more than once; we take the maximum, but queries cost more",
                        counted(*found, "container")),
            "drop the second scrape job, or choose one with --prometheus-matcher job=NAME"};
  }

  Check clusters() const {
    constexpr const char* kName = "Clusters";
    const auto found =
        count(fmt::format("count by ({}) ({})", label_name(dialect_.cluster), memory_));
    if (!found) return unanswered(kName, found.error());
    if (*found <= 1) return {kName, kOk, "the series come from one"};
    return {
        kName, kFailed, fmt::format("the series come from {}", *found),
        fmt::format("choose one with --prometheus-matcher {}=NAME, and `matchers` in autoscalers",
                    dialect_.cluster)};
  }

  const scan::Prometheus& prometheus_;
  const sources::Dialect& dialect_ = prometheus_.dialect;
  std::string memory_ = all_containers(sources::kUsageMetrics.memory, dialect_);
  std::optional<Duration> lag_;
  Instant at_;
};

}  // namespace

Checks check_prometheus(kube::Client& kube, const scan::PrometheusFlags& flags) {
  http::Client http;
  const auto prometheus = scan::open_prometheus(flags, kube, http);
  if (!prometheus) {
    return {{"Prometheus", flags.given() ? kFailed : kWarning, prometheus.error().message,
             "scan needs one; the operator can do with metrics-server"}};
  }
  const auto run = [&]() -> Result<Checks> {
    const Instant now = wall_clock();
    const auto coverage = NA_TRY(measure_coverage(*prometheus, kWanted, now));
    return PrometheusDoctor(*prometheus, NA_TRY(newest_sample(*prometheus, now)), now)
        .run(coverage);
  };
  const Result<Checks> checks = run();
  if (checks) return *checks;
  return {{"Prometheus", kFailed, fmt::format("{}: {}", prometheus->name, checks.error().message),
           "check the address, and --prometheus-token-file, --prometheus-token-command, "
           "--prometheus-sigv4-region, --prometheus-header or --prometheus-ca"}};
}

}  // namespace na::admin
