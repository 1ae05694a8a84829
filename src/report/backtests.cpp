#include "report/backtests.h"

#include <algorithm>

#include "base/text.h"
#include "forecast/daily_peaks.h"
#include "report/fleet_json.h"
#include "report/simulation.h"

namespace na::report {
namespace {

using backtest::kRecommendersOfFiles;
using backtest::Recommender;
using backtest::Score;
using model::Resource;
using Backtests = std::span<const backtest::Review>;

static_assert(forecast::DailyPeaks::kAimedDaysShort == 0.05);
constexpr std::string_view kLegend = R"(
RESERVED is mean request over mean usage. SHORT is the share of time that usage was above the
request, UNMET the share of usage above it, and BAD DAYS the share of days with any such sample.
Our learned memory margin aims to keep bad days below 5%.
The first two days of a series are not scored (the first half, if it is shorter than four).
)";

std::string summary_table(Backtests backtests) {
  Rows rows{{"RESOURCE", "SET", "SERIES", "RULE", "RESERVED", "SHORT", "UNMET", "BAD DAYS",
             "CHANGES/DAY"}};
  for (const auto& [resource, set, series, scores, tuned_vpa] : summarise(backtests)) {
    for (const Recommender rule : kRecommendersOfFiles) {
      const Score& s = scores[rule];
      auto& row = rows.emplace_back(3);
      if (rule == kRecommendersOfFiles.front())
        row = {std::string(name_of(resource)), set, std::to_string(series)};
      row.insert(row.end(),
                 {std::string(name_of(rule)), times(s.reserved), percent(s.time_short),
                  percent(s.unmet), percent(s.bad_days), fmt::format("{:.1f}", s.changes_per_day)});
    }
  }
  return aligned(rows);
}

std::string fixed_table(Backtests backtests) {
  std::map<std::pair<Resource, std::string>, std::vector<Score>> sets;
  for (const backtest::Review& review : backtests) {
    for (const Resource resource : model::kResources) {
      if (const auto& finding = review.findings[resource]; finding && finding->fixed)
        sets[{resource, review.ns}].push_back(finding->rules[Recommender::kFixed]->score);
    }
  }
  Rows rows{{"RESOURCE", "SET", "SERIES", "RESERVED", "RISK"}};
  for (const auto& [key, scores] : sets) {
    const Score all = combine(scores);
    rows.push_back({std::string(name_of(key.first)), key.second, std::to_string(scores.size()),
                    times(all.reserved), percent(all.risk(key.first))});
  }
  if (sets.empty()) return "";
  return "\nOne fixed size for each series, with its risk on days that it was not computed "
         "from:\n" +
         aligned(rows);
}

/// What ours reserved beyond usage, over what the tuned VPA did.
double waste_over(const backtest::TunedVpa& vpa, const Score& ours) {
  return (ours.reserved - 1) / (vpa.cost - 1);
}

std::string tuned_table(Backtests backtests) {
  Rows rows{{"RESOURCE", "SET", "RESERVED", "OUR WASTE OVER IT", "NEAREST SETTING", "ITS RISK"}};
  for (const auto& [resource, set, series, scores, vpa] : summarise(backtests)) {
    if (!vpa) continue;
    rows.push_back({std::string(name_of(resource)), set, times(vpa->cost),
                    times(waste_over(*vpa, scores[Recommender::kOurs])),
                    describe(vpa->nearest.tuning), percent(vpa->nearest.risk)});
  }
  return rows.size() == 1
             ? ""
             : "\nVPA, tuned with hindsight to the risk that we ran:\n" + aligned(rows);
}

std::string loss_table(Backtests backtests, const model::Settings& settings) {
  Rows rows{{"SERIES", "RESOURCE", "RESERVED", "RISK", "LOST TO", "RESERVED", "RISK"}};
  for (const auto& [name, resource, ours, winner, theirs] :
       find_losses(backtests, promise_of(settings))) {
    auto& row = rows.emplace_back(std::vector{name, std::string(name_of(resource)),
                                              times(ours.reserved), percent(ours.risk(resource))});
    if (!winner) {
      row.insert(row.end(), {"the promise", "", percent(*promise_of(settings))});
    } else {
      row.insert(row.end(), {std::string(name_of(*winner)), times(theirs.reserved),
                             percent(theirs.risk(resource))});
    }
  }
  if (rows.size() == 1) return "\nWe lose on no series.\n";
  return "\nWhere we lose (RISK is time short for CPU, and bad days for memory):\n" + aligned(rows);
}

std::string skipped_table(std::span<const Skipped> skipped) {
  Rows rows{{"SERIES", "SET", "REASON"}};
  for (const auto& [set, name, reason, requested, team] : skipped)
    rows.push_back({name, set, reason});
  return skipped.empty() ? "" : "\nSkipped:\n" + aligned(rows);
}

backtest::PerRecommender<Score> scores_of(const backtest::Finding& finding) {
  backtest::PerRecommender<Score> scores;
  for (const Recommender rule : kRecommendersOfFiles) scores[rule] = finding.rules[rule]->score;
  return scores;
}

json::Value by_rule(const backtest::PerRecommender<Score>& scores) {
  json::Value rules;
  for (const Recommender rule : kRecommendersOfFiles) rules[name_of(rule)] = to_json(scores[rule]);
  return rules;
}

std::string backtests_json(const BacktestReport& report, const model::Settings& settings) {
  const Backtests backtests = report.reviews;
  const json::Value none = json::Value::array();
  json::Value out{{"sets", none},
                  {"series", none},
                  {"losses", none},
                  {"skipped", none},
                  {"notes", report.notes}};
  for (const auto& [resource, set, series, scores, tuned_vpa] : summarise(backtests)) {
    out["sets"].push_back({{"set", set},
                           {"resource", name_of(resource)},
                           {"series", series},
                           {"rules", by_rule(scores)}});
    if (!tuned_vpa) continue;
    out["sets"].back()["tunedVpa"] = {
        {"reserved", tuned_vpa->cost},
        {"wasteOverIt", waste_over(*tuned_vpa, scores[Recommender::kOurs])},
        {"nearest", to_json(tuned_vpa->nearest.tuning)}};
  }
  for (const backtest::Review& review : backtests) {
    for (const Resource resource : model::kResources) {
      if (!review.findings[resource]) continue;
      out["series"].push_back({{"name", review.workload},
                               {"set", review.ns},
                               {"resource", name_of(resource)},
                               {"stepSeconds", seconds(review.step)},
                               {"rules", by_rule(scores_of(*review.findings[resource]))}});
      if (const auto& fixed = review.findings[resource]->fixed)
        out["series"].back()["fixed"] = to_json(*fixed, resource);
    }
  }
  for (const backtest::Loss& loss : find_losses(backtests, promise_of(settings))) {
    out["losses"].push_back({{"name", loss.name},
                             {"resource", name_of(loss.resource)},
                             {"to", loss.winner ? name_of(*loss.winner) : "promise"}});
  }
  for (const auto& [set, name, reason, requested, team] : report.skipped)
    out["skipped"].push_back({{"name", name}, {"set", set}, {"reason", reason}});
  return json_text(out) + '\n';
}

std::string backtests_csv(Backtests backtests) {
  Rows rows{{"series", "set", "resource", "rule", "reserved", "short", "unmet", "bad_days",
             "changes_per_day"}};
  for (const backtest::Review& review : backtests) {
    for (const Resource resource : model::kResources) {
      if (!review.findings[resource]) continue;
      for (const Recommender rule : kRecommendersOfFiles) {
        auto& row = rows.emplace_back(std::vector{review.workload, review.ns,
                                                  std::string(name_of(resource)),
                                                  std::string(name_of(rule))});
        for (const json::Value& figure : to_json(review.findings[resource]->rules[rule]->score))
          row.push_back(fmt::format("{:.6g}", figure.get<double>()));
      }
    }
  }
  return as_csv(rows);
}

}  // namespace

