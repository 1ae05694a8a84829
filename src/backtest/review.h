#pragma once

#include "backtest/score.h"
#include "sizing/without_operator.h"

// What is shown of one container, whichever command looked at it.
namespace na::backtest {

struct Outcome {
  model::Amount request = 0;  ///< For the median pod, now.
  double mean_request = 0;    ///< For one pod, over the backtest.
  Score score;
  /// Its share of what the pod reserves beyond its containers, as for a larger init container.
  double pod_extra = 0;
  /// What `request` would come to, if QoS, a heap or another rule holds it back.
  std::optional<model::Amount> held_at;

  model::Amount applied() const { return held_at.value_or(request); }
  /// What it takes of a node.
  double reserved() const { return mean_request + pod_extra; }
};

/// One link in the chain from usage to a request.
struct Step {
  std::string name;
  std::string value;
  std::string why;
};

struct Finding {
  PerRecommender<std::optional<Outcome>> rules;
  double mean_usage = 0;
  double peak = 0;
  std::string hold;  ///< What keeps us from sizing it freely, in one word.
  std::string hold_explained;
  std::optional<Chart> chart;
  std::vector<Step> chain;
  std::vector<Score> vpa_trials;           ///< For each of `vpa_tunings()`, if they were tried.
  std::optional<sizing::FixedSize> fixed;  ///< If unset, the rule kFixed is the template's size.

  /// The size without us: the template's, which is today's until pods have been resized. Null for a
  /// file.
  const Outcome* without_us() const;
  /// Whether we would run short more often than that.
  bool raises_risk(model::Resource resource) const;
  /// Sets `fixed`, and its outcome.
  void set_fixed(const sizing::FixedSize& size, model::Resource resource);
};

struct Review {
  std::string ns;  ///< For a file, its set.
  std::string workload;
  std::string container;
  size_t replicas = 1;
  model::PerResource<std::optional<Finding>> findings;
  std::vector<Instant> oom_kills;
  Duration step{};  ///< For a file, the usual time between its samples.
  std::optional<model::StartUpCpu> start_up;
  std::string team;
};

/// Whether the request without us has run short: CPU for clearly more than `risk` of the time,
/// memory ever.
bool is_under_sized(const Review& review, model::Resource resource, double risk);

/// Of those that beat ours, the one that reserved least.
std::optional<Recommender> better_than_ours(const Finding& finding, model::Resource resource);

/// The name of that, "promise" if we only broke that, or nothing.
std::string_view lost_to(const Finding& finding, model::Resource resource,
                         std::optional<double> promise);

/// One pod's recorded usage under every rule but today's. `step` is the forecast's. Nothing for a
/// resource of which the trace is too short. With no `chart_points` there is no chart, and `bands`
/// may be empty.
model::PerResource<std::optional<Finding>> review_trace(const history::Trace& trace,
                                                        const Requests& ours, const Bands& bands,
                                                        Duration step, size_t chart_points);

void add_fixed_sizes(const history::Trace& trace, const model::Settings& settings,
                     model::PerResource<std::optional<Finding>>& findings);

/// Fills in `vpa_trials`.
void try_vpa_tunings(const history::Trace& trace, Duration step,
                     model::PerResource<std::optional<Finding>>& findings);

}  // namespace na::backtest
