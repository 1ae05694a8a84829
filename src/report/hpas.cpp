#include "report/hpas.h"

#include <cmath>

#include "base/text.h"
#include "report/fleet_json.h"

namespace na::report {
namespace {

using backtest::HpaOutcome;
using backtest::HpaReview;
using backtest::HpaRule;
using backtest::ReplicaScore;

constexpr std::string_view kHpaLegend = R"(
Each row is a model of the HPA on the total load: plain, with withHPA: Coexist, with replicasAhead,
with both, and sized freely under an AverageValue target. REPLICAS and CORES are means, and OVERLOADED
is the share of time above 1.25 times the target. SHORT is the share above the request.
)";

std::string name_of(HpaRule rule) { return std::string(name_in(backtest::kHpaRules, rule)); }

std::string percent_more(double ours, double plain) {
  return fmt::format("{:+.1f}%", 100 * (ours / plain - 1));
}

/// Over all series, so that a long or a large one counts for more; but `reserved` counts each once.
struct HpaTotal {
  HpaRule rule{};
  double replica_hours = 0;
  double overloaded_hours = 0;
  double most_replicas = 0;  ///< Over the plain HPA's, on any one series.
  double reserved = 0;       ///< Over the plain HPA's; a geometric mean.
};

std::vector<HpaTotal> hpa_totals(const std::vector<HpaReview>& reviews) {
  std::vector<HpaTotal> totals;
  for (const HpaOutcome& first : reviews.front().backtest->outcomes) {
    HpaTotal& total = totals.emplace_back(first.rule);
    for (const HpaReview& review : reviews) {
      const ReplicaScore& plain = review.backtest->outcomes.front().score;
      const ReplicaScore& score = review.backtest->find(first.rule)->score;
      total.replica_hours += score.replicas * score.hours;
      total.overloaded_hours += score.overloaded * score.hours;
      total.most_replicas = std::max(total.most_replicas, score.replicas / plain.replicas);
      total.reserved += std::log(score.cores / plain.cores) / static_cast<double>(reviews.size());
    }
    total.reserved = std::exp(total.reserved);
  }
  return totals;
}

std::string hpa_total_table(const std::vector<HpaReview>& reviews) {
  Rows rows{{"ALL SERIES", "REPLICA-HOURS", "OVER PLAIN", "WORST SERIES", "RESERVED",
             "HOURS OVERLOADED"}};
  const std::vector<HpaTotal> totals = hpa_totals(reviews);
  for (const HpaTotal& total : totals) {
    rows.push_back({name_of(total.rule), fmt::format("{:.0f}", total.replica_hours),
                    percent_more(total.replica_hours, totals.front().replica_hours),
                    percent_more(total.most_replicas, 1), times(total.reserved),
                    fmt::format("{:.1f}", total.overloaded_hours)});
  }
  return '\n' + aligned(rows) + "\nRESERVED is CPU over the plain HPA's, as a geometric mean.\n";
}

std::string hpa_table(const std::vector<HpaReview>& reviews,
                      const std::vector<std::string>& names) {
  Rows rows{names};
  rows.front().insert(rows.front().end(), {"RULE", "REPLICAS", "OVER PLAIN", "CORES", "OF PLAIN",
                                           "OVERLOADED", "SHORT", "RESIZES/POD/DAY"});
  for (const HpaReview& review : reviews) {
    if (!review.backtest) continue;
    const ReplicaScore& plain = review.backtest->outcomes.front().score;
    for (const auto& [rule, score, cpu_short, resizes] : review.backtest->outcomes) {
      rows.push_back(
          {review.ns, review.workload, name_of(rule), fmt::format("{:.1f}", score.replicas),
           percent_more(score.replicas, plain.replicas), fmt::format("{:.2f}", score.cores),
           times(score.cores / plain.cores), percent(score.overloaded), percent(cpu_short),
           fmt::format("{:.1f}", resizes)});
    }
  }
  return rows.size() == 1 ? "" : aligned(rows) + std::string(kHpaLegend);
}

std::string hpa_csv(const std::vector<HpaReview>& reviews) {
  Rows rows{{"set", "series", "rule", "template_cpu", "hours", "replicas", "cores", "overloaded",
             "short", "resizes_per_day"}};
  for (const HpaReview& review : reviews) {
    for (const auto& [rule, score, cpu_short, resizes] : review.backtest->outcomes) {
      auto& row = rows.emplace_back(std::vector{review.ns, review.workload, name_of(rule)});
      for (const double figure :
           {static_cast<double>(review.request) / 1e3, score.hours, score.replicas, score.cores,
            score.overloaded, cpu_short, resizes})
        row.push_back(fmt::format("{:.6g}", figure));
    }
  }
  return as_csv(rows);
}

std::string cores_freed(const ReplicaScore& ours, const ReplicaScore& plain, const Prices& prices) {
  const double cores = plain.cores - ours.cores;
  return fmt::format("{} {:.2f} cores ({}{:.2f} a month)", cores < 0 ? "taken another" : "freed",
                     std::abs(cores), prices.currency,
                     prices.monthly(model::Resource::kCpu, std::abs(cores) * 1e3));
}

void add_backtest_advice(const HpaReview& review, const Prices& prices,
                         std::vector<std::string>& advice) {
  const backtest::HpaBacktest& backtest = *review.backtest;
  const ReplicaScore& plain = backtest.outcomes.front().score;
  if (const HpaOutcome* coexist = backtest.find(HpaRule::kCoexist))
    advice.push_back("withHPA: Coexist would have " + cores_freed(coexist->score, plain, prices));
  if (!review.why_not_sized.empty())
    advice.push_back("No saving in CPU requests is shown, since " + review.why_not_sized);
  if (const auto& lower = backtest.lower_minimum) {
    advice.push_back(fmt::format(
        "Its minimum of {} is more than the load needed 95% of the time; {} would have {}, and "
        "been overloaded {} of the time against {}",
        review.hpa.own_minimum(), lower->replicas, cores_freed(lower->score, plain, prices),
        percent(lower->score.overloaded), percent(plain.overloaded)));
  }
  if (backtest.above_maximum > 0) {
    advice.push_back(fmt::format(
        "Its maximum of {} was too few {} of the time; the peak called for {}",
        review.hpa.max_replicas, percent(backtest.above_maximum), backtest.peak_replicas));
  }
  if (review.hpa.other_metrics + review.hpa.metrics.size() > 1)
    advice.emplace_back("These figures follow one CPU metric, and leave out its other metrics");
}

}  // namespace

