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

constexpr std::array kShown{Recommender::kToday, Recommender::kOurs, Recommender::kVpa,
                            Recommender::kKrr};

constexpr std::string_view kFleetLegend = R"(
Each cell is the request now, then the backtest: mean request over mean usage, and risk. Risk is the
share of time above the request for CPU, and of days with any such moment for memory. Totals and
FREES are the price of the backtest's mean requests, times today's pods, with every resize granted.
Requests that are freed save nothing until a node goes.
)";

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
  return fmt::format("{} {:>6.2f}x {:>5.1f}%", format(resource, outcome.request),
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
  if (!review.findings[resource]->hold.empty()) notes.push_back(review.findings[resource]->hold);
  return fmt::format("{}", fmt::join(notes, ", "));
}

std::string container_table(const Fleet& fleet) {
  Rows rows{{"NAMESPACE", "WORKLOAD", "CONTAINER", "PODS", "", "TODAY", "OURS", "VPA", "KRR",
             fmt::format("FREES {}/MONTH", fleet.prices.currency), "NOTE"}};
  std::map<std::string, std::string> holds;
  for_each_finding(fleet, [&](const Review& review, Resource resource, const Finding& finding) {
    auto& row = rows.emplace_back(std::vector{review.ns, review.workload, review.container,
                                              std::to_string(review.replicas),
                                              std::string(name_of(resource))});
    for (const Recommender rule : kShown) row.push_back(cell_of(*finding.rules[rule], resource));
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
    const auto* rule =
        std::ranges::find(kShown, winner, [](Recommender one) { return name_of(one); });
    rows.push_back({review.ns, review.workload, review.container, std::string(name_of(resource)),
                    cell_of(*finding.rules[Recommender::kOurs], resource), std::string(winner),
                    rule == kShown.end() ? percent(*fleet.promise)
                                         : cell_of(*finding.rules[*rule], resource)});
  });
  return rows.size() == 1 ? "\nWe lose on no container.\n" : "\nWhere we lose:\n" + aligned(rows);
}

std::string skipped_table(const Fleet& fleet) {
  Rows rows{{"NAMESPACE", "WORKLOAD", "REASON", "CORES", "GiB"}};
  for (const auto& [ns, workload, reason, requested] : fleet.skipped)
    rows.push_back({ns, workload, reason, cores_cell(requested), gib_cell(requested)});
  return (rows.size() == 1 ? "" : "\nSkipped:\n" + aligned(rows)) +
         (fleet.managed ? fleet.managed->rest_table() : "");
}

std::string total_table(const Fleet& fleet) {
  Rows rows{
      {"REQUESTS", "CORES", "GiB", fleet.prices.currency + "/MONTH", "CPU RISK", "MEMORY RISK"}};
  for (const Recommender rule : kShown) {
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
                               loss_table(fleet) + skipped_table(fleet) + total_table(fleet);
  if (fleet.managed) text += fleet.managed->summary() + ".\n";
  for (const auto* lines : {&fleet.facts, &fleet.notes}) {
    for (const std::string& line : *lines) text += printable(line) + ".\n";
  }
  return text;
}

std::string fleet_csv(const Fleet& fleet) {
  Rows rows{{"namespace", "workload", "container", "pods", "resource", "rule", "request",
             "mean_request", "reserved", "short", "unmet", "bad_days", "changes_per_day",
             "monthly_cost", "note"}};
  for_each_finding(fleet, [&](const Review& review, Resource resource, const Finding& finding) {
    const double per_unit = amounts_per_unit(resource);
    for (const Recommender rule : kShown) {
      const auto& [request, mean, score, pod_extra] = *finding.rules[rule];
      auto& row = rows.emplace_back(
          std::vector{review.ns, review.workload, review.container, std::to_string(review.replicas),
                      std::string(name_of(resource)), std::string(name_of(rule))});
      for (const double figure :
           {static_cast<double>(request) / per_unit, mean / per_unit, score.reserved,
            score.time_short, score.unmet, score.bad_days, score.changes_per_day,
            fleet.prices.monthly(resource, mean * static_cast<double>(review.replicas))})
        row.push_back(fmt::format("{:.12g}", figure));
      row.push_back(note_on(fleet, review, resource));
    }
  });
  for (const auto& [ns, workload, reason, requested] : fleet.skipped) {
    auto& row = rows.emplace_back(std::vector{ns, workload});
    row.resize(rows.front().size());
    row.back() = "skipped: " + reason;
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
