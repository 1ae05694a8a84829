#include "controllers/autoscaler/status_publisher.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "api/codec/codec.h"
#include "base/log.h"
#include "base/text.h"
#include "cluster/cluster.h"
#include "controllers/status_writer.h"
#include "forecast/forecaster.h"

namespace na::controllers {
namespace {

constexpr Duration kHeartbeat = 5min;
/// Versions go back when etcd is restored, so the cache is not waited for longer than this.
constexpr Duration kLongestCacheLag = 5min;
/// Of all autoscalers together.
constexpr Duration kBetweenRoutineWrites = 200ms;
constexpr double kNotableChange = 0.05;

bool differs_notably(const std::string& before, const std::string& after) {
  const auto value = [](const std::string& text) {
    return Quantity::parse(text).transform(&Quantity::real).value_or(0);
  };
  return before != after && std::abs(value(after) - value(before)) > kNotableChange * value(before);
}

bool is_news(const std::optional<api::Recommendation>& before,
             const std::optional<api::Recommendation>& after) {
  if (!before || !after) return before.has_value() != after.has_value();
  return before->model != after->model || before->shortfall.empty() != after->shortfall.empty() ||
         before->own_margin != after->own_margin ||
         differs_notably(before->current, after->current) ||
         differs_notably(before->request, after->request) ||
         differs_notably(before->highest, after->highest);
}

bool is_news(const api::Status& before, const api::Status& after) {
  const auto gist = [](const api::Condition& c) { return std::tie(c.type, c.status, c.reason); };
  return before.stored != after.stored || before.observed_generation != after.observed_generation ||
         before.containers.size() != after.containers.size() ||
         before.history_start != after.history_start || before.mode != after.mode ||
         before.window != after.window ||
         !std::ranges::equal(before.conditions, after.conditions, {}, gist, gist);
}

bool figures_moved(const api::Status& before, const api::Status& after) {
  const auto same = [](const api::ContainerStatus& a, const api::ContainerStatus& b) {
    return a.name == b.name && !is_news(a.cpu, b.cpu) && !is_news(a.memory, b.memory);
  };
  const auto model_of = [](const api::Status& status) {
    return status.last_forecast.value_or(api::ForecastStatus{}).model_version;
  };
  const auto floor_of = [](const api::Status& status) {
    return status.replicas_ahead.value_or(api::ReplicasStatus{}).forecast_floor;
  };
  return model_of(before) != model_of(after) || floor_of(before) != floor_of(after) ||
         before.last_resize_time != after.last_resize_time || before.runs != after.runs ||
         !std::ranges::equal(before.containers, after.containers, same);
}

/// What a rollout waits for, or a crash must not lose.
bool is_urgent(const model::StoredState& before, const model::StoredState& after) {
  const auto gist = [](const model::StoredState& one) {
    return std::tie(one.next_stamp, one.rollout, one.oom_floors, one.withdrawal, one.moves,
                    one.raised_floor, one.owner_revert, one.cut_floors);
  };
  return gist(before) != gist(after) || (after.moving() && before.new_pods != after.new_pods);
}

ConditionState readiness(const Report& report) {
  if (report.fault) return *report.fault;
  if (!report.metrics.holds()) return report.metrics;
  if (!report.forecast.holds()) return report.forecast;
  return ConditionState::good("Ready", "usage is being read and forecast");
}

std::set<std::string> problems_of(const Report& report) {
  std::set<std::string> problems;
  for (const ConditionState& condition : {readiness(report), report.metrics, report.resized}) {
    if (condition.kind == ConditionState::Kind::kProblem) problems.insert(condition.reason);
  }
  if (report.movable && report.movable->warns()) problems.insert(report.movable->reason);
  if (report.replicas_ahead && report.replicas_ahead->warns())
    problems.insert(report.replicas_ahead->reason);
  if (report.cuts) problems.insert(report.cuts->reason);
  if (report.leak) problems.insert(report.leak->reason);
  if (report.checkpoint) problems.insert(report.checkpoint->reason);
  return problems;
}

}  // namespace

Duration write_delay(const api::Status& previous, const api::Status& next, Duration slow_interval,
                     Duration routine) {
  if (is_news(previous, next)) return 0s;
  if (figures_moved(previous, next)) return routine;
  // A count of samples is worth a small part of the budget, and only to someone who is waiting.
  if (previous.last_metrics_count < forecast::kFewestSamples &&
      previous.last_metrics_count != next.last_metrics_count)
    return 5 * routine;
  if (previous == next) return Duration::max();
  if (routine >= std::max(slow_interval, kHeartbeat))
    return routine;  // Spares a large fleet the copy.
  api::Status aged = previous;
  aged.last_fetch_time = next.last_fetch_time;
  aged.last_metrics_count = next.last_metrics_count;
  return std::max(aged != next ? slow_interval : kHeartbeat, routine);
}

Result<StatusPublisher::Known> StatusPublisher::status_of(const api::Autoscaler& autoscaler,
                                                          const std::stop_token& stop) {
  const auto latest = context_.cluster.autoscalers->find(autoscaler.ns, autoscaler.name);
  if (!latest || latest->uid != autoscaler.uid) return fail("it has been deleted");
  if (parse_integer(latest->version).value_or(0) >= written_version_ ||
      (!context_.cluster.autoscalers->stale() &&
       std::chrono::abs(context_.clock() - written_at_) > kLongestCacheLag)) {
    written_.reset();
    return Known{latest->status.unpack()};
  }
  if (!written_) {
    const json::Document object = NA_TRY(context_.kube.get(
        cluster::kAutoscalers.named(autoscaler.ns, autoscaler.name) + "/status", stop));
    written_ = api::decode_autoscaler(object.root()).status;
  }
  return Known{written_->unpack(), false};
}

std::optional<nodes::Priority> StatusPublisher::publish(const api::Autoscaler& autoscaler,
                                                        const api::Status& previous, Report report,
                                                        size_t fleet, const WriteBudget* budget,
                                                        const std::stop_token& stop) {
  const Instant now = context_.clock();
  // Or each new leader would begin by writing every status.
  if (written_at_ == Instant()) written_at_ = previous.last_fetch_time.value_or(Instant());
  api::Status next = std::move(report.figures);
  next.observed_generation = autoscaler.generation;
  if (!next.last_resize_time) next.last_resize_time = previous.last_resize_time;

  std::map<std::string, std::string> warnings;  // Several conditions may share one cause.
  const auto add = [&](std::string_view type, const ConditionState& condition) {
    const api::Condition* before = find_condition(previous.conditions, type);
    const bool flipped = set_transition_time(
        next.conditions.emplace_back(std::string(type), condition.holds() ? "True" : "False",
                                     condition.reason, condition.message, autoscaler.generation),
        previous.conditions, now);
    if (condition.warns() && (flipped || before->reason != condition.reason)) {
      warnings.emplace(condition.reason, condition.message);
    }
  };
  add("Ready", readiness(report));
  add("MetricsReady", report.metrics);
  add("ForecastReady", report.forecast);
  add("Resized", report.resized);
  if (report.movable) add("Movable", *report.movable);
  if (report.replicas_ahead) add("ReplicasAhead", *report.replicas_ahead);
  if (report.cuts) add("CutsHealthy", *report.cuts);
  if (report.leak) add("MemorySteady", *report.leak);
  if (report.checkpoint) add("Checkpointed", *report.checkpoint);

  context_.telemetry.report(autoscaler, next, problems_of(report));
  const auto has_spare = [&] {
    return budget != nullptr && budget->allows(nodes::Priority::kRoutine);
  };
  const Duration routine = static_cast<std::int64_t>(fleet) * kBetweenRoutineWrites;
  if (std::chrono::abs(now - written_at_) >=
      write_delay(previous, next, context_.options.slow_interval(), routine)) {
    const bool urgent = is_urgent(previous.stored, next.stored);
    if (urgent ? budget == nullptr : !has_spare())
      return urgent ? nodes::Priority::kGrowth : nodes::Priority::kRoutine;
    write(autoscaler, next, warnings, stop);
  }
  if (waiting_ && has_spare()) announce(autoscaler, *std::exchange(waiting_, nullptr), now, stop);
  return waiting_ ? std::optional(nodes::Priority::kRoutine) : std::nullopt;
}

void StatusPublisher::write(const api::Autoscaler& autoscaler, const api::Status& next,
                            const std::map<std::string, std::string>& warnings,
                            const std::stop_token& stop) {
  const Instant now = context_.clock();
  const auto version = write_status(
      context_.kube, {cluster::kAutoscalers, autoscaler.ns, autoscaler.name, autoscaler.uid},
      api::encode(next), stop);
  if (!version) return;
  if (written_) *written_ = Packed(next);
  written_at_ = now;
  written_version_ = parse_integer(*version).value_or(0);
  for (const auto& [reason, message] : warnings) {
    log::warn("an autoscaler needs attention", {{"namespace", autoscaler.ns},
                                                {"autoscaler", autoscaler.name},
                                                {"reason", reason},
                                                {"message", message}});
    announce(autoscaler, {true, reason, message}, now, stop);
  }
}

void StatusPublisher::announce(const api::Autoscaler& autoscaler, const kube::Event& event,
                               Instant now, const std::stop_token& stop) {
  const kube::ObjectReference about{std::string(api::kApiVersion),
                                    std::string(api::kAutoscalerKind), autoscaler.ns,
                                    autoscaler.name, autoscaler.uid};
  kube::record_event(context_.kube, about, event, now, stop);
}

}  // namespace na::controllers
