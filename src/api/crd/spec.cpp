#include "api/crd/spec.h"

#include <array>

#include "base/text.h"

namespace na::api {
namespace {

constexpr auto kSourceTypes = std::to_array<EnumName<SourceType>>({
    {SourceType::kMetricsServer, "MetricsServer"},
    {SourceType::kPrometheus, "Prometheus"},
});
constexpr auto kQueryTypes = std::to_array<EnumName<QueryType>>({
    {QueryType::kInstant, "query"},
    {QueryType::kRange, "query_range"},
});
constexpr auto kOnDelete = std::to_array<EnumName<OnDelete>>({
    {OnDelete::kKeep, "Keep"},
    {OnDelete::kRestore, "Restore"},
});

void describe_resources(Fields& f, std::vector<std::string>& resources) {
  static constexpr auto kNames = names_in(model::kResourceNames);
  f.value({.name = "resources", .doc = "What to collect. Default: both.", .choices = kNames},
          &resources);
}

void describe_selection(Fields& f, Selection& selection) {
  f.object({"targetRef", "Any owner of pods, at any depth. Its pods are found by ownership."},
           selection.target_ref);
  f.object({"selector", "In place of targetRef, for pods that share no owner."},
           selection.selector);
  describe_resources(f, selection.resources);
  f.value({"namespace",
           "The workload's namespace. Default: the autoscaler's own; any other needs the operator "
           "flag --allow-cross-namespace."},
          &selection.ns);
}

}  // namespace

// Fields::object finds these by argument-dependent lookup, which does not see into an unnamed
// namespace. NOLINTBEGIN(misc-use-anonymous-namespace)

static void describe(Fields& f, TargetRef& ref) {
  f.value({"apiGroup", "Needed for a custom kind, such as argoproj.io for a Rollout."},
          &ref.api_group);
  f.value({.name = "kind", .doc = "Such as Deployment, CronJob, Pod or Rollout.", .required = true},
          &ref.kind);
  f.value({.name = "name", .doc = "The workload's name.", .required = true}, &ref.name);
}

static void describe(Fields& f, PodSelector& selector) {
  f.value({.name = "matchLabels", .doc = "Labels that the pods have.", .required = true},
          &selector.labels);
}

static void describe(Fields& f, SecretKey& secret) {
  f.value({.name = "name",
           .doc = "A Secret in the autoscaler's namespace, labelled "
                  "autoscaling.plural.sh/prometheus-auth=true.",
           .required = true},
          &secret.name);
  f.value({.name = "key", .doc = "The key within the Secret.", .required = true}, &secret.key);
  f.value({"optional", "Go on without it if the Secret or key does not exist."}, &secret.optional);
}

static void describe(Fields& f, BasicAuthSpec& auth) {
  f.object({.name = "username", .doc = "The user name.", .required = true}, auth.username);
  f.object({.name = "password", .doc = "The password.", .required = true}, auth.password);
}

static void describe(Fields& f, TlsSpec& tls) {
  f.object({"ca", "PEM certificates to trust in place of the system's."}, tls.ca);
  f.object({"cert", "A PEM client certificate."}, tls.cert);
  f.object({"key", "The client certificate's PEM key."}, tls.key);
}

static void describe(Fields& f, LabelNamesSpec& names) {
  f.value({"namespace", "Default: namespace."}, &names.ns);
  f.value({"pod", "Default: pod."}, &names.pod);
  f.value({"container", "Default: container."}, &names.container);
  f.value({"cluster", "Default: cluster. Series that differ in it are never blended."},
          &names.cluster);
}

static void describe(Fields& f, MetricsServerSpec& source) {
  describe_selection(f, source.selection);
}

static void describe_server(Fields& f, PrometheusSpec& source) {
  f.value({.name = "url", .doc = "The base URL, with any path prefix.", .required = true},
          &source.url);
  f.value({.name = "lookback",
           .doc = "How much history to read at first. Default, and the most that is used: 14d.",
           .min = 1},
          &source.lookback);
  f.value({.name = "step",
           .doc = "The time between samples. Default: 1m.",
           .min = 1,
           .max = seconds(kDay)},
          &source.step);
  f.value({.name = "window",
           .doc = "The range of rate() and max_over_time(); it is widened if it cannot hold two "
                  "scrapes. Default: the longest of two steps, three scrape intervals and 1m.",
           .min = 1,
           .max = seconds(2 * kDay)},
          &source.window);
  f.value({.name = "delay",
           .doc = "How far short of now to stop reading. Default: until every pod's samples have "
                  "arrived, for up to 15m; with `query`, 2m.",
           .max = seconds(kDay)},
          &source.delay);
  f.value({"matchers", "Labels that every series must have, such as `cluster: prod`."},
          &source.matchers);
  f.object({"labelNames", "For servers that name cAdvisor's labels differently."},
           source.label_names);
  f.value({"headers", "Extra HTTP headers, such as X-Scope-OrgID. Not for secrets."},
          &source.headers);
  f.object({"auth", "A token, with or without the Bearer prefix."}, source.auth);
  f.object({"basicAuth", "HTTP basic authentication."}, source.basic_auth);
  f.object({"tls", "Certificates for an https URL."}, source.tls);
}

static void describe(Fields& f, PrometheusSpec& source) {
  describe_server(f, source);
  describe_selection(f, source.selection);
  f.value({"query",
           "PromQL of your own, in place of the generated queries. It is forecast, and nothing is "
           "resized, even beside a targetRef."},
          &source.query);
  f.choice({.name = "queryType", .doc = "How `query` is run. Default: query_range."}, kQueryTypes,
           source.query_type);
}

static void describe(Fields& f, TemplateSource& source) { describe_resources(f, source.resources); }

static void describe(Fields& f, TemplatePrometheus& source) {
  describe_server(f, source.spec);
  describe_resources(f, source.spec.selection.resources);
}

static void describe_sources(Fields& f, auto& metrics) {
  f.choice({.name = "type", .doc = "Which of the two sections below is used.", .required = true},
           kSourceTypes, metrics.type);
  f.object({"metricsServer", "Read the Kubernetes metrics API at each tick."},
           metrics.metrics_server);
  f.object({"prometheus", "Read cAdvisor metrics, history included, from a Prometheus API."},
           metrics.prometheus);
}

static void describe(Fields& f, MetricsSpec& metrics) { describe_sources(f, metrics); }
static void describe(Fields& f, TemplateMetrics& metrics) { describe_sources(f, metrics); }

static void describe(Fields& f, ForecastSpec& forecast) {
  f.value({.name = "horizon",
           .doc = "How many steps to look ahead. Default: 12.",
           .min = 1,
           .max = 10'000},
          &forecast.horizon);
  f.value({.name = "step",
           .doc = "The length of a step in real time, whatever the sample interval. Default: 1m.",
           .min = 0.1,
           .max = seconds(kDay)},
          &forecast.step);
  f.choice({.name = "model",
            .doc = "Auto, the default, uses whichever of Builtin and Chronos2 has been forecasting "
                   "the series better. Histogram is VPA's estimator."},
           model::kForecastModels, forecast.model);
}

static void describe(Fields& f, ScaleDownSpec& rule) {
  f.value(
      {"interval", "The least time between two cuts. Default: 15m for CPU in place, otherwise 1h."},
      &rule.interval);
  f.value({.name = "maxPercent",
           .doc = "The most that one cut takes; 0 forbids cuts. Default: 90 for CPU in place, "
                  "otherwise 20.",
           .min = 0,
           .max = 100},
          &rule.max_percent);
  f.value({.name = "minHistory",
           .doc = "The history needed before the first cut. Default: none for CPU in place, "
                  "otherwise 24h.",
           .max = seconds(14 * kDay)},
          &rule.min_history);
}

static void describe(Fields& f, ResourceSpec& resource) {
  f.value({"min", "The smallest request. Default: 10m, 32Mi."}, &resource.min);
  f.value({"max", "The largest request. Default: none."}, &resource.max);
  f.value({.name = "minChangePercent",
           .doc = "Overrides resize.minChangePercent.",
           .min = 0,
           .max = 100},
          &resource.min_change_percent);
  f.object({"scaleDown", "Overrides resize.scaleDown, field by field."}, resource.scale_down);
}

static void describe(Fields& f, CpuSpec& cpu) {
  describe(f, static_cast<ResourceSpec&>(cpu));
  f.value(
      {.name = "riskPercent",
       .doc = "The share of forecast steps in which mean usage may exceed the request. Default: 1.",
       .min = 0.01,
       .max = 50},
      &cpu.risk_percent);
}

static void describe(Fields& f, MemorySpec& memory) {
  describe(f, static_cast<ResourceSpec&>(memory));
  f.choice(
      {.name = "headroom",
       .doc = "Pod, the default, gives each pod a margin over its own peak. Node lets a node's "
              "pods share one, which takes fewer nodes, and risks evictions if many peak at "
              "once."},
      model::kMemoryHeadrooms, memory.headroom);
}

static void describe(Fields& f, ResourcesSpec& resources) {
  f.object({"cpu", "Settings for CPU."}, resources.cpu);
  f.object({"memory", "Settings for memory."}, resources.memory);
}

static void describe(Fields& f, OverrideSpec& own) {
  f.value({"enabled", "Whether to resize it, whatever containerName and resources say."},
          &own.enabled);
  f.value({"min", "The smallest request. Default: as in resize.resources."}, &own.min);
  f.value({"max", "The largest request. Default: as in resize.resources."}, &own.max);
}

static void describe(Fields& f, ContainerSpec& container) {
  f.value({.name = "name", .doc = "The container's name.", .required = true}, &container.name);
  f.object({"cpu", "Overrides for its CPU."}, container.resources.cpu);
  f.object({"memory", "Overrides for its memory."}, container.resources.memory);
}

static void describe(Fields& f, CanarySpec& canary) {
  f.value({.name = "wait",
           .doc = "How long that pod must stay healthy. Default: 10m.",
           .min = 1,
           .max = seconds(kDay)},
          &canary.wait);
}

static void describe(Fields& f, HealthCheckSpec& check) {
  f.value({.name = "query",
           .doc = "PromQL, such as a latency. ${namespace} and ${name} stand for the workload's.",
           .required = true},
          &check.query);
  f.value({.name = "max", .doc = "The highest value that is healthy.", .required = true},
          &check.max);
}

static void describe(Fields& f, ResizeSpec& resize) {
  f.value({"containerName",
           "A container's name, or * for all, native sidecars included. Default: the template's "
           "first."},
          &resize.container_name);
  f.value({.name = "minChangePercent",
           .doc = "Smaller changes are skipped. Default: 10, and once the margin is learned, 3 for "
                  "CPU and 2 for memory.",
           .min = 0,
           .max = 100},
          &resize.min_change_percent);
  f.value({"dryRun", "Recommend in status, and change nothing."}, &resize.dry_run);
  f.choice(
      {.name = "strategy",
       .doc = "InPlace, the default, never restarts or replaces anything. Rollout replaces pods by "
              "the workload's rolling update. InPlaceOrRollout does so only where in place fails. "
              "InPlaceOrMove evicts a few pods when their node runs short, and so needs less room "
              "kept."},
      model::kStrategies, resize.strategy);
  f.choice(
      {.name = "nodeRoom",
       .doc = "Keep, the default, gives back only the CPU that a node's pods together will not "
              "need again. Release cuts each pod to its need of the moment, which is safe only "
              "where nothing else takes that room."},
      model::kNodeRoomPolicies, resize.node_room);
  f.value(
      {.name = "maxMovesPerDay",
       .doc = "With InPlaceOrMove, the most evictions in a day (UTC) for each replica. Default: 3.",
       .min = 0,
       .max = 100},
      &resize.max_moves_per_day);
  f.choice(
      {.name = "withHPA",
       .doc = "Yield, the default, leaves alone a request whose utilisation an HPA scales on. "
              "Coexist cuts CPU while the HPA would be at its minimum, and never changes the HPA."},
      model::kWithHpaPolicies, resize.with_hpa);
  f.value({"replicasAhead",
           "Raise the floor of replicas before a forecast rise in load. For KEDA that is a gauge, "
           "and for a plain HPA a patch of minReplicas."},
          &resize.replicas_ahead);
  f.value({.name = "headroomPercent",
           .doc = "A fixed margin in place of the learned one. Unset: 20 until calibrated, then "
                  "from the risk.",
           .min = 0,
           .max = 1000},
          &resize.headroom_percent);
  f.choice({.name = "limits",
            .doc = "Keep, the default, never lowers a limit. Follow keeps the template's ratio of "
                   "limit to request."},
           model::kLimitPolicies, resize.limits);
  f.object({"scaleDown", "How requests come down. Growth is never delayed."}, resize.scale_down);
  f.value(
      {"startUpBoost",
       "Give a container the CPU that its starts have needed, until it is Ready. Default: true."},
      &resize.start_up_boost);
  f.object(
      {"canary",
       "A cut of over 10% in place goes to one pod first, and later to the rest and to new pods."},
      resize.canary);
  f.object({"healthCheck",
            "With Prometheus. Above its max, recent cuts are taken back. Nothing is cut then, nor "
            "while it has no value."},
           resize.health_check);
  f.object({"resources", "If any resource is listed, only those listed are resized."},
           resize.resources);
  f.list({"windows", "Busy times, dated or recurring, in which nothing is cut."}, resize.windows);
  f.list({"containers", "Switches and bounds for single containers."}, resize.containers);
  f.value({.name = "keepManualRaise",
           .doc = "How long a raise of the template, or anyone else's resize of a pod, is not cut. "
                  "Default: 24h.",
           .max = seconds(365 * kDay)},
          &resize.keep_manual_raise);
  f.choice({.name = "onDelete",
            .doc = "When this object is deleted, Keep, the default, leaves pods as they are. "
                   "Restore raises what was cut, if the operator is running."},
           kOnDelete, resize.on_delete);
}

// NOLINTEND(misc-use-anonymous-namespace)

model::WorkloadName TargetRef::workload() const {
  const std::string_view written = split(api_group, '/').front();
  // An owner reference has the core group as "v1".
  const std::string_view group = written == "core" ? "v1" : written;
  const model::KindTraits* known = group.contains('.') ? nullptr : model::find_kind(kind);
  return {known != nullptr ? model::WorkloadKind(*known) : model::WorkloadKind(group, kind), name};
}

std::optional<model::WorkloadName> Selection::workload() const {
  if (target_ref) return target_ref->workload();
  if (!selector) return std::nullopt;
  model::LabelSet labels;
  for (const auto& [key, value] : selector->labels) labels.add(key, value);
  return model::WorkloadName{model::kSelector, std::string(labels.text())};
}

void Selection::set_workload(const model::WorkloadName& workload) {
  target_ref.reset();
  selector.reset();
  if (const auto labels = workload.selector()) {
    selector.emplace();
    for (const auto& [key, value] : labels->entries()) selector->labels.emplace(key, value);
  } else {
    target_ref = {std::string(workload.kind.is_known() ? "" : workload.kind.group()),
                  std::string(workload.kind.name()), workload.name};
  }
}

void describe(Fields& fields, Selection& selection) { describe_selection(fields, selection); }

void describe(Fields& fields, Spec& spec) {
  fields.object({.name = "metrics", .doc = "Where usage comes from.", .required = true},
                spec.metrics);
  fields.object({"forecast", "How far ahead to look."}, spec.forecast);
  fields.object({"resize", "How to resize pods. Omit it to recommend only."}, spec.resize);
}

void describe(Fields& fields, Template& spec) {
  fields.object({"metrics", "Where usage comes from. Default: metrics-server."}, spec.metrics);
  fields.object({"forecast", "How far ahead to look."}, spec.forecast);
  fields.object(
      {"resize",
       "How to resize pods. Omit it to recommend only. Here containerName defaults to *."},
      spec.resize);
}

}  // namespace na::api
