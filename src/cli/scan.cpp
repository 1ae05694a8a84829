#include "cli/scan.h"

#include "api/crd/autoscaler.h"
#include "base/system.h"
#include "base/text.h"
#include "cli/flags.h"
#include "cli/parallel.h"
#include "cli/progress.h"
#include "cli/scan_nodes.h"
#include "forecast/chronos/model_clients.h"
#include "scan/hpa_review.h"
#include "scan/managed.h"
#include "scan/manifests.h"
#include "scan/scanner.h"

namespace na::cli {
namespace {

void gather(kube::Client& client, const scan::Inventory& inventory, ScanResults& results,
            report::Fleet& fleet) {
  report::ManagedShare& share = fleet.managed.emplace();
  for (auto&& [target, result] : std::views::zip(inventory.targets, results)) {
    if (result && inventory.with_vpa.contains(target.key())) {
      share.leave_out("VerticalPodAutoscaler", "a VPA changes its pods",
                      scan::requested_by(target));
    } else if (result) {
      share += result->managed;
    }
    const auto known = inventory.teams.find(target.key());
    const std::string team = known != inventory.teams.end() ? known->second : "";
    if (result) {
      for (backtest::Review& review : result->reviews) review.team = team;
      fleet.reviews.append_range(result->reviews | std::views::as_rvalue);
      if (result->hpa)
        fleet.hpas.emplace_back(*result->hpa).patch = scan::average_value_patch(client, target);
    } else {
      fleet.skipped.emplace_back(target.ns, format(model::WorkloadName{target.kind, target.name}),
                                 result.error().message, scan::requested_by(target), team);
    }
  }
  for (const report::Skipped& skipped : fleet.skipped)
    share.leave_out("Skipped", "the workloads that are listed as skipped", skipped.requested);
  std::ranges::stable_sort(fleet.skipped, {}, &report::Skipped::ns);
}

bool resizes_everything(const api::Spec& spec) {
  if (!spec.resize || spec.resize->container_name != "*") return false;
  const auto& listed = spec.resize->resources;
  return !listed || listed->cpu.has_value() == listed->memory.has_value();
}

/// Before the scan, which may take minutes.
Result<> check_manifests(const ScanOptions& options, const api::Spec& spec) {
  std::error_code absent;
  if (std::filesystem::equivalent(options.manifests, options.sizing.manifest, absent))
    return fail("--manifests would overwrite {}, which --manifest reads", options.manifests);
  if (spec.metrics && spec.metrics->type == api::SourceType::kPrometheus &&
      spec.metrics->prometheus && !spec.metrics->prometheus->query.empty()) {
    return fail(
        "{}: spec.metrics.prometheus.query cannot serve other workloads; remove it, or --manifests",
        options.sizing.manifest);
  }
  return {};
}

Result<> write_manifests(const std::string& path, const scan::Inventory& inventory,
                         const ScanResults& results, const api::Spec& spec,
                         const scan::Prometheus& prometheus, scan::ManifestChoices choices) {
  std::vector<const model::Target*> targets;
  size_t taken = 0;
  for (const auto& [target, result] : std::views::zip(inventory.targets, results)) {
    const bool has_one = inventory.autoscaled.contains(target.key());
    if (result && has_one) ++taken;
    if (result && !has_one) targets.push_back(&target);
  }
  NA_TRY(write_file(path, manifests_for(targets, spec, prometheus, choices)));
  fmt::println(stderr, "Wrote {} to {}{}", counted(targets.size(), "NeuralAutoscaler"), path,
               taken > 0 ? fmt::format("; {} had one already", counted(taken, "workload")) : "");
  if (prometheus.url_for_operator.empty() && !spec.metrics) {
    print_problem(
        "warning",
        "they read metrics-server and start without history, as the operator cannot reach "
        "Prometheus as you did; for history, set their spec.metrics.prometheus.url");
  }
  return {};
}

Result<> judge(const report::Fleet& fleet, const ScanResults& results) {
  NA_TRY(check_all_read(results));
  if (!fleet.reviews.empty()) return {};
  return fail("every workload was skipped; `neural-autoscaler doctor` checks the set-up");
}

}  // namespace

ScanResults scan_all(scan::Scanner& scanner, const std::vector<model::Target>& targets,
                     const std::vector<scan::Pool>& pools, size_t concurrency) {
  std::set<std::optional<size_t>> simulated;
  for (const scan::Pool& pool : pools)
    simulated.insert_range(pool.sample | std::views::transform(&scan::Pool::Pods::target));
  ScanResults results(targets.size());
  Progress progress("Scanning " + counted(targets.size(), "workload"));
  std::atomic<size_t> done = 0;
  for_each_in_parallel(targets.size(), concurrency, [&](size_t i) {
    results[i] = scanner.scan_workload(targets[i], simulated.contains(i));
    progress.show(++done, targets.size());
  });
  return results;
}

Result<> check_all_read(const ScanResults& results) {
  const auto failed = [](const auto& result) {
    return !result && result.error().kind != ErrorKind::kNoData;
  };
  if (const auto first = std::ranges::find_if(results, failed); first != results.end()) {
    return fail("{} of {} could not be read: {}", std::ranges::count_if(results, failed),
                counted(results.size(), "workload"), first->error().message);
  }
  return {};
}

Result<> run_scan(const ScanOptions& options) {
  const auto [spec, settings] = NA_TRY(sizing_from(options.sizing));
  if (!options.manifests.empty()) NA_TRY(check_manifests(options, spec));
  backtest::WorkloadBacktest::Options backtest{settings};
  const bool coexist = options.sizing.manifest.empty() && !options.sizing.with_hpa;
  if (coexist) backtest.settings.with_hpa = model::WithHpa::kCoexist;
  const auto model = NA_TRY(load_model(options.model, backtest.settings.model));
  std::optional<chronos::ImmediateModelClient> model_client;
  if (model) backtest.forecasters = forecast::with_model(model_client.emplace(*model));

  const auto connection = NA_TRY(connect(options.cluster));
  backtest.support = NA_TRY(scan::read_resize_support(connection->client));
  const scan::Inventory inventory = NA_TRY(take_inventory(connection->client, options.filter));
  if (inventory.targets.empty() && inventory.skipped.empty())
    return fail("no workload matches; check --namespace, --selector and --context");
  if (options.format == report::Format::kHtml) {
    size_t containers = 0;
    for (const model::Target& target : inventory.targets)
      containers += backtest::typical_containers(target).size();
    backtest.chart_points = report::chart_points_for(containers);
  }

  http::Client http;
  const scan::Prometheus prometheus =
      NA_TRY(open_prometheus(options.prometheus, connection->client, http));
  fmt::println(stderr, "Reading history from {}", prometheus.name);
  const auto scanner =
      NA_TRY(scan::Scanner::start(prometheus, {backtest, options.history, options.step}));
  report::Fleet fleet{.notes = inventory.notes, .skipped = inventory.skipped};
  Result<std::vector<scan::Pool>> pools;
  // CSV has no place for nodes.
  if (options.simulated_pods > 0 && options.format != report::Format::kCsv)
    pools = scan::read_pools(connection->client, inventory.targets, options.simulated_pods);
  if (!pools) {
    fleet.notes.push_back("Nodes are not counted, as that takes a list of all nodes and pods: " +
                          pools.error().message);
    pools.emplace();
  }
  ScanResults results = scan_all(*scanner, inventory.targets, *pools, options.concurrency);
  count_nodes(*pools, inventory.targets, results, scanner->step(), options.nodes, backtest.settings,
              fleet);

  gather(connection->client, inventory, results, fleet);
  fleet.title = "What right-sizing would have done";
  fleet.facts = {"Cluster " + connection->config.server.host};
  fleet.prices = options.prices;
  fleet.promise = report::promise_of(backtest.settings);
  fleet.team_label = options.filter.team_label;
  scanner->describe(fleet);
  if (fleet.baseline() == backtest::Recommender::kTemplate) {
    fleet.notes.emplace_back(
        "The operator has resized some pods, so savings, under-sizing and the nodes of \"today\" "
        "are "
        "counted from the templates");
  }
  if (!resizes_everything(spec)) {
    fleet.notes.emplace_back(
        "These figures are for both resources of every container, but --manifest resizes less");
  }
  fleet.rank();
  fmt::print("{}", render_fleet(fleet, options.format));
  if (!options.manifests.empty())
    NA_TRY(write_manifests(options.manifests, inventory, results, spec, prometheus,
                           {coexist, !settings.memory_is_listed}));
  return judge(fleet, results);
}

}  // namespace na::cli