std::vector<std::string> advice_on(const HpaReview& review, const Prices& prices) {
  std::vector<std::string> advice;
  if (review.hpa.at_maximum)
    advice.push_back(fmt::format("It is at its maximum of {} now, and wants more replicas",
                                 review.hpa.max_replicas));
  if (review.backtest) add_backtest_advice(review, prices, advice);
  if (review.patch.empty()) return advice;
  std::string line =
      "An AverageValue target scales at the same load, and lets CPU be sized at any count of "
      "replicas";
  if (const auto& backtest = review.backtest; backtest && review.why_not_sized.empty()) {
    line += "; that would have " + cores_freed(backtest->find(HpaRule::kAverageValue)->score,
                                               backtest->outcomes.front().score, prices);
  }
  advice.push_back(std::move(line));
  return advice;
}

std::string hpa_section(const Fleet& fleet) {
  std::string text = hpa_table(fleet.hpas, {"NAMESPACE", "WORKLOAD"});
  for (const HpaReview& review : fleet.hpas) {
    const std::vector<std::string> advice = advice_on(review, fleet.prices);
    if (advice.empty()) continue;
    text +=
        printable(fmt::format("HPA {} of {} in {}:", review.hpa.name, review.workload, review.ns),
                  std::string::npos) +
        '\n';
    for (const std::string& line : advice) text += fmt::format("  {}.\n", line);
    if (!review.patch.empty()) text += "    " + printable(review.patch, std::string::npos) + '\n';
  }
  return text.empty() ? "" : "\nBeside HPAs:\n" + text;
}

json::Value to_json(const ReplicaScore& score) {
  return {{"hours", score.hours},
          {"replicas", score.replicas},
          {"cores", score.cores},
          {"overloaded", score.overloaded}};
}

json::Value to_json(const HpaReview& review, const Prices& prices) {
  json::Value out{{"namespace", review.ns},
                  {"workload", review.workload},
                  {"name", review.hpa.name},
                  {"minReplicas", review.hpa.own_minimum()},
                  {"maxReplicas", review.hpa.max_replicas},
                  {"request", static_cast<double>(review.request) / 1e3},
                  {"startUpSeconds", seconds(review.start_up)},
                  {"advice", advice_on(review, prices)},
                  {"rules", json::Value::object()}};
  if (!review.patch.empty()) out["averageValuePatch"] = review.patch;
  if (!review.backtest) return out;
  out["peakReplicas"] = review.backtest->peak_replicas;
  out["aboveMaximum"] = review.backtest->above_maximum;
  if (const auto& lower = review.backtest->lower_minimum) out["lowerMinimum"] = lower->replicas;
  for (const auto& [rule, score, cpu_short, resizes] : review.backtest->outcomes) {
    json::Value& entry = out["rules"][name_of(rule)] = to_json(score);
    entry.update({{"short", cpu_short}, {"resizesPerDay", resizes}});
  }
  return out;
}

std::string render_hpa_replay(const Fleet& fleet, Format format) {
  if (format == Format::kCsv) return hpa_csv(fleet.hpas);
  if (format == Format::kTable) {
    return hpa_table(fleet.hpas, {"SET", "SERIES"}) +
           "The first two days are not scored (the first half, if there are fewer than four).\n" +
           hpa_total_table(fleet.hpas);
  }
  json::Value out{{"notes", fleet.notes}};
  for (const HpaReview& review : fleet.hpas) out["hpas"].push_back(to_json(review, fleet.prices));
  for (const HpaTotal& total : hpa_totals(fleet.hpas)) {
    out["totals"][name_of(total.rule)] = {{"replicaHours", total.replica_hours},
                                          {"overloadedHours", total.overloaded_hours},
                                          {"worstReplicasOverPlain", total.most_replicas},
                                          {"reservedOverPlain", total.reserved}};
  }
  return json_text(out) + '\n';
}

}  // namespace na::report
