#include <algorithm>

#include <fmt/ranges.h>

#include "base/text.h"
#include "report/fleet_json.h"
#include "report/hpas.h"
#include "report/page.h"

namespace na::report {
namespace {

using backtest::Finding;
using backtest::Recommender;
using backtest::Review;
using model::Resource;

constexpr std::string_view kFleetLegend = R"(
Each cell is a request, then the backtest: mean request over mean usage, and risk. Risk is the share
of time above the request for CPU, and of days with any such moment for memory.
OURS is what the operator would apply now. It moves with the forecast, so do not set it by hand.
FIXED is the size for a manifest, with its risk on days that it was not computed from.
VPA and KRR obey the same rules of QoS and heaps as we do.
Totals and FREES are the price of the backtest's mean requests, times today's pods, with every resize
granted. Requests that are freed save nothing until a node goes.
)";

/// In the order of the columns.
std::vector<Recommender> shown_rules(const Fleet& fleet) {
  using enum Recommender;
  const std::vector<Recommender> all = fleet.rules();
  std::vector<Recommender> shown{kTemplate, kToday, kOurs, kFixed, kVpa, kKrr};
  std::erase_if(shown, [&](Recommender rule) { return !std::ranges::contains(all, rule); });
  return shown;
}

std::string heading_of(Recommender rule) {
  std::string heading(name_of(rule));
  std::ranges::transform(heading, heading.begin(), [](char c) { return std::toupper(c); });
  return heading;
}

void for_each_finding(const Fleet& fleet, const auto& visit) {
  for (const Review& review : fleet.reviews) {
    for (const Resource resource : model::kResources) {
      if (review.findings[resource]) visit(review, resource, *review.findings[resource]);
    }
  }
}

std::string money(double amount) {
  return fmt::format("{:.2f}", std::abs(amount) < 0.005 ? 0 : amount);
}

std::string cell_of(const backtest::Outcome& outcome, Resource resource) {
  return fmt::format("{} {:>6.2f}x {:>5.1f}%", format(resource, outcome.applied()),
                     outcome.score.reserved, 100 * outcome.score.risk(resource));
}

std::string note_on(const Fleet& fleet, const Review& review, Resource resource) {
  std::vector<std::string> notes;
  if (fleet.is_under_sized(review, resource)) notes.emplace_back("under-sized");
  if (resource == Resource::kMemory && !review.oom_kills.empty())
    notes.push_back(counted(review.oom_kills.size(), "OOM kill"));
  if (resource == Resource::kCpu && review.start_up) {
    notes.push_back(fmt::format("starts in {} with {}", format_duration(review.start_up->length),
                                format(resource, review.start_up->limit)));
  }
  const Finding& finding = *review.findings[resource];
  if (!finding.hold.empty()) notes.push_back(finding.hold);
  if (const auto& ours = finding.rules[Recommender::kOurs];
      ours && ours->applied() != ours->request)
    notes.push_back("we want " + format(resource, ours->request));
  if (finding.fixed && finding.fixed->held_by == model::Reason::kHorizontalAutoscaler)
    notes.emplace_back("FIXED stays for its HPA; see export");
  if (finding.raises_risk(resource)) notes.emplace_back("risk rises");
  return fmt::format("{}", fmt::join(notes, ", "));
}

std::string container_table(const Fleet& fleet) {
  const std::vector<Recommender> shown = shown_rules(fleet);
  Rows rows{{"NAMESPACE", "WORKLOAD", "CONTAINER", "PODS", ""}};
  rows.front().append_range(shown | std::views::transform(heading_of));
  rows.front().insert(rows.front().end(),
                      {fmt::format("FREES {}/MONTH", fleet.prices.currency), "NOTE"});
  std::map<std::string, std::string> holds;
  for_each_finding(fleet, [&](const Review& review, Resource resource, const Finding& finding) {
    auto& row = rows.emplace_back(std::vector{review.ns, review.workload, review.container,
                                              std::to_string(review.replicas),
                                              std::string(name_of(resource))});
    for (const Recommender rule : shown) {
      const bool absent = rule == Recommender::kFixed && !finding.fixed;
      row.push_back(absent ? "" : cell_of(*finding.rules[rule], resource));
    }
    row.push_back(money(fleet.monthly_freed(review, resource)));
    row.push_back(note_on(fleet, review, resource));
    if (!finding.hold.empty()) holds.emplace(finding.hold, finding.hold_explained);
  });
  std::string text = aligned(rows) + std::string(kFleetLegend);
  for (const auto& [hold, explained] : holds) text += fmt::format("{}: {}.\n", hold, explained);
  return text;
}

std::string loss_table(const Fleet& fleet) {
  Rows rows{{"NAMESPACE", "WORKLOAD", "CONTAINER", "", "OURS", "LOST TO", "THEIRS"}};
  for_each_finding(fleet, [&](const Review& review, Resource resource, const Finding& finding) {
    const std::string_view winner = lost_to(finding, resource, fleet.promise);
    if (winner.empty()) return;
    auto rule = better_than_ours(finding, resource);
    if (rule == Recommender::kToday && finding.rules[Recommender::kTemplate])
      rule = Recommender::kTemplate;
    rows.push_back({review.ns, review.workload, review.container, std::string(name_of(resource)),
                    cell_of(*finding.rules[Recommender::kOurs], resource), std::string(winner),
                    rule ? cell_of(*finding.rules[*rule], resource) : percent(*fleet.promise)});
  });
  return rows.size() == 1 ? "\nWe lose on no container.\n" : "\nWhere we lose:\n" + aligned(rows);
}

std::string skipped_table(const Fleet& fleet) {
  Rows rows{{"NAMESPACE", "WORKLOAD", "REASON", "CORES", "GiB"}};
  for (const auto& [ns, workload, reason, requested, team] : fleet.skipped)
    rows.push_back({ns, workload, reason, cores_cell(requested), gib_cell(requested)});
  return (rows.size() == 1 ? "" : "\nSkipped:\n" + aligned(rows)) +
         (fleet.managed ? fleet.managed->rest_table() : "");
}

/// Nothing if it would only repeat the totals.
std::string subtotal_table(const Fleet& fleet, const char* heading, std::string Review::* by) {
  const std::vector<Subtotal> subtotals = subtotals_of(fleet, by);
  if (subtotals.size() < 2) return "";
  const Recommender baseline = fleet.baseline();
  const std::string without_us = heading_of(baseline);
  Rows rows{{heading, "CONTAINERS", without_us + " CORES", "OURS", without_us + " GiB", "OURS",
             fmt::format("FREES {}/MONTH", fleet.prices.currency), "CPU RISK", "MEMORY RISK"}};
  for (const Subtotal& one : subtotals) {
    const Total before = one.rules[baseline].value_or(Total());
    const Total ours = one.rules[Recommender::kOurs].value_or(Total());
    auto& row = rows.emplace_back(
        std::vector{one.name.empty() ? "(none)" : one.name, std::to_string(one.containers)});
    for (const double amount : {before.amount.cpu / 1e3, ours.amount.cpu / 1e3,
                                before.amount.memory / model::kGi, ours.amount.memory / model::kGi})
      row.push_back(fmt::format("{:.2f}", amount));
    row.insert(row.end(), {money(before.monthly_cost - ours.monthly_cost), percent(ours.risk.cpu),
                           percent(ours.risk.memory)});
  }
  return '\n' + aligned(rows);
}

std::string total_table(const Fleet& fleet) {
  Rows rows{
      {"REQUESTS", "CORES", "GiB", fleet.prices.currency + "/MONTH", "CPU RISK", "MEMORY RISK"}};
  for (const Recommender rule : shown_rules(fleet)) {
    const Total total = *total_of(fleet, rule);
    rows.push_back({std::string(name_of(rule)), fmt::format("{:.2f}", total.amount.cpu / 1e3),
                    fmt::format("{:.2f}", total.amount.memory / model::kGi),
                    money(total.monthly_cost), percent(total.risk.cpu),
                    percent(total.risk.memory)});
  }
  const auto under_sized = std::ranges::count_if(
      fleet.reviews, [&](const Review& review) { return fleet.is_under_sized(review); });
  return fmt::format("\n{}\n{} of {} under-sized today. Prices: {} a core-hour, {} a GiB-hour.\n",
                     aligned(rows), under_sized, counted(fleet.reviews.size(), "container"),
                     fleet.prices.hourly.cpu, fleet.prices.hourly.memory);
}

std::string node_tables(const Fleet& fleet) {
  if (fleet.pools.empty()) return "";
  const auto tenths = [](double nodes) {
    return fmt::format("{:.1f}", std::abs(nodes) < 0.05 ? 0 : nodes);
  };
  const std::string monthly = fleet.prices.currency + "/MONTH";
  Rows totals{
      {"SIZED BY", "NODES", "FEWER", monthly, "SAVES " + monthly, "CPU RISK", "MOVES/POD/DAY"}};
  Rows pools{{"POOL", "CORES", "GiB", "PODS", "NODES NOW"}};
  const NodeTotal today = fleet.node_total(0);
  for (size_t rule = 0; rule < kNodeRules.size(); ++rule) {
    const NodeTotal total = fleet.node_total(rule);
    totals.push_back({std::string(kNodeRules.at(rule)), tenths(total.nodes),
                      tenths(today.nodes - total.nodes), money(total.monthly_cost),
                      money(today.monthly_cost - total.monthly_cost), percent(total.cpu_short),
                      fmt::format("{:.2f}", total.moves)});
    pools.front().insert(pools.front().end(), {std::string(kNodeRules.at(rule)), "FILLED BY"});
  }
  for (const PoolNodes& pool : fleet.pools) {
    auto& row = pools.emplace_back(
        std::vector{pool.name, tenths(static_cast<double>(pool.allocatable.cpu) / 1e3),
                    tenths(static_cast<double>(pool.allocatable.memory) / model::kGi),
                    std::to_string(pool.pods), std::to_string(pool.nodes_now)});
    for (size_t rule = 0; rule < kNodeRules.size(); ++rule)
      row.insert(row.end(),
                 {tenths(pool.rules.at(rule).mean_nodes), std::string(pool.filled_by(rule))});
  }
  return fmt::format(
      "{}\n{}\nNodes are the mean over a simulation of these pools and this history. \"today\" has "
      "today's requests\n"
      "and the same node autoscaler, so what that alone would save is not counted as ours.\n\n",
      aligned(totals), aligned(pools));
}

std::string fleet_table(const Fleet& fleet) {
  std::string text = fleet.reviews.empty()
                         ? skipped_table(fleet)
                         : node_tables(fleet) + container_table(fleet) + hpa_section(fleet) +
                               loss_table(fleet) + skipped_table(fleet) +
                               subtotal_table(fleet, "NAMESPACE", &Review::ns) +
                               subtotal_table(fleet, "TEAM", &Review::team) + total_table(fleet);
  if (fleet.managed) text += fleet.managed->summary() + ".\n";
  for (const auto* lines : {&fleet.facts, &fleet.notes}) {
    for (const std::string& line : *lines) text += printable(line) + ".\n";
  }
  return text;
}

std::string fleet_csv(const Fleet& fleet) {
  Rows rows{{"namespace", "workload", "container", "pods", "resource", "rule", "request",
             "mean_request", "reserved", "short", "unmet", "bad_days", "changes_per_day",
             "monthly_cost", "note", "team", "would_apply"}};
  const std::vector<Recommender> shown = shown_rules(fleet);
  for_each_finding(fleet, [&](const Review& review, Resource resource, const Finding& finding) {
    const double per_unit = amounts_per_unit(resource);
    for (const Recommender rule : shown) {
      if (rule == Recommender::kFixed && !finding.fixed) continue;
      const auto& [request, mean, score, pod_extra, held_at] = *finding.rules[rule];
      auto& row = rows.emplace_back(
          std::vector{review.ns, review.workload, review.container, std::to_string(review.replicas),
                      std::string(name_of(resource)), std::string(name_of(rule))});
      for (const double figure :
           {static_cast<double>(request) / per_unit, mean / per_unit, score.reserved,
            score.time_short, score.unmet, score.bad_days, score.changes_per_day,
            fleet.prices.monthly(resource, mean * static_cast<double>(review.replicas))})
        row.push_back(fmt::format("{:.12g}", figure));
      // Only one kind of risk is measured for it.
      if (rule == Recommender::kFixed)
        row.at(10) = row.at(resource == Resource::kCpu ? 11 : 9) = "";
      row.insert(row.end(), {note_on(fleet, review, resource), review.team,
                             fmt::format("{:.12g}", static_cast<double>(held_at.value_or(request)) /
                                                        per_unit)});
    }
  });
  for (const auto& [ns, workload, reason, requested, team] : fleet.skipped) {
    auto& row = rows.emplace_back(std::vector{ns, workload});
    row.resize(rows.front().size() - 3);
    row.insert(row.end(), {"skipped: " + reason, team, ""});
  }
  return as_csv(rows);
}

}  // namespace

std::string page_data(const Fleet& fleet) {
  json::Value data = to_json(fleet);
  data["live"] = fleet.live;
  return json_text(data);
}

std::string render_fleet(const Fleet& fleet, Format format) {
  switch (format) {
    case Format::kTable: return fleet_table(fleet);
    case Format::kJson: return json_text(to_json(fleet)) + '\n';
    case Format::kCsv: return fleet_csv(fleet);
    case Format::kHtml: return page_with(page_data(fleet));
  }
  std::unreachable();
}

}  // namespace na::report
