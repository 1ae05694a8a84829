#pragma once

#include <optional>
#include <string>
#include <vector>

#include "api/codec/fields.h"
#include "api/crd/window_spec.h"
#include "model/settings.h"
#include "model/workload.h"

// A NeuralAutoscaler's spec as its author wrote it. spec.cpp documents each field.
namespace na::api {

enum class SourceType : std::uint8_t { kMetricsServer, kPrometheus };
enum class OnDelete : std::uint8_t { kKeep, kRestore };
enum class QueryType : std::uint8_t { kInstant, kRange };

struct TargetRef {
  std::string api_group;
  std::string kind;
  std::string name;

  model::WorkloadName workload() const;
};

struct PodSelector {
  Labels labels;
};

/// What both sources say about the workload to read.
struct Selection {
  std::optional<TargetRef> target_ref;
  std::vector<std::string> resources;
  std::string ns;
  std::optional<PodSelector> selector;

  /// By `target_ref` or else by `selector`; nothing if it has neither.
  std::optional<model::WorkloadName> workload() const;
  void set_workload(const model::WorkloadName& workload);
};

struct SecretKey {
  std::string name;
  std::string key;
  std::optional<bool> optional;
};

struct BasicAuthSpec {
  std::optional<SecretKey> username;
  std::optional<SecretKey> password;
};

struct TlsSpec {
  std::optional<SecretKey> ca;
  std::optional<SecretKey> cert;
  std::optional<SecretKey> key;
};

struct LabelNamesSpec {
  std::string ns;
  std::string pod;
  std::string container;
  std::string cluster;
};

struct MetricsServerSpec {
  Selection selection;
};

struct PrometheusSpec {
  std::string url;
  Selection selection;
  std::optional<Duration> lookback;
  std::optional<Duration> step;
  std::optional<Duration> window;
  std::optional<Duration> delay;
  std::string query;
  std::optional<QueryType> query_type;
  Labels matchers;
  std::optional<LabelNamesSpec> label_names;
  Labels headers;
  std::optional<SecretKey> auth;
  std::optional<BasicAuthSpec> basic_auth;
  std::optional<TlsSpec> tls;
};

struct MetricsSpec {
  std::optional<SourceType> type;
  std::optional<MetricsServerSpec> metrics_server;
  std::optional<PrometheusSpec> prometheus;
};

struct ForecastSpec {
  std::optional<std::int64_t> horizon;
  std::optional<Duration> step;
  std::optional<model::ForecastModel> model;
};

struct ScaleDownSpec {
  std::optional<Duration> interval;
  std::optional<double> max_percent;
  std::optional<Duration> min_history;
};

struct ResourceSpec {
  std::optional<Quantity> min;
  std::optional<Quantity> max;
  std::optional<double> min_change_percent;
  std::optional<ScaleDownSpec> scale_down;
};

struct CpuSpec : ResourceSpec {
  std::optional<double> risk_percent;
};

struct MemorySpec : ResourceSpec {
  std::optional<model::MemoryHeadroom> headroom;
};

struct ResourcesSpec {
  std::optional<CpuSpec> cpu;
  std::optional<MemorySpec> memory;
};

struct OverrideSpec {
  std::optional<bool> enabled;
  std::optional<Quantity> min;
  std::optional<Quantity> max;
};

struct ContainerSpec {
  std::string name;
  model::PerResource<std::optional<OverrideSpec>> resources;
};

struct CanarySpec {
  std::optional<Duration> wait;
};

struct HealthCheckSpec {
  std::string query;
  std::optional<double> max;

  bool operator==(const HealthCheckSpec&) const = default;
};

struct ResizeSpec {
  std::string container_name;
  std::optional<double> min_change_percent;
  std::optional<bool> dry_run;
  std::optional<model::Strategy> strategy;
  std::optional<double> headroom_percent;
  std::optional<model::LimitPolicy> limits;
  std::optional<ScaleDownSpec> scale_down;
  std::optional<ResourcesSpec> resources;
  std::vector<ContainerSpec> containers;
  std::optional<Duration> keep_manual_raise;
  std::optional<OnDelete> on_delete;
  std::optional<model::NodeRoomPolicy> node_room;
  std::optional<double> max_moves_per_day;
  std::optional<model::WithHpa> with_hpa;
  std::optional<bool> replicas_ahead;
  std::optional<bool> start_up_boost;
  std::optional<CanarySpec> canary;
  std::optional<HealthCheckSpec> health_check;
  std::vector<WindowSpec> windows;
};

struct Spec {
  std::optional<MetricsSpec> metrics;
  std::optional<ForecastSpec> forecast;
  std::optional<ResizeSpec> resize;
};

// A policy's template: the same, without what names one workload.

struct TemplateSource {
  std::vector<std::string> resources;
};

struct TemplatePrometheus {
  PrometheusSpec spec;
};

struct TemplateMetrics {
  std::optional<SourceType> type;
  std::optional<TemplateSource> metrics_server;
  std::optional<TemplatePrometheus> prometheus;
};

struct Template {
  std::optional<TemplateMetrics> metrics;
  std::optional<ForecastSpec> forecast;
  std::optional<ResizeSpec> resize;
};

void describe(Fields& fields, Selection& selection);
void describe(Fields& fields, Spec& spec);
void describe(Fields& fields, Template& spec);

}  // namespace na::api
