#include "cli/export.h"

#include "api/crd/autoscaler.h"
#include "cli/scan_flags.h"
#include "cli/shared_flags.h"
#include "exports/writers.h"

namespace na::cli {
namespace {

using exports::SizeChange;
using exports::WorkloadChanges;

struct ExportOptions {
  ScanOptions scan;
  std::optional<model::WorkloadName> workload;
  std::string kustomize;
  std::string helm_values;
  std::vector<exports::ValuesKey> values_keys;
  std::vector<std::string> edit;
  int least_days = 7;
  bool from_status = false;
  bool dry_run = false;

  bool has_destination() const {
    return !kustomize.empty() || !helm_values.empty() || !edit.empty();
  }
};

/// For each target, its fixed sizes or why it has none.
using FixedSizes = std::vector<Result<std::vector<SizeChange>>>;

std::vector<SizeChange> sizes_in(const scan::ScanResult& result) {
  std::vector<SizeChange> sizes;
  for (const backtest::Review& review : result.reviews) {
    for (const model::Resource resource : model::kResources) {
      if (const auto& finding = review.findings[resource]; finding && finding->fixed)
        sizes.emplace_back(review.container, resource, *finding->fixed);
    }
  }
  return sizes;
}

Result<sizing::FixedSize> size_in(const api::FixedStatus& status, model::Resource resource,
                                  model::Size written) {
  sizing::FixedSize fixed{written, written, model::reason_named(status.held_by),
                          status.risk_percent.transform([](double risk) { return risk / 100; }),
                          static_cast<int>(status.days.value_or(0))};
  fixed.size.request = amount_of(resource, NA_TRY(Quantity::parse(status.request)));
  if (!status.limit.empty())
    fixed.size.limit = amount_of(resource, NA_TRY(Quantity::parse(status.limit)));
  return fixed;
}

Result<std::vector<SizeChange>> sizes_in_status(const scan::Inventory& inventory,
                                                const model::Target& target) {
  const auto autoscaler = inventory.autoscalers.find(target.key());
  if (autoscaler == inventory.autoscalers.end()) return fail("it has no NeuralAutoscaler");
  const api::Status status = autoscaler->second->status.unpack();
  if (status.last_fetch_time < wall_clock() - kDay)
    return fail("its NeuralAutoscaler has read no usage in the last day");
  std::vector<SizeChange> sizes;
  for (const api::ContainerStatus& container : status.containers) {
    const model::Container* written = find_container(target.template_containers, container.name);
    for (const model::Resource resource : model::kResources) {
      const auto& figures = resource == model::Resource::kCpu ? container.cpu : container.memory;
      if (written == nullptr || !figures || !figures->fixed) continue;
      sizes.emplace_back(container.name, resource,
                         NA_TRY(size_in(*figures->fixed, resource, written->spec[resource])));
    }
  }
  return sizes;
}

Result<ScanResults> scan_for_export(const ExportOptions& options, const model::Settings& settings,
                                    kube::Client& client, const scan::Inventory& inventory) {
  const ScanOptions& input = options.scan;
  backtest::WorkloadBacktest::Options backtest{settings};
  backtest.support = NA_TRY(scan::read_resize_support(client));
  // Where a chart keeps its HPA's target cannot be known.
  backtest.converts_hpas =
      options.helm_values.empty() && (settings.with_hpa == model::WithHpa::kCoexist ||
                                      (input.sizing.manifest.empty() && !input.sizing.with_hpa));
  http::Client http;
  const scan::Prometheus prometheus = NA_TRY(open_prometheus(input.prometheus, client, http));
  fmt::println(stderr, "Reading history from {}", prometheus.name);
  const auto scanner =
      NA_TRY(scan::Scanner::start(prometheus, {backtest, input.history, input.step}));
  return scan_all(*scanner, inventory.targets, {}, input.concurrency);
}

Result<scan::Inventory> inventory_for(const ExportOptions& options, Connection& connection) {
  NA_TRY(scan::read_resize_support(connection.client));
  scan::Filter filter = options.scan.filter;
  if (options.workload && filter.namespaces.empty() && !options.scan.all_namespaces)
    filter.namespaces = {connection.namespace_or_default("")};
  scan::Inventory inventory = NA_TRY(take_inventory(connection.client, filter));
  if (const auto& name = options.workload) {
    std::erase_if(inventory.targets, [&](const model::Target& target) {
      return target.name != name->name || !is_same_kind(target.kind, name->kind);
    });
    const auto skipped =
        std::ranges::find(inventory.skipped, format(*name), &report::Skipped::workload);
    if (inventory.targets.empty() && skipped != inventory.skipped.end())
      return fail("{} is left out: {}", skipped->workload, skipped->reason);
  }
  if (inventory.targets.empty())
    return fail("no workload matches; check its name, --namespace, --selector and --context");
  return inventory;
}

std::vector<WorkloadChanges> changes_from(const scan::Inventory& inventory, FixedSizes sizes,
                                          int least_days) {
  std::vector<WorkloadChanges> workloads;
  for (auto&& [target, own] : std::views::zip(inventory.targets, sizes)) {
    if (inventory.with_vpa.contains(target.key()))
      print_problem("warning",
                    target.key() + " has a VPA, which overrides its manifest until it is Off");
    if (own && own->empty()) own = fail("a fixed size needs two days of history");
    if (own) {
      workloads.push_back(exports::changes_for(target, *std::move(own), least_days));
    } else {
      print_problem("warning",
                    fmt::format("leaving out {}: {}", target.key(), own.error().message));
    }
  }
  return workloads;
}

Result<exports::FileEdits> edits_for(const ExportOptions& options,
                                     std::vector<WorkloadChanges>& workloads) {
  exports::FileEdits edits;
  // A status may be older than the HPA.
  for (WorkloadChanges& workload : workloads) {
    if (options.from_status)
      workload.leave("an HPA scales on a share of this request", &SizeChange::needs_hpa_change);
  }
  if (!options.kustomize.empty()) NA_TRY(write_components(options.kustomize, workloads, edits));
  if (!options.helm_values.empty())
    NA_TRY(write_helm_values(options.helm_values, options.values_keys, workloads, edits));
  if (options.edit.empty()) return edits;
  for (const std::string& warning : NA_TRY(edit_manifests(options.edit, workloads, edits)))
    print_problem("warning", "passing over " + warning);
  return edits;
}

std::string export_note(const WorkloadChanges& workload, const SizeChange& size) {
  if (!size.left.empty()) return size.left;
  if (!size.is_due() || !size.needs_hpa_change) return size.fixed.note();
  const exports::HpaChange& change = workload.hpa_changes.front();
  return fmt::format("HPA {} goes from {}% to {} a pod, which scales at the same load",
                     workload.hpa, change.percent(),
                     format(model::Resource::kCpu, change.average_value));
}

std::string export_table(const std::vector<WorkloadChanges>& workloads, report::Format style) {
  report::Rows rows{{"namespace", "workload", "container", "resource", "template", "fixed", "limit",
                     "risk", "days", "result", "note"}};
  for (const WorkloadChanges& workload : workloads) {
    for (const SizeChange& size : workload.sizes) {
      const auto quantity = [&](model::Amount amount) {
        return amount > 0 ? format(size.resource, amount) : "";
      };
      const sizing::FixedSize& fixed = size.fixed;
      const char* result = fixed.changes() ? "skip" : "keep";
      rows.push_back({workload.ns, format(workload.name), size.container,
                      std::string(name_of(size.resource)), quantity(fixed.written.request),
                      quantity(fixed.size.request), quantity(fixed.size.limit),
                      fixed.risk.transform(report::percent).value_or(""),
                      std::to_string(fixed.days), size.is_due() ? "change" : result,
                      export_note(workload, size)});
    }
  }
  return render(rows, style);
}

Result<> run_export(const ExportOptions& options) {
  if (options.dry_run && !options.has_destination())
    return fail("--dry-run needs --kustomize, --helm-values or --edit");
  const model::Settings settings = NA_TRY(sizing_from(options.scan.sizing)).backtest;
  const auto connection = NA_TRY(connect(options.scan.cluster));
  const scan::Inventory inventory = NA_TRY(inventory_for(options, *connection));
  ScanResults results;
  FixedSizes sizes;
  if (options.from_status) {
    for (const model::Target& target : inventory.targets)
      sizes.push_back(sizes_in_status(inventory, target));
  } else {
    results = NA_TRY(scan_for_export(options, settings, connection->client, inventory));
    for (const Result<scan::ScanResult>& result : results)
      sizes.push_back(result.transform(sizes_in));
  }
  std::vector<WorkloadChanges> workloads =
      changes_from(inventory, std::move(sizes), options.least_days);
  if (workloads.empty()) return fail("no workload has a fixed size, so nothing was written");

  const exports::FileEdits edits = NA_TRY(edits_for(options, workloads));
  // The diff has stdout to itself, so that it can be saved or applied.
  fmt::print(options.dry_run ? stderr : stdout, "{}", export_table(workloads, options.scan.format));
  (void)std::fflush(stdout);
  if (options.dry_run) {
    fmt::print("{}", NA_TRY(edits.diff()));
  } else if (options.has_destination()) {
    fmt::println(stderr, "Changed {}.", counted(NA_TRY(edits.write()), "file"));
  } else {
    fmt::println(stderr, "To write these sizes, add --kustomize, --helm-values or --edit.");
  }
  NA_TRY(check_all_read(results));
  const auto sizes_of_all =
      workloads | std::views::transform(&WorkloadChanges::sizes) | std::views::join;
  if (options.has_destination() && std::ranges::none_of(sizes_of_all, &SizeChange::is_due) &&
      std::ranges::any_of(sizes_of_all, [](const SizeChange& size) { return !size.left.empty(); }))
    return fail("every change was skipped; the table says why");
  return {};
}

}  // namespace

Action define_export(Flags& flags) {
  const auto options = std::make_shared<ExportOptions>();
  flags.add("WORKLOAD", "", options->workload, model::parse_workload_name,
            "Only this one, such as deploy/api");
  const Flag edit = flags.add_repeated(
      "--edit", "PATH",
      [&into = options->edit](const std::string& path) {
        into.push_back(path);
        return Result<>();
      },
      "Edit the manifests in this file or folder, keeping comments and layout");
  const Flag kustomize = flags
                             .add_text("--kustomize", "DIR", options->kustomize,
                                       "Write a kustomize component for each workload here")
                             .excludes(edit);
  const Flag helm = flags
                        .add_text("--helm-values", "FILE", options->helm_values,
                                  "Set the sizes in this values file, which may be new")
                        .excludes(edit)
                        .excludes(kustomize);
  flags
      .add_repeated(
          "--values-key", "WORKLOAD[:CONTAINER]=KEY",
          [&into = options->values_keys](const std::string& text) -> Result<> {
            into.push_back(NA_TRY(exports::parse_values_key(text)));
            return {};
          },
          "Where the chart takes a container's resources from. Default, for one container: "
          "resources")
      .needs(helm);
  flags.add_switch("--dry-run", options->dry_run, "Print the diff, and write nothing");
  flags.add("--min-days", "N", options->least_days, number_within(2, 365),
            "Cut nothing with fewer days of history. Default: 7");
  flags.add_switch("--from-status", options->from_status,
                   "Take the operator's fixed sizes, with its settings, and need no Prometheus");
  add_output(flags, options->scan.format, Html::kNo);
  add_scan_input(flags, options->scan);
  flags.set_example(
      "export -n shop --edit apps/shop --dry-run\nexport -n shop --kustomize sizes\n"
      "export deploy/api -n shop --helm-values values.yaml");
  return [options] { return run_export(*options); };
}

}  // namespace na::cli
