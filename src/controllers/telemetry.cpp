#include "controllers/telemetry.h"

#include <algorithm>
#include <mutex>
#include <utility>

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

#include "base/packing.h"
#include "base/system.h"
#include "base/text.h"

namespace na::controllers {
namespace {

std::string metric_name(std::string_view name) { return fmt::format("neural_autoscaler_{}", name); }

template <class Builder>
auto& family(prometheus::Registry& registry, Builder builder, std::string_view name,
             const std::string& help) {
  return builder.Name(metric_name(name)).Help(help).Register(registry);
}

/// One resource of one container. NaN is absent.
struct SeriesFigures {
  std::string container;
  model::Resource resource{};
  double recommendation = 0;
  double forecast = 0;
  // Shares of steps for CPU, and of days for memory.
  double promised_risk = 0;
  double observed_risk = 0;
};

struct Figures {
  std::string ns;
  std::string name;
  bool ready = false;
  std::vector<std::string> problems;
  std::optional<api::Totals> totals;
  std::vector<SeriesFigures> series;
  std::optional<std::int64_t> replica_floor;
  std::string team;
};

/// By a hash of the UID, which is quicker to search by and a tenth of the size.
using FiguresByUid = std::map<std::uint64_t, Packed<Figures>>;

SeriesFigures figures_of(const std::string& container, model::Resource resource,
                         const api::Recommendation& from) {
  const auto number = [](const std::string& text) {
    return text.empty() ? NAN : Quantity::parse(text).value().real();
  };
  const bool is_cpu = resource == model::Resource::kCpu;
  return {container,
          resource,
          number(from.request),
          number(from.forecast),
          (is_cpu ? from.promised_risk_percent : from.aimed_days_short_percent).value_or(NAN) / 100,
          (is_cpu ? from.observed_risk_percent : from.days_short_percent).value_or(NAN) / 100};
}

/// Built at each scrape, so the series of a deleted autoscaler or container end by themselves. They
/// are written straight as text, since a large cluster has 200,000.
class AutoscalerGauges {
 public:
  AutoscalerGauges(const FiguresByUid& reports, const api::Labels& teams, std::mutex& mutex,
                   const http::Writer& out)
      : reports_(reports), teams_(teams), mutex_(mutex), out_(out) {}

  void write() const {
    add("ready", "1 if the autoscaler's Ready condition is true.",
        [](const Figures& one, const Line& line) { line("", one.ready ? 1 : 0); });
    add("problem", "1 for each reason that the autoscaler needs attention.",
        [](const Figures& one, const Line& line) {
          for (const std::string& reason : one.problems)
            line(fmt::format(R"(,reason="{}")", reason), 1);
        });
    add_total("workload_requested", "What its pods request, in cores or bytes.",
              &api::Totals::requested);
    add_total("workload_recommended", "What is recommended for its pods, in cores or bytes.",
              &api::Totals::recommended);
    add_total("workload_baseline", "What its pods would request with their templates' sizes.",
              &api::Totals::baseline);
    add_total("workload_applicable", "What its pods would request once resized, within the rules.",
              &api::Totals::applicable);
    add("workload_info", "Always 1. Join on it to group by team.",
        [this](const Figures& one, const Line& line) {
          const auto of_namespace = one.team.empty() ? teams_.find(one.ns) : teams_.end();
          line(fmt::format(R"(,team="{}")",
                           of_namespace != teams_.end() ? of_namespace->second : one.team),
               1);
        });
    add("workload_room_kept", "The cores that its pods hold above that, for their nodes' peaks.",
        [](const Figures& one, const Line& line) {
          if (one.totals) line("", static_cast<double>(one.totals->cpu_kept) / 1e3);
        });
    add_total("workload_growth_blocked",
              "What its pods lack because their nodes are full, in cores or bytes.",
              &api::Totals::blocked);
    add("replica_floor",
        "With replicasAhead, the replicas to have now; 0 for the HPA's own minimum.",
        [](const Figures& one, const Line& line) {
          if (one.replica_floor) line("", static_cast<double>(*one.replica_floor));
        });
    add_series("recommendation", "The request recommended for the median pod, in cores or bytes.",
               &SeriesFigures::recommendation);
    add_series("forecast", "The median pod's forecast peak, in cores or bytes.",
               &SeriesFigures::forecast);
    add_series("risk_promised_ratio",
               "The share of steps in which CPU usage may exceed the request.",
               &SeriesFigures::promised_risk, model::Resource::kCpu);
    add_series("risk_observed_ratio", "The share of steps in which it did, over about a week.",
               &SeriesFigures::observed_risk, model::Resource::kCpu);
    add_series("days_short_aimed_ratio",
               "The share of pod-days on which memory usage may pass the request.",
               &SeriesFigures::promised_risk, model::Resource::kMemory);
    add_series("days_short_observed_ratio", "The share on which it did, over about two weeks.",
               &SeriesFigures::observed_risk, model::Resource::kMemory);
  }

