#include "api/crd/status.h"

#include <array>

namespace na::api {

const Condition* find_condition(const std::vector<Condition>& conditions, std::string_view type) {
  const auto found = std::ranges::find(conditions, type, &Condition::type);
  return found == conditions.end() ? nullptr : &*found;
}

bool set_transition_time(Condition& condition, const std::vector<Condition>& before, Instant now) {
  const Condition* was = find_condition(before, condition.type);
  const bool changed = was == nullptr || was->status != condition.status;
  condition.last_transition_time = changed ? align_down(now, 1s) : was->last_transition_time;
  return changed;
}

std::string Leak::in_words(Instant now) const {
  using enum model::Resource;
  std::string words =
      fmt::format("memory has climbed by {} a day since its start, which is likely a leak",
                  format(kMemory, growth_per_day));
  if (!ceiling_at) return words;
  if (*ceiling_at <= now) return words + "; it has reached " + format(kMemory, ceiling);
  return fmt::format("{}; it will reach {} in about {}", words, format(kMemory, ceiling),
                     na::in_words(*ceiling_at - now));
}

void describe_amount(Fields& f, const Field& field, model::Resource resource,
                     model::Amount& member) {
  std::string text = member > 0 ? format(resource, member) : "";
  f.value(field, &text);
  const auto quantity = Quantity::parse(text);
  member = quantity ? amount_of(resource, *quantity) : 0;
}

void describe(Fields& f, Totals& totals) {
  using enum model::Resource;
  describe_amount(f, {"cpuRequested", "The CPU that they request."}, kCpu, totals.requested.cpu);
  describe_amount(f, {"cpuRecommended", "The CPU recommended for them."}, kCpu,
                  totals.recommended.cpu);
  describe_amount(f, {"memoryRequested", "The memory that they request."}, kMemory,
                  totals.requested.memory);
  describe_amount(f, {"memoryRecommended", "The memory recommended for them."}, kMemory,
                  totals.recommended.memory);
  describe_amount(f,
                  {"cpuKept", "The CPU that they hold above that, as room for their nodes' peaks."},
                  kCpu, totals.cpu_kept);
  describe_amount(f, {"memoryKept", "The same for memory, with `headroom: Node`."}, kMemory,
                  totals.memory_kept);
  describe_amount(f, {"cpuBlocked", "The CPU that they lack because their nodes are full."}, kCpu,
                  totals.blocked.cpu);
  describe_amount(f, {"memoryBlocked", "The same for memory."}, kMemory, totals.blocked.memory);
  describe_amount(f,
                  {"cpuBaseline", "The CPU that they would request with their templates' sizes."},
                  kCpu, totals.baseline.cpu);
  describe_amount(f, {"memoryBaseline", "The same for memory."}, kMemory, totals.baseline.memory);
  describe_amount(f,
                  {"cpuApplicable",
                   "The CPU that they would request once resized: the recommendation, as far as "
                   "QoS, HPAs and the other rules allow it."},
                  kCpu, totals.applicable.cpu);
  describe_amount(f, {"memoryApplicable", "The same for memory."}, kMemory,
                  totals.applicable.memory);
}

void describe(Fields& f, Condition& condition) {
  static constexpr std::array<std::string_view, 3> kStatuses{"True", "False", "Unknown"};
  f.value({.name = "type", .doc = "What it is about.", .required = true}, &condition.type);
  f.value({.name = "status", .doc = "Whether it holds.", .required = true, .choices = kStatuses},
          &condition.status);
  f.value({"reason", "Why, in one word."}, &condition.reason);
  f.value({"message", "Why, in a sentence."}, &condition.message);
  f.value({"observedGeneration", "The generation of the spec that it is about."},
          &condition.observed_generation);
  f.value({"lastTransitionTime", "When its status last changed."}, &condition.last_transition_time);
}

// Fields::object finds these by argument-dependent lookup, which does not see into an unnamed
// namespace. NOLINTBEGIN(misc-use-anonymous-namespace)

static void describe(Fields& f, ForecastStatus& forecast) {
  f.value({"horizon", "The number of steps forecast."}, &forecast.horizon);
  f.value({"modelVersion", "The forecaster in use."}, &forecast.model_version);
  f.value({"peak", "For a query of your own, its forecast peak."}, &forecast.peak);
}

static void describe(Fields& f, RuleStep& step) {
  f.value({"rule", "The rule's name."}, &step.rule);
  f.value({"request", "The request that it left."}, &step.request);
  f.value({"limit", "The limit that it left, if that is not the pod's present one."}, &step.limit);
  f.value({"reason", "Why."}, &step.reason);
}

static void describe(Fields& f, Leak& leak) {
  using enum model::Resource;
  describe_amount(f, {"growthPerDay", "How much it grows in a day."}, kMemory, leak.growth_per_day);
  describe_amount(f, {"max", "Its max, or the largest node if that is less."}, kMemory,
                  leak.ceiling);
  f.value({"maxTime", "When usage will reach that."}, &leak.ceiling_at);
}

static void describe(Fields& f, CacheStatus& usage) {
  using enum model::Resource;
  describe_amount(f, {"unreclaimable", "What the kernel cannot take back."}, kMemory,
                  usage.unreclaimable);
  describe_amount(f, {"fileCache", "The rest of the working set."}, kMemory, usage.file_cache);
}

static void describe(Fields& f, JvmStatus& jvm) {
  using enum model::Resource;
  describe_amount(f, {"heap", "The most that its heap may grow to."}, kMemory, jvm.heap);
  describe_amount(f, {"liveHeap", "The week's peak of what is left after collection."}, kMemory,
                  jvm.live_heap);
  describe_amount(f, {"advisedHeap", "A heap that would suit that. Nothing applies it."}, kMemory,
                  jvm.advised_heap);
  describe_amount(f, {"excess", "What all pods together request for heap above the advice."},
                  kMemory, jvm.excess);
}

static void describe(Fields& f, FixedStatus& fixed) {
  f.value({"request", "The request."}, &fixed.request);
  f.value({"limit", "The limit that goes with it, if that is not the template's."}, &fixed.limit);
  f.value({"heldBy", "The rule that decided it, if usage did not."}, &fixed.held_by);
  f.value({"riskPercent",
           "How often a size from the earlier half of the days was exceeded in the later half: in "
           "half hours for CPU, and in days for memory."},
          &fixed.risk_percent);
  f.value({"days", "The days of history that it comes from."}, &fixed.days);
}

static void describe(Fields& f, Recommendation& recommendation) {
  f.value({"recommendation",
           "The request recommended for the median pod now. It moves with the forecast, so do not "
           "copy it to a manifest: use `fixed`."},
          &recommendation.request);
  f.value({"lowest", "The lowest recommendation across pods."}, &recommendation.lowest);
  f.value({"highest", "The highest recommendation across pods."}, &recommendation.highest);
  f.value({"forecast", "The median pod's forecast peak, without a margin."},
          &recommendation.forecast);
  f.value({"rule", "The rule that decided the recommendation."}, &recommendation.rule);
  f.value({"heldBy", "The rule that keeps the median pod's request from it, if any."},
          &recommendation.held_by);
  f.value({"shortfall",
           "The most by which any pod is kept below its recommendation by its node or namespace."},
          &recommendation.shortfall);
  f.value({"model", "The forecaster in use for this series."}, &recommendation.model);
  f.value(
      {"calibrated", "Whether the margin is learned from the series, and not a fixed headroom."},
      &recommendation.calibrated);
  f.value({"promisedRiskPercent", "For CPU without a fixed headroom, riskPercent."},
          &recommendation.promised_risk_percent);
  f.value({"observedRiskPercent",
           "For CPU, the share of steps over about a week in which usage exceeded the request, or "
           "in a dry run the recommendation."},
          &recommendation.observed_risk_percent);
  f.value({"peak", "The observed peak: of three minutes for CPU, and of eight days for memory."},
          &recommendation.peak);
  f.value({"need", "What the median pod needs, with the margin and before any bound."},
          &recommendation.need);
  f.value({"needRule", "The rule that decided that."}, &recommendation.need_rule);
  f.value({"current", "The median pod's request."}, &recommendation.current);
  f.value({"next", "The request that the rules allow it now."}, &recommendation.next);
  f.value({"boundBy", "The object behind heldBy, such as a LimitRange."}, &recommendation.bound_by);
  f.value({"heldUntil", "When heldBy will let a cut through, where that is known."},
          &recommendation.held_until);
  f.list({"trace", "The rules that took the median pod's size from need to next, in order."},
         recommendation.trace);
  f.value({"newPodRequest",
           "The request that a new pod gets, or would get if the autoscaler resized pods."},
          &recommendation.new_pod_request);
  f.value({"rampTo", "The level of a recurring rise in usage that the forecast expects."},
          &recommendation.ramp_to);
  f.value({"rampAt", "When that rise is expected, to half an hour."}, &recommendation.ramp_at);
  f.value({"aimedDaysShortPercent",
           "For memory with a learned margin of its own, what daysShortPercent should stay below."},
          &recommendation.aimed_days_short_percent);
  f.value({"daysShortPercent",
           "For memory, the share of pod-days over about two weeks on which usage passed the "
           "request, or in a dry run the recommendation."},
          &recommendation.days_short_percent);
  f.value({"ownMargin", "With `headroom: Node`, why some pod keeps a margin of its own."},
          &recommendation.own_margin);
  f.object({"usage", "The median pod's memory, where file cache is a notable part of it."},
           recommendation.usage);
  f.object({"leak", "Set while memory has climbed steadily since each start."},
           recommendation.leak);
  f.object({"jvm", "For memory, set if the container runs a JVM."}, recommendation.jvm);
  f.object(
      {"fixed", "A size for the manifest that is safe without the operator. It needs two days."},
      recommendation.fixed);
}

static void describe(Fields& f, ContainerStatus& container) {
  f.value({.name = "name", .doc = "The container's name.", .required = true}, &container.name);
  f.object({"cpu", "The recommendation for CPU."}, container.cpu);
  f.object({"memory", "The recommendation for memory."}, container.memory);
}

static void describe(Fields& f, ReplicasStatus& replicas) {
  f.value({"floor", "The floor in force; 0 for none above the HPA's own minimum."},
          &replicas.floor);
  f.value({"forecastFloor", "The floor that the forecast calls for, in force or not."},
          &replicas.forecast_floor);
  f.value({"lead", "How long its pods have been taking to become Ready."}, &replicas.lead);
  f.value({"plainOverloadedPercent",
           "The share of about the last week in which a model of the plain HPA left pods above "
           "1.25 times its target."},
          &replicas.plain_overloaded_percent);
  f.value({"overloadedPercent", "The same with our floor."}, &replicas.overloaded_percent);
  f.value({"extraReplicasPercent", "The replica-hours that our floor added in that model."},
          &replicas.extra_replicas_percent);
}

static void describe(Fields& f, RunsStatus& runs) {
  f.value({"ended", "The runs on record, which are the last twenty at most."}, &runs.ended);
  f.value({"sampled",
           "Those that succeeded and were long enough to sample, since the template's last edit."},
          &runs.sampled);
  f.value({"lastTime", "When the last one ended."}, &runs.last_at);
}

// NOLINTEND(misc-use-anonymous-namespace)

void describe(Fields& fields, Status& status) {
  fields.value({"observedGeneration", "The generation of the spec that this is about."},
               &status.observed_generation);
  fields.value({"lastFetchTime", "When usage was last read."}, &status.last_fetch_time);
  fields.value(
      {"lastResourceValues", "The latest usage of all pods together, in millicores and bytes."},
      &status.last_resource_values);
  fields.value({"lastMetricsCount", "The number of samples taken of the longest series."},
               &status.last_metrics_count);
  fields.object({"lastForecast", "The latest forecast."}, status.last_forecast);
  fields.value({"lastResizeTime", "When a pod was last resized."}, &status.last_resize_time);
  fields.value({"recommendation", "The first container's recommendation, in one line."},
               &status.recommendation);
  fields.list({"containers", "Recommendations, by container."}, status.containers);
  fields.object({"totals",
                 "Requests over all pods as the scheduler counts them, less the containers that "
                 "have no recommendation."},
                status.totals);
  fields.list({"conditions",
               "Ready, MetricsReady, ForecastReady and Resized; Movable with InPlaceOrMove; "
               "ReplicasAhead with replicasAhead; and "
               "Checkpointed, MemorySteady and CutsHealthy while they are false."},
              status.conditions);
  fields.value({"historyStartTime", "After a reset of history, the time from which usage counts."},
               &status.history_start);
  fields.object({"replicasAhead", "With replicasAhead, the floor of replicas."},
                status.replicas_ahead);
  fields.object({"runs", "For pods that run to completion, the runs that sizes come from."},
                status.runs);
  fields.value({"mode", "Recommend, DryRun, Resize, CutsPaused or Paused."}, &status.mode);
  fields.value({"request", "The first container's request now, in one line."}, &status.request);
  fields.value({"shortfall", "The largest shortfall of any container, for each resource."},
               &status.shortfall);
  fields.value({"window", "The window that is in effect, and when it closes."}, &status.window);
  fields.value({"team", "The workload's team label, if it has one of its own."}, &status.team);
  describe(fields, status.stored);
}

}  // namespace na::api