std::string render_backtests(const BacktestReport& report, const model::Settings& settings,
                             Format format) {
  const Backtests backtests = report.reviews;
  if (format == Format::kJson) return backtests_json(report, settings);
  if (format == Format::kCsv) return backtests_csv(backtests);
  if (backtests.empty())
    return "No series has enough samples to be scored.\n" + skipped_table(report.skipped);
  std::string text = fmt::format("{}{}{}{}{}{}", summary_table(backtests), fixed_table(backtests),
                                 tuned_table(backtests), loss_table(backtests, settings),
                                 skipped_table(report.skipped), kLegend);
  for (const std::string& note : report.notes) text += printable(note) + ".\n";
  return text;
}

std::string render_decisions(const history::Trace& trace, const backtest::Requests& requests) {
  using Row = history::Trace::Row;
  std::vector<std::pair<const Row*, model::PerResource<model::Amount>>> decisions;
  for (const auto& [row, request] : std::views::zip(trace.rows, requests))
    decisions.emplace_back(&row, request);
  for (const Row& row : trace.strays)
    decisions.emplace_back(&row,
                           row.at < trace.rows.front().at ? requests.front() : requests.back());
  std::ranges::sort(decisions, {}, [](const auto& decision) { return decision.first->position; });
  std::string text = "timestamp,cpu_request,memory_request\n";
  for (const auto& [row, request] : decisions) {
    fmt::format_to(std::back_inserter(text), "{},{},{}\n", unix_seconds(row->at),
                   trace.has.cpu ? static_cast<double>(request.cpu) / 1e3 : 0,
                   trace.has.memory ? request.memory : 0);
  }
  return text;
}

}  // namespace na::report