 private:
  static constexpr size_t kPiece = 60'000;
  using Line = std::function<void(std::string_view more_labels, double value)>;

  /// Kubernetes's names need no escaping.
  void add(std::string_view name, std::string_view help,
           const std::function<void(const Figures&, const Line&)>& lines) const {
    const std::string full = metric_name(name);
    std::string text = fmt::format("# HELP {0} {1}\n# TYPE {0} gauge\n", full, help);
    // The lock is let go while a piece is sent, so a slow reader holds up no tick.
    for (std::optional<std::uint64_t> from = 0; from && out_(std::exchange(text, {}));) {
      const std::scoped_lock lock(mutex_);
      auto at = reports_.lower_bound(*from);
      for (; at != reports_.end() && text.size() < kPiece; ++at) {
        const Figures one = at->second.unpack();
        lines(one, [&](std::string_view more_labels, double value) {
          if (std::isnan(value)) return;
          fmt::format_to(std::back_inserter(text),
                         "{}{{namespace=\"{}\",autoscaler=\"{}\"{}}} {:.12g}\n", full, one.ns,
                         one.name, more_labels, value);
        });
      }
      from = at == reports_.end() ? std::nullopt : std::optional(at->first);
    }
    out_(text);
  }

  void add_total(std::string_view name, std::string_view help,
                 model::PerResource<model::Amount> api::Totals::* part) const {
    add(name, help, [&](const Figures& one, const Line& line) {
      for (const model::Resource resource : model::kResources) {
        if (!one.totals) continue;
        line(fmt::format(R"(,resource="{}")", name_of(resource)),
             static_cast<double>((*one.totals.*part)[resource]) / amounts_per_unit(resource));
      }
    });
  }

  void add_series(std::string_view name, std::string_view help, double SeriesFigures::* figure,
                  std::optional<model::Resource> only = {}) const {
    add(name, help, [&](const Figures& one, const Line& line) {
      for (const SeriesFigures& series : one.series) {
        if (only && series.resource != only) continue;
        line(fmt::format(R"(,container="{}",resource="{}")", series.container,
                         name_of(series.resource)),
             series.*figure);
      }
    });
  }

  const FiguresByUid& reports_;
  const api::Labels& teams_;
  std::mutex& mutex_;
  const http::Writer& out_;
};

}  // namespace

struct Telemetry::Metrics {
  prometheus::Registry registry;
  prometheus::Family<prometheus::Counter>& api_calls =
      family(registry, prometheus::BuildCounter(), "api_requests_total",
             "Calls to the API server; code 0 is no answer.");
  prometheus::Family<prometheus::Counter>& resizes =
      family(registry, prometheus::BuildCounter(), "resizes_total",
             "Attempts to resize a pod, by outcome.");
  prometheus::Family<prometheus::Counter>& rollouts =
      family(registry, prometheus::BuildCounter(), "rollouts_total",
             "Rollouts started, done and stalled.");
  prometheus::Family<prometheus::Counter>& moves =
      family(registry, prometheus::BuildCounter(), "moves_total",
             "Pods evicted to make room, evictions refused, and moves for which no room came.");
  prometheus::Family<prometheus::Gauge>& nodes =
      family(registry, prometheus::BuildGauge(), "nodes",
             "Nodes whose room is planned, and those on which the pods' forecasts do not fit.");
  prometheus::Gauge& cluster_nodes =
      family(registry, prometheus::BuildGauge(), "cluster_nodes", "All nodes of the cluster.")
          .Add({});
  prometheus::Family<prometheus::Gauge>& allocatable =
      family(registry, prometheus::BuildGauge(), "cluster_allocatable",
             "What all nodes can give to pods, in cores or bytes.");
  prometheus::Family<prometheus::Counter>& admissions =
      family(registry, prometheus::BuildCounter(), "admissions_total",
             "New pods that the webhook has seen, by outcome.");
  prometheus::Counter& gates_lifted =
      family(registry, prometheus::BuildCounter(), "gates_lifted_total",
             "Pods released from our scheduling gate.")
          .Add({});
  prometheus::Family<prometheus::Counter>& placeholders =
      family(registry, prometheus::BuildCounter(), "placeholders_total",
             "GPU placeholders, by what happened to them.");
  prometheus::Family<prometheus::Gauge>& gpus =
      family(registry, prometheus::BuildGauge(), "placeholder_gpus",
             "Whole GPUs that pending shares need, and that are asked for.");
  prometheus::Family<prometheus::Counter>& source_failures = family(
      registry, prometheus::BuildCounter(), "source_failures_total", "Failed reads of usage.");
  prometheus::Counter& inferences =
      family(registry, prometheus::BuildCounter(), "model_forecasts_total",
             "Forecasts made by the neural model.")
          .Add({});
  prometheus::Counter& inference_failures =
      family(registry, prometheus::BuildCounter(), "model_failures_total",
             "Forecasts that the neural model failed to make.")
          .Add({});
  prometheus::Counter& inference_time =
      family(registry, prometheus::BuildCounter(), "model_cpu_seconds_total",
             "Time charged to the model's CPU budget.")
          .Add({});
  prometheus::Family<prometheus::Counter>& checkpoints =
      family(registry, prometheus::BuildCounter(), "checkpoints_total",
             "Checkpoints, by what happened to them.");
  prometheus::Counter& postponements =
      family(registry, prometheus::BuildCounter(), "postponements_total",
             "Times that an autoscaler's cuts or status had to wait for the rate limit.")
          .Add({});
  prometheus::Counter& clock_jumps =
      family(registry, prometheus::BuildCounter(), "clock_jumps_total", "Jumps of the wall clock.")
          .Add({});
  prometheus::Gauge& stale = family(registry, prometheus::BuildGauge(), "watch_stale",
                                    "1 while any watch is silent or failing.")
                                 .Add({});
  prometheus::Gauge& leader =
      family(registry, prometheus::BuildGauge(), "leader", "1 on the replica that acts.").Add({});
  prometheus::Gauge& pauses =
      family(registry, prometheus::BuildGauge(), "pauses", "NeuralAutoscalerPauses in force.")
          .Add({});
  prometheus::Family<prometheus::Counter>& ticks =
      family(registry, prometheus::BuildCounter(), "ticks_total",
             "Ticks in which every autoscaler had its turn, and those that the next one overtook.");
  prometheus::Histogram& tick_times =
      family(registry, prometheus::BuildHistogram(), "tick_duration_seconds",
             "Time to list usage and hand out a tick's work.")
          .Add({}, prometheus::Histogram::BucketBoundaries{0.01, 0.1, 0.5, 1, 2, 5, 10, 20});

