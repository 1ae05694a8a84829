#include "controllers/autoscaler/collector.h"

#include <algorithm>

#include "controllers/autoscaler/prometheus_access.h"

namespace na::controllers {

Collector::Collector(Context& context, const api::Autoscaler& autoscaler,
                     std::optional<Instant> known_until)
    : context_(context) {
  const api::ValidSpec& spec = *autoscaler.spec;
  if (!spec.prometheus) return;
  const Duration interval = context.options.sample_interval;
  prometheus_ = std::make_unique<Prometheus>(spec.prometheus, autoscaler.ns,
                                             sources::PrometheusReader(reader_options(spec)),
                                             Backoff(interval / 2, 6 * interval));
  if (known_until) prometheus_->reader.resume_at(*known_until);
  prometheus_->has_history = known_until.has_value();
  prometheus_->options = reader_options(spec);
}

Collector::Outcome Collector::collect(const model::Target& target, const SharedMetrics& metrics,
                                      engine::Sizer& sizer, Instant now,
                                      const std::stop_token& stop) {
  Result<> read;
  if (prometheus_) {
    read = poll_prometheus(target, sizer, now, stop);
  } else if (*metrics) {
    take((*metrics)->frame_for(target, now), &target, sizer);
    fetched_at_ = now;
  } else {
    read = std::unexpected(metrics->error());
  }
  const Instant fresh_since =
      now - (prometheus_ ? prometheus_->reader.max_age() : sources::kMetricsServerMaxAge);
  ConditionState condition = read ? judge(target, fresh_since)
                                  : ConditionState::problem("FetchFailed", read.error().message);
  if (prometheus_) {
    prometheus_->failing =
        condition.kind == ConditionState::Kind::kProblem && prometheus_->spec->query.empty();
    if (prometheus_->failing && metrics && *metrics && fall_back(target, **metrics, sizer, now))
      condition.message += "; meanwhile pods grow from metrics-server's samples";
  }
  return {condition, {fresh_since, condition.holds() && !lagging_}};
}

bool Collector::fall_back(const model::Target& target, const sources::PodMetrics& metrics,
                          engine::Sizer& sizer, Instant now) {
  Prometheus& source = *prometheus_;
  const history::Frame frame = metrics.frame_for(target, now);
  if (frame.readings.empty()) return false;
  // A sample of the present would shut out the history that is still to be read.
  if (!sizer.latest_at() || (!source.has_history && !source.provisional)) {
    if (sizer.latest_at() && uptime() - source.progressed_at < context_.options.slow_interval())
      return false;
    if (!source.has_history) source.reader = sources::PrometheusReader(source.options);
    source.provisional = true;
    sizer.forget_usage();
  }
  sizer.observe(frame, &target);
  source.replaced_until = frame.at;
  return true;
}

void Collector::take(const history::Frame& frame, const model::Target* present,
                     engine::Sizer& sizer) {
  total_usage_ = {history::kGap, history::kGap};
  sampled_at_.reset();
  for (const history::Reading& reading : frame.readings) {
    for (const model::Resource resource : model::kResources) {
      const double usage = reading.usage[resource];
      if (history::is_gap(usage) || !sizer.settings().collected[resource]) continue;
      total_usage_[resource] = usage + std::fmax(total_usage_[resource], 0);
      sampled_at_ = frame.at;
    }
  }
  if (!prometheus_ || frame.at > prometheus_->replaced_until) sizer.observe(frame, present);
}

Result<> Collector::poll_prometheus(const model::Target& target, engine::Sizer& sizer, Instant now,
                                    const std::stop_token& stop) {
  Prometheus& source = *prometheus_;
  if (!source.reader.due(now) || uptime() < source.retry_at) return source.last_read;
  source.last_read = read_prometheus(target, sizer, now, stop);
  if (source.last_read) {
    fetched_at_ = now;
    source.backoff.reset();
    source.has_history = true;
  } else {
    context_.telemetry.count_source_failure("prometheus");
    source.endpoint.reset();  // Its Secret may have been rotated.
    source.retry_at = uptime() + source.backoff.next();
  }
  return source.last_read;
}

Result<> Collector::read_prometheus(const model::Target& target, engine::Sizer& sizer, Instant now,
                                    const std::stop_token& stop) {
  Prometheus& source = *prometheus_;
  if (!source.endpoint || uptime() - source.resolved_at >= context_.options.slow_interval()) {
    source.endpoint =
        NA_TRY(resolve_endpoint(*source.spec, source.secret_namespace, context_.kube, stop));
    source.resolved_at = uptime();
  }
  const sources::PrometheusApi api(sources::direct_transport(context_.http, *source.endpoint, stop),
                                   source.endpoint->secrets);
  bool any_new = false;
  NA_TRY(
      within("Prometheus", source.reader.read(api, target, now, [&](const history::Frame& frame) {
        if (std::exchange(source.provisional, false)) {
          sizer.forget_usage();
          source.replaced_until = {};
        }
        source.progressed_at = uptime();
        take(frame, now - frame.at <= source.reader.max_age() ? &target : nullptr, sizer);
        any_new = true;
      })));
  lagging_ = !any_new;
  return {};
}

ConditionState Collector::judge(const model::Target& target, Instant fresh_since) const {
  const bool own_query = prometheus_ && !prometheus_->spec->query.empty();
  if (!own_query &&
      std::ranges::none_of(target.pods, [](const auto& pod) { return pod->running; })) {
    const std::string& failure = target.update.failure;
    return ConditionState::waiting("NoRunningPods", "the target has no running pods" +
                                                        (failure.empty() ? "" : ": " + failure));
  }
  if (!sampled_at_ || *sampled_at_ < fresh_since) {
    // A source takes a minute or two to notice a new pod.
    const auto is_new = [&](const auto& pod) {
      return !pod->running || pod->created_at > fresh_since;
    };
    const bool expected = !own_query && std::ranges::all_of(target.pods, is_new);
    return {expected ? ConditionState::Kind::kWaiting : ConditionState::Kind::kProblem, "NoSamples",
            "the source has no fresh, valid sample for the target"};
  }
  if (prometheus_ && prometheus_->reader.guessed_owners()) {
    return {ConditionState::Kind::kCaveat, "OwnerMetricsMissing",
            "Prometheus has no kube_pod_owner series for the target, so its past pods were "
            "recognised by name; kube-state-metrics provides them"};
  }
  return ConditionState::good("MetricsFetched", "usage is being read");
}

}  // namespace na::controllers
