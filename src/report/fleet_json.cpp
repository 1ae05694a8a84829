#include "report/fleet_json.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "report/hpas.h"

namespace na::report {
namespace {

using backtest::Finding;
using backtest::Recommender;
using backtest::Review;
using json::Value;
using model::Resource;

using ShownRules = std::vector<Recommender>;

Value total_json(const Total& total) {
  return {{"cores", total.amount.cpu / 1e3},
          {"gib", total.amount.memory / model::kGi},
          {"monthlyCost", total.monthly_cost},
          {"cpuShort", total.risk.cpu},
          {"memoryBadDays", total.risk.memory}};
}

Value subtotals_json(const Fleet& fleet, const ShownRules& rules, std::string Review::* by) {
  Value out = Value::array();
  for (const Subtotal& one : subtotals_of(fleet, by)) {
    Value& entry = out.emplace_back(Value{{"name", one.name}, {"containers", one.containers}});
    for (const Recommender rule : rules) {
      if (const auto& total = one.rules[rule]) entry["totals"][name_of(rule)] = total_json(*total);
    }
  }
  return out;
}

Value finding_json(const Fleet& fleet, const ShownRules& rules, const Review& review,
                   Resource resource) {
  const Finding& finding = *review.findings[resource];
  const double per_unit = amounts_per_unit(resource);
  Value out{{"meanUsage", finding.mean_usage / per_unit},
            {"peak", finding.peak / per_unit},
            {"underSized", fleet.is_under_sized(review, resource)},
            {"rules", Value::object()}};
  for (const Recommender rule : rules) {
    const std::optional<backtest::Outcome>& outcome = finding.rules[rule];
    if (!outcome) continue;
    Value& entry = out["rules"][name_of(rule)];
    entry = {{"request", static_cast<double>(outcome->request) / per_unit},
             {"meanRequest", outcome->mean_request / per_unit},
             {"meanReserved", outcome->reserved() / per_unit}};
    entry.update(to_json(outcome->score));
    if (rule == Recommender::kOurs)
      out["wouldApply"] = static_cast<double>(outcome->applied()) / per_unit;
    // Only one kind of risk is measured for it.
    if (rule == Recommender::kFixed) {
      entry.erase("unmet");
      entry.erase(resource == Resource::kCpu ? "badDays" : "short");
    }
  }
  if (finding.fixed) out["fixed"] = to_json(*finding.fixed, resource);
  if (finding.raises_risk(resource)) out["raisesRisk"] = true;
  if (const auto winner = lost_to(finding, resource, fleet.promise); !winner.empty())
    out["lostTo"] = winner;
  if (!finding.hold.empty())
    out["heldBy"] = {{"reason", finding.hold}, {"message", finding.hold_explained}};
  for (const auto& [name, value, why] : finding.chain)
    out["chain"].push_back({{"step", name}, {"value", value}, {"why", why}});
  if (finding.chart) out["chart"] = chart_json(*finding.chart, per_unit);
  return out;
}

Value review_json(const Fleet& fleet, const ShownRules& rules, const Review& review) {
  Value out{{"namespace", review.ns},
            {"workload", review.workload},
            {"container", review.container},
            {"replicas", review.replicas},
            {"underSized", fleet.is_under_sized(review)},
            {"monthlyFreed", fleet.monthly_freed(review)},
            {"monthlySaving", fleet.monthly_freed(review)},  // Its released name.
            {"oomKills", Value::array()}};
  if (!review.team.empty()) out["team"] = review.team;
  if (const auto& start = review.start_up)
    out["startUp"] = {{"seconds", seconds(start->length)},
                      {"cpuLimit", static_cast<double>(start->limit) / 1e3}};
  for (const Instant at : review.oom_kills) out["oomKills"].push_back(unix_seconds(at));
  for (const Resource resource : model::kResources) {
    if (review.findings[resource])
      out[name_of(resource)] = finding_json(fleet, rules, review, resource);
  }
  return out;
}

Value nodes_json(const Fleet& fleet) {
  Value out;
  const NodeTotal today = fleet.node_total(0);
  for (size_t rule = 0; rule < kNodeRules.size(); ++rule) {
    const NodeTotal total = fleet.node_total(rule);
    out["totals"][kNodeRules.at(rule)] = {
        {"nodes", total.nodes},
        {"monthlyCost", total.monthly_cost},
        {"monthlySaving", today.monthly_cost - total.monthly_cost},
        {"cpuShort", total.cpu_short},
        {"movesPerDay", total.moves}};
  }
  for (const PoolNodes& pool : fleet.pools) {
    Value& entry = out["pools"].emplace_back(
        Value{{"name", pool.name},
              {"cores", static_cast<double>(pool.allocatable.cpu) / 1e3},
              {"gib", static_cast<double>(pool.allocatable.memory) / model::kGi},
              {"pods", pool.pods},
              {"simulatedPods", pool.simulated_pods},
              {"nodesNow", pool.nodes_now}});
    for (size_t rule = 0; rule < kNodeRules.size(); ++rule)
      entry["rules"][kNodeRules.at(rule)] = {{"nodes", pool.rules.at(rule).mean_nodes},
                                             {"filledBy", pool.filled_by(rule)}};
  }
  return out;
}

}  // namespace

std::string json_text(const Value& value) {
  return printable(json::dump(value), std::string::npos);
}

Value to_json(const backtest::Score& score) {
  return {{"reserved", score.reserved},
          {"short", score.time_short},
          {"unmet", score.unmet},
          {"badDays", score.bad_days},
          {"changesPerDay", score.changes_per_day}};
}

Value to_json(const sizing::FixedSize& fixed, Resource resource) {
  Value out{{"request", static_cast<double>(fixed.size.request) / amounts_per_unit(resource)},
            {"quantity", format(resource, fixed.size.request)},
            {"days", fixed.days},
            {"testedDays", fixed.days / 2}};
  if (fixed.size.limit != fixed.written.limit) out["limit"] = format(resource, fixed.size.limit);
  if (fixed.risk) out["risk"] = *fixed.risk;
  if (fixed.held_by) out["heldBy"] = name_of(*fixed.held_by);
  if (const std::string note = fixed.note(); !note.empty()) out["note"] = note;
  return out;
}

Value to_json(const Fleet& fleet) {
  const Value none = Value::array();
  Value out{{"title", fleet.title},
            {"facts", fleet.facts},
            {"notes", fleet.notes},
            {"promisedRisk", fleet.promise ? Value(*fleet.promise) : Value()},
            {"prices",
             {{"coreHour", fleet.prices.hourly.cpu},
              {"gibHour", fleet.prices.hourly.memory},
              {"currency", fleet.prices.currency}}},
            {"baseline", name_of(fleet.baseline())},
            {"totals", Value::object()},
            {"containers", none},
            {"skipped", none}};
  const ShownRules rules = fleet.rules();
  for (const Recommender rule : rules) {
    if (const auto total = total_of(fleet, rule)) out["totals"][name_of(rule)] = total_json(*total);
  }
  if (!fleet.team_label.empty()) {
    out["teamLabel"] = fleet.team_label;
    out["byNamespace"] = subtotals_json(fleet, rules, &Review::ns);
    out["byTeam"] = subtotals_json(fleet, rules, &Review::team);
  }
  if (!fleet.pools.empty()) out["nodes"] = nodes_json(fleet);
  for (const backtest::HpaReview& review : fleet.hpas)
    out["hpas"].push_back(to_json(review, fleet.prices));
  for (const Review& review : fleet.reviews)
    out["containers"].push_back(review_json(fleet, rules, review));
  for (const auto& [ns, workload, reason, requested, team] : fleet.skipped) {
    out["skipped"]
        .emplace_back(Value{{"namespace", ns}, {"workload", workload}, {"reason", reason}})
        .update(requested_json(requested));
    if (!team.empty()) out["skipped"].back()["team"] = team;
  }
  if (fleet.managed) out["managed"] = fleet.managed->to_json();
  return out;
}

}  // namespace na::report