  std::mutex mutex;
  FiguresByUid reports;
  api::Labels teams;
};

Telemetry::Telemetry() : metrics_(std::make_unique<Metrics>()) {
  family(metrics_->registry, prometheus::BuildGauge(), "build_info", "The operator's version.")
      .Add({{"version", std::string(version())}})
      .Set(1);
  // increase() cannot see a counter's first step unless it was there at 0.
  for (const char* outcome : {"applied", "conflict", "refused", "failed"})
    metrics_->resizes.Add({{"outcome", outcome}});
  for (const char* outcome : {"started", "done", "stalled"})
    metrics_->rollouts.Add({{"outcome", outcome}});
  for (const char* outcome : {"evicted", "refused", "timed_out"})
    metrics_->moves.Add({{"outcome", outcome}});
  set_nodes(0, 0);
  for (const char* outcome : {"sized", "unchanged", "malformed"})
    metrics_->admissions.Add({{"outcome", outcome}});
  for (const char* outcome : {"written", "restored", "deleted", "corrupt", "newer", "failed"})
    metrics_->checkpoints.Add({{"outcome", outcome}});
  for (const char* outcome : {"finished", "overtaken"}) metrics_->ticks.Add({{"outcome", outcome}});
  for (const char* event : {"created", "bound", "unneeded", "timed_out", "failed"})
    metrics_->placeholders.Add({{"event", event}});
  for (const char* source : {"metrics-server", "prometheus"})
    metrics_->source_failures.Add({{"source", source}});
}

Telemetry::~Telemetry() = default;

void Telemetry::count_api_call(std::string_view method, int status) {
  metrics_->api_calls.Add({{"method", std::string(method)}, {"code", std::to_string(status)}})
      .Increment();
}

void Telemetry::count_resize(std::string_view outcome) {
  metrics_->resizes.Add({{"outcome", std::string(outcome)}}).Increment();
}

void Telemetry::count_rollout(std::string_view outcome) {
  metrics_->rollouts.Add({{"outcome", std::string(outcome)}}).Increment();
}

void Telemetry::count_move(std::string_view outcome) {
  metrics_->moves.Add({{"outcome", std::string(outcome)}}).Increment();
}

void Telemetry::set_nodes(std::int64_t planned, std::int64_t short_of_room) {
  metrics_->nodes.Add({{"state", "planned"}}).Set(static_cast<double>(planned));
  metrics_->nodes.Add({{"state", "short"}}).Set(static_cast<double>(short_of_room));
}

void Telemetry::set_cluster(const std::vector<std::shared_ptr<const model::Node>>& nodes) {
  metrics_->cluster_nodes.Set(static_cast<double>(nodes.size()));
  for (const model::Resource resource : model::kResources) {
    double total = 0;
    for (const auto& node : nodes) total += static_cast<double>(node->allocatable[resource]);
    metrics_->allocatable.Add({{"resource", std::string(name_of(resource))}})
        .Set(total / amounts_per_unit(resource));
  }
}

void Telemetry::set_teams(std::map<std::string, std::string> teams) {
  const std::scoped_lock lock(metrics_->mutex);
  metrics_->teams = std::move(teams);
}

void Telemetry::count_admission(std::string_view outcome) {
  metrics_->admissions.Add({{"outcome", std::string(outcome)}}).Increment();
}

void Telemetry::count_gate_lifted() { metrics_->gates_lifted.Increment(); }

void Telemetry::count_placeholder(std::string_view event) {
  metrics_->placeholders.Add({{"event", std::string(event)}}).Increment();
}

void Telemetry::set_gpus(std::int64_t needed, std::int64_t asked) {
  metrics_->gpus.Add({{"state", "needed"}}).Set(static_cast<double>(needed));
  metrics_->gpus.Add({{"state", "asked"}}).Set(static_cast<double>(asked));
}

void Telemetry::count_source_failure(std::string_view source) {
  metrics_->source_failures.Add({{"source", std::string(source)}}).Increment();
}

void Telemetry::count_inference(size_t answered, size_t failed, double cpu_seconds) {
  metrics_->inferences.Increment(static_cast<double>(answered));
  metrics_->inference_failures.Increment(static_cast<double>(failed));
  metrics_->inference_time.Increment(cpu_seconds);
}

void Telemetry::count_checkpoint(std::string_view outcome) {
  metrics_->checkpoints.Add({{"outcome", std::string(outcome)}}).Increment();
}

void Telemetry::count_postponement() { metrics_->postponements.Increment(); }

void Telemetry::count_clock_jump() { metrics_->clock_jumps.Increment(); }

void Telemetry::set_stale(bool stale) { metrics_->stale.Set(stale ? 1 : 0); }

void Telemetry::time_tick(Duration took) { metrics_->tick_times.Observe(seconds(took)); }

void Telemetry::count_tick(std::string_view outcome) {
  metrics_->ticks.Add({{"outcome", std::string(outcome)}}).Increment();
}

void Telemetry::set_leader(bool leading) { metrics_->leader.Set(leading ? 1 : 0); }

void Telemetry::set_pauses(size_t count) { metrics_->pauses.Set(static_cast<double>(count)); }

void Telemetry::report(const api::Autoscaler& autoscaler, const api::Status& status,
                       const std::set<std::string>& problems) {
  const api::Condition* ready = find_condition(status.conditions, "Ready");
  Figures figures{autoscaler.ns,
                  autoscaler.name,
                  ready != nullptr && ready->status == "True",
                  {problems.begin(), problems.end()},
                  status.totals};
  figures.team = status.team;
  if (status.replicas_ahead) figures.replica_floor = status.replicas_ahead->floor;
  figures.series.reserve(2 * status.containers.size());
  for (const auto& [name, cpu, memory] : status.containers) {
    if (cpu) figures.series.push_back(figures_of(name, model::Resource::kCpu, *cpu));
    if (memory) figures.series.push_back(figures_of(name, model::Resource::kMemory, *memory));
  }
  Packed packed(figures);
  const std::scoped_lock lock(metrics_->mutex);
  metrics_->reports[stable_hash(autoscaler.uid)] = std::move(packed);
}

void Telemetry::report_not_ready(const std::string& uid) {
  const std::scoped_lock lock(metrics_->mutex);
  const auto known = metrics_->reports.find(stable_hash(uid));
  if (known == metrics_->reports.end()) return;
  Figures figures = known->second.unpack();
  figures.ready = false;
  known->second = Packed(figures);
}

void Telemetry::keep_only(const std::unordered_set<std::string_view>& uids) {
  std::vector<std::uint64_t> kept;
  kept.reserve(uids.size());
  for (const std::string_view uid : uids) kept.push_back(stable_hash(uid));
  std::ranges::sort(kept);
  const std::scoped_lock lock(metrics_->mutex);
  std::erase_if(metrics_->reports,
                [&](const auto& entry) { return !std::ranges::binary_search(kept, entry.first); });
}

void Telemetry::render(const http::Writer& write) const {
  write(prometheus::TextSerializer().Serialize(metrics_->registry.Collect()));
  AutoscalerGauges(metrics_->reports, metrics_->teams, metrics_->mutex, write).write();
}

}  // namespace na::controllers
