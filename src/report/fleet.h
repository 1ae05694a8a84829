#pragma once

#include "backtest/hpa_backtest.h"
#include "backtest/review.h"
#include "report/chart_json.h"
#include "report/managed_share.h"
#include "report/nodes.h"
#include "report/table.h"

namespace na::report {

struct Prices {
  model::PerResource<double> hourly{0.032, 0.004};  ///< For a core, and for a GiB.
  std::string currency = "$";

  /// Of millicores or bytes, for 730 hours.
  double monthly(model::Resource resource, double amount) const;
};

struct Skipped {
  std::string ns;
  std::string workload;
  std::string reason;
  Requested requested;  ///< By its running pods.
  std::string team;
};

/// Everything in one report.
struct Fleet {
  std::string title;
  std::vector<std::string> facts;  ///< What was read, and when.
  std::vector<std::string> notes;  ///< What limits the figures.
  std::vector<backtest::Review> reviews;
  std::vector<Skipped> skipped;
  Prices prices;
  std::optional<double> promise;
  bool live = false;             ///< The page asks its server for newer data.
  std::vector<PoolNodes> pools;  ///< Empty if nodes were not counted.
  std::vector<backtest::HpaReview> hpas;
  std::optional<ManagedShare> managed;  ///< For a scan.
  std::string team_label;

  NodeTotal node_total(size_t rule) const;

  /// Those of the reviews' rules that say something: the template's only if some pod differs from
  /// it, and the fixed size only if some container has one.
  std::vector<backtest::Recommender> rules() const;
  /// What freed requests are counted against: the templates, today's requests while those are the
  /// same, or VPA's where neither is known.
  backtest::Recommender baseline() const;
  bool is_under_sized(const backtest::Review& review, model::Resource resource) const;
  bool is_under_sized(const backtest::Review& review) const;
  double monthly_freed(const backtest::Review& review, model::Resource resource) const;
  double monthly_freed(const backtest::Review& review) const;

  /// Under-sized first, the worst on top; then by the price of the requests that are freed.
  void rank();
};

/// What one rule reserved for all of today's pods, on average over the backtest.
struct Total {
  model::PerResource<double> amount;
  model::PerResource<double> risk;  ///< The mean over containers.
  double monthly_cost = 0;
};

using ReviewFilter = std::function<bool(const backtest::Review&)>;

/// Nothing if no container was sized by this rule.
std::optional<Total> total_of(const Fleet& fleet, backtest::Recommender rule,
                              const ReviewFilter& only = {});

/// The containers of one namespace or team.
struct Subtotal {
  std::string name;  ///< Empty for those of no team.
  size_t containers = 0;
  backtest::PerRecommender<std::optional<Total>> rules;
};

/// By `ns` or by `team`, in order of name.
std::vector<Subtotal> subtotals_of(const Fleet& fleet, std::string backtest::Review::* by);

/// The share of CPU time that these settings promise to keep to, if any.
std::optional<double> promise_of(const model::Settings& settings);

std::string render_fleet(const Fleet& fleet, Format format);

/// What a live page fetches.
std::string page_data(const Fleet& fleet);

}  // namespace na::report
