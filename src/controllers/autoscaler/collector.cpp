#include "controllers/autoscaler/collector.h"

#include <algorithm>

#include "base/log.h"
#include "controllers/autoscaler/prometheus_access.h"
#include "sources/prometheus/health_check.h"
#include "sources/prometheus/jvm.h"

namespace na::controllers {
namespace {

/// A long history is read in turns, so that it holds up nobody's present.
constexpr Duration kReadingTurn = 2s;

}  // namespace

Collector::Collector(Context& context, const api::Autoscaler& autoscaler, engine::Engine engine)
    : context_(context), engine_(std::move(engine)) {
  const api::ValidSpec& spec = *autoscaler.spec;
  if (!spec.prometheus) return;
  const Duration interval = context.options.sample_interval;
  prometheus_ = std::make_unique<Prometheus>(Prometheus{.spec = spec.prometheus,
                                                        .tenant = autoscaler.ns,
                                                        .options = reader_options(spec),
                                                        .backoff = {interval / 2, 6 * interval}});
  const std::optional<Instant> known_until = engine_.usage().latest_at();
  const Instant from = known_until.value_or(engine_.usage().history_start());
  if (from > Instant()) prometheus_->connection.reader.resume_at(from);
  prometheus_->has_history = known_until.has_value();
}

bool Collector::wants_metrics() {
  const std::scoped_lock lock(mutex_);
  return !prometheus_ || prometheus_->failing;
}

void Collector::skip_read() {
  const std::scoped_lock lock(mutex_);
  if (prometheus_) prometheus_->waiting_since.reset();
}

bool Collector::is_behind() {
  const std::scoped_lock lock(mutex_);
  return behind_since_.has_value();
}

bool Collector::has_history_to_save() const {
  return engine_.usage().latest_at() &&
         (!prometheus_ || (prometheus_->has_history && !prometheus_->provisional));
}

void Collector::take(const Result<sources::PodMetrics>& metrics, const model::Target& target,
                     Instant now) {
  const std::scoped_lock lock(mutex_);
  if (prometheus_) {
    prometheus_->fell_back = prometheus_->failing && metrics && fall_back(target, *metrics, now);
    return;
  }
  behind_since_.reset();
  failure_ = metrics ? nullptr : std::make_unique<std::string>(metrics.error().message);
  if (!metrics) return;
  observe(metrics->frame_for(target, now), &target);
  fetched_at_ = now;
}

bool Collector::fall_back(const model::Target& target, const sources::PodMetrics& metrics,
                          Instant now) {
  Prometheus& source = *prometheus_;
  const history::Frame frame = metrics.frame_for(target, now);
  if (frame.readings.empty()) return false;
  // A sample of the present would shut out the history that is still to be read.
  const bool has_samples = engine_.usage().latest_at().has_value();
  if (!has_samples || (!source.has_history && !source.provisional)) {
    if (has_samples && uptime() - source.progressed_at < context_.options.slow_interval())
      return false;
    source.starts_over = has_samples;
    source.provisional = true;
    engine_.forget_usage();
  }
  engine_.observe(frame, &target);
  source.replaced_until = frame.at;
  return true;
}

void Collector::observe(const history::Frame& frame, const model::Target* present) {
  total_usage_ = {history::kGap, history::kGap};
  sampled_at_ = {};
  for (const history::Reading& reading : frame.readings) {
    for (const model::Resource resource : model::kResources) {
      const double usage = reading.usage[resource];
      if (history::is_gap(usage) || !engine_.settings().collected[resource]) continue;
      total_usage_[resource] = usage + std::fmax(total_usage_[resource], 0);
      sampled_at_ = frame.at;
    }
  }
  if (!prometheus_ || frame.at > prometheus_->replaced_until) engine_.observe(frame, present);
}

bool Collector::wants_read(Instant now) {
  const std::scoped_lock lock(mutex_);
  if (!prometheus_) return false;
  Prometheus& source = *prometheus_;
  if (source.reading || uptime() < source.retry_at || !source.connection.reader.due(now))
    return false;
  if (!source.waiting_since) source.waiting_since = uptime();
  return true;
}

void Collector::read_prometheus(const model::Target& target, const api::HealthCheckSpec* check,
                                const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  if (!prometheus_ || !prometheus_->waiting_since) return;
  Prometheus& source = *prometheus_;
  if (std::exchange(source.starts_over, false))
    source.connection.reader = sources::PrometheusReader(source.options);
  // The wait for its turn is not the server's doing, but one that was reported stays so.
  if (!prometheus_is_slow()) source.waiting_since = uptime();
  source.reading = true;

  lock.unlock();
  const Instant now = context_.clock();
  const Result<bool> any_new = read_frames(target, check, now, stop);
  lock.lock();

  const sources::PrometheusReader& reader = source.connection.reader;
  source.reading = false;
  source.waiting_since.reset();
  source.max_age = reader.max_age();
  source.guessed_owners = reader.guessed_owners();
  failure_ = any_new ? nullptr : std::make_unique<std::string>(any_new.error().message);
  if (any_new && (reader.behind() || source.starts_over)) {
    if (source.starts_over) source.connection.reader = sources::PrometheusReader(source.options);
    if (!behind_since_) behind_since_ = uptime();
    return;
  }
  behind_since_.reset();
  if (any_new) {
    fetched_at_ = now;
    source.lagging = !*any_new;
    source.backoff.reset();
    source.has_history = true;
  } else {
    context_.telemetry.count_source_failure("prometheus");
    source.connection.endpoint.reset();  // Its Secret may have been rotated.
    source.retry_at = uptime() + source.backoff.next();
  }
}

/// Without the lock. Returns whether there was any frame.
Result<bool> Collector::read_frames(const model::Target& target, const api::HealthCheckSpec* check,
                                    Instant now, const std::stop_token& stop) {
  Prometheus& source = *prometheus_;
  auto& [reader, endpoint, resolved_at, jvms_due_at] = source.connection;
  if (!endpoint || uptime() - resolved_at >= context_.options.slow_interval()) {
    endpoint = NA_TRY(resolve_endpoint(*source.spec, source.tenant, context_.kube, stop));
    resolved_at = uptime();
  }
  sources::ReplyBudget::Share share(context_.replies, source.tenant);
  const sources::PrometheusApi api(
      sources::direct_transport(context_.http, *endpoint, stop, &share), endpoint->secrets);
  bool any_new = false;
  const auto sink = [&](const history::Frame& frame) {
    const std::scoped_lock lock(mutex_);
    if (source.starts_over) return;
    if (std::exchange(source.provisional, false)) {
      engine_.forget_usage();
      source.replaced_until = {};
    }
    source.waiting_since = source.progressed_at = uptime();
    const bool is_present = now - frame.at <= reader.max_age();
    if (!is_present && !behind_since_) behind_since_ = uptime();
    observe(frame, is_present ? &target : nullptr);
    any_new = true;
  };
  NA_TRY(within("Prometheus", reader.read(api, target, now, sink, kReadingTurn)));
  if (!reader.behind() && uptime() >= jvms_due_at) read_jvms(api, target, now);
  if (check != nullptr && !reader.behind()) {
    Checked checked{
        *check,
        run_health_check(api, source.options.dialect, check->query, *check->max, target, now), now};
    const std::scoped_lock lock(mutex_);
    source.checked = std::move(checked);
  }
  return any_new;
}

model::HealthCheck Collector::health_check(const api::HealthCheckSpec& check, Instant now) {
  const std::scoped_lock lock(mutex_);
  const std::optional<Checked>& last = prometheus_->checked;
  if (last && last->spec == check && now - last->at <= prometheus_->max_age) return last->result;
  return {model::HealthCheck::State::kMissing, "Prometheus has not answered it lately"};
}

/// Without the lock. Usage can be acted on without these, so a failure is not the source's.
void Collector::read_jvms(const sources::PrometheusApi& api, const model::Target& target,
                          Instant now) {
  constexpr int kSlowIntervalsBetweenReads = 12;
  Prometheus& source = *prometheus_;
  if (!source.spec->query.empty() || !source.options.resources.memory) return;
  auto jvms = sources::read_jvms(api, source.options.dialect, target, now);
  source.connection.jvms_due_at =
      uptime() + context_.options.slow_interval() * (jvms ? kSlowIntervalsBetweenReads : 1);
  if (!jvms) {
    log::warn("cannot read JVM metrics",
              {{"workload", target.key()}, {"error", jvms.error().message}});
    return;
  }
  // Pods that have only just started have no series yet.
  const std::scoped_lock lock(mutex_);
  const auto is_young = [&](const auto& pod) { return now - pod->created_at < 1h; };
  if (!jvms->empty() || !std::ranges::all_of(target.pods, is_young)) source.jvms = std::move(*jvms);
}

bool Collector::prometheus_is_slow() const {
  if (!prometheus_ || !prometheus_->waiting_since) return false;
  // When a fleet starts, a history may well wait minutes for its turn.
  const bool in_line = behind_since_ && !prometheus_->reading;
  return uptime() - *prometheus_->waiting_since >
         std::max(context_.options.source_is_slow_after(),
                  in_line ? context_.options.slow_interval() : 0s);
}

Collector::Outcome Collector::outcome(const model::Target& target, Instant now) {
  const std::scoped_lock lock(mutex_);
  const Instant fresh_since =
      now - (prometheus_ ? prometheus_->max_age : sources::kMetricsServerMaxAge);
  Outcome result{.fetched_at = fetched_at_, .total_usage = total_usage_};
  if (failure_) {
    result.condition = ConditionState::problem("FetchFailed", *failure_);
  } else if (prometheus_is_slow()) {
    result.condition = ConditionState::problem(
        "FetchSlow", fmt::format("Prometheus has not answered for over {}",
                                 format_duration(context_.options.source_is_slow_after())));
  } else if (behind_since_) {
    result.condition =
        ConditionState::waiting("ReadingHistory", "usage has not been read up to the present yet");
    result.too_early = uptime() - *behind_since_ <= context_.options.source_is_slow_after();
  } else {
    result.condition = source_condition(target, fresh_since);
  }
  result.health = {.fresh_since = fresh_since,
                   .healthy = result.condition.holds() && !(prometheus_ && prometheus_->lagging),
                   .reading_history = behind_since_ && prometheus_ && !prometheus_->provisional};
  if (!prometheus_) return result;
  result.jvms = prometheus_->jvms;
  prometheus_->failing =
      result.condition.kind == ConditionState::Kind::kProblem && prometheus_->spec->query.empty();
  prometheus_->fell_back = prometheus_->fell_back && prometheus_->failing;
  if (prometheus_->fell_back)
    result.condition.message += "; meanwhile pods grow from metrics-server's samples";
  return result;
}

ConditionState Collector::source_condition(const model::Target& target, Instant fresh_since) const {
  const bool own_query = prometheus_ && !prometheus_->spec->query.empty();
  if (!own_query &&
      std::ranges::none_of(target.pods, [](const auto& pod) { return pod->running; })) {
    const std::string& failure = target.update.failure;
    return ConditionState::waiting("NoRunningPods", "the target has no running pods" +
                                                        (failure.empty() ? "" : ": " + failure));
  }
  if (sampled_at_ < fresh_since) {
    // A source takes a minute or two to notice a new pod.
    const auto is_new = [&](const auto& pod) {
      return !pod->running || pod->created_at > fresh_since;
    };
    const bool expected = !own_query && std::ranges::all_of(target.pods, is_new);
    return {expected ? ConditionState::Kind::kWaiting : ConditionState::Kind::kProblem, "NoSamples",
            "the source has no fresh, valid sample for the target"};
  }
  if (prometheus_ && prometheus_->guessed_owners && target.kind == model::kSelector) {
    return {
        ConditionState::Kind::kCaveat, "OwnerMetricsMissing",
        "Prometheus has no kube_pod_labels series with the selector's labels, so pods that have "
        "gone are unknown; add them to kube-state-metrics' --metric-labels-allowlist"};
  }
  if (prometheus_ && prometheus_->guessed_owners) {
    return {ConditionState::Kind::kCaveat, "OwnerMetricsMissing",
            "Prometheus has no kube_pod_owner series for the target, so its past pods were "
            "recognised by name; kube-state-metrics provides them"};
  }
  return ConditionState::good("MetricsFetched", "usage is being read");
}

}  // namespace na::controllers
