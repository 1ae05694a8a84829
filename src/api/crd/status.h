#pragma once

#include <optional>
#include <string>
#include <vector>

#include "api/codec/fields.h"
#include "model/stored_state.h"

// A NeuralAutoscaler's status. status.cpp documents each field.
namespace na::api {

struct Condition {
  std::string type;
  std::string status;
  std::string reason;
  std::string message;
  std::optional<std::int64_t> observed_generation;
  std::optional<Instant> last_transition_time;

  bool operator==(const Condition&) const = default;
};

struct ForecastStatus {
  std::optional<std::int64_t> horizon;
  std::string model_version;
  std::optional<double> peak;

  bool operator==(const ForecastStatus&) const = default;
};

/// What one sizing rule made of a size.
struct RuleStep {
  std::string rule;
  std::string request;
  std::string limit;
  std::string reason;

  bool operator==(const RuleStep&) const = default;
};

struct Leak {
  model::Amount growth_per_day = 0;
  model::Amount ceiling = 0;
  std::optional<Instant> ceiling_at;

  std::string in_words(Instant now) const;
  bool operator==(const Leak&) const = default;
};

struct CacheStatus {
  model::Amount unreclaimable = 0;
  model::Amount file_cache = 0;

  bool operator==(const CacheStatus&) const = default;
};

struct JvmStatus {
  model::Amount heap = 0;
  model::Amount live_heap = 0;
  model::Amount advised_heap = 0;
  model::Amount excess = 0;

  bool operator==(const JvmStatus&) const = default;
};

struct FixedStatus {
  std::string request;
  std::string limit;
  std::string held_by;
  std::optional<double> risk_percent;
  std::optional<std::int64_t> days;

  bool operator==(const FixedStatus&) const = default;
};

struct Recommendation {
  std::string request;
  std::string lowest;
  std::string highest;
  std::string forecast;
  std::string rule;
  std::string held_by;
  std::string shortfall;
  std::string model;
  std::optional<bool> calibrated;
  std::optional<double> promised_risk_percent;
  std::optional<double> observed_risk_percent;
  std::string peak;
  std::string need;
  std::string need_rule;
  std::string current;
  std::string next;
  std::string bound_by;
  std::optional<Instant> held_until;
  std::vector<RuleStep> trace;
  std::string new_pod_request;
  std::string ramp_to;
  std::optional<Instant> ramp_at;
  std::optional<double> aimed_days_short_percent;
  std::optional<double> days_short_percent;
  std::string own_margin;
  std::optional<CacheStatus> usage;
  std::optional<Leak> leak;
  std::optional<JvmStatus> jvm;
  std::optional<FixedStatus> fixed;

  bool operator==(const Recommendation&) const = default;
};

struct ContainerStatus {
  std::string name;
  std::optional<Recommendation> cpu;
  std::optional<Recommendation> memory;

  bool operator==(const ContainerStatus&) const = default;
};

/// Requests added up over pods.
struct Totals {
  model::PerResource<model::Amount> requested;
  model::PerResource<model::Amount> recommended;
  model::Amount cpu_kept = 0;
  model::PerResource<model::Amount> blocked;
  model::Amount memory_kept = 0;
  model::PerResource<model::Amount> baseline;
  model::PerResource<model::Amount> applicable;

  bool operator==(const Totals&) const = default;
};

struct ReplicasStatus {
  std::optional<std::int64_t> floor;
  std::optional<std::int64_t> forecast_floor;
  std::optional<Duration> lead;
  std::optional<double> plain_overloaded_percent;
  std::optional<double> overloaded_percent;
  std::optional<double> extra_replicas_percent;

  bool operator==(const ReplicasStatus&) const = default;
};

struct RunsStatus {
  std::optional<std::int64_t> ended;
  std::optional<std::int64_t> sampled;
  std::optional<Instant> last_at;

  bool operator==(const RunsStatus&) const = default;
};

struct Status {
  std::optional<std::int64_t> observed_generation;
  std::optional<Instant> last_fetch_time;
  Labels last_resource_values;
  std::optional<std::int64_t> last_metrics_count;
  std::optional<ForecastStatus> last_forecast;
  std::optional<Instant> last_resize_time;
  std::string recommendation;
  std::vector<ContainerStatus> containers;
  std::vector<Condition> conditions;
  model::StoredState stored;
  std::optional<Totals> totals;
  std::optional<Instant> history_start;
  std::optional<ReplicasStatus> replicas_ahead;
  std::optional<RunsStatus> runs;
  std::string mode;
  std::string request;
  std::string shortfall;
  std::string window;
  std::string team;

  bool operator==(const Status&) const = default;
};

void describe(Fields& f, Condition& condition);
/// Null if there is none.
const Condition* find_condition(const std::vector<Condition>& conditions, std::string_view type);

/// Gives `condition` the time when its status last changed: that of its predecessor in `before`, or
/// else now. Returns whether it has changed.
bool set_transition_time(Condition& condition, const std::vector<Condition>& before, Instant now);

/// An amount as a quantity; 0 is absent.
void describe_amount(Fields& f, const Field& field, model::Resource resource,
                     model::Amount& member);

void describe(Fields& f, Totals& totals);
void describe(Fields& fields, model::StoredState& stored);
void describe(Fields& fields, Status& status);

}  // namespace na::api
