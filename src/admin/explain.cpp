#include "admin/explain.h"

#include <algorithm>

#include "admin/explain_steps.h"
#include "base/text.h"
#include "cluster/api_discovery.h"
#include "cluster/target_finder.h"
#include "report/hpas.h"
#include "scan/hpa_review.h"
#include "scan/inventory.h"
#include "scan/scanner.h"
#include "sizing/scope.h"

namespace na::admin {
namespace {

using model::Resource;
using AutoscalerPointer = std::shared_ptr<const api::Autoscaler>;

/// Of several, the one that changes the pods.
AutoscalerPointer autoscaler_of(const cluster::Cluster& cluster, const model::Target& target) {
  auto all = cluster.autoscalers->all(
      [key = target.key()](const api::Autoscaler& one) { return one.workload == key; });
  std::ranges::stable_partition(all, [](const AutoscalerPointer& one) { return one->at_work; });
  return all.empty() ? nullptr : all.front();
}

std::string why_nothing_changes(const api::Autoscaler* autoscaler) {
  if (autoscaler == nullptr)
    return "nothing changes, as it has no NeuralAutoscaler; `scan --manifests` writes one";
  const api::Status status = autoscaler->status.unpack();
  const api::Condition* resized = find_condition(status.conditions, "Resized");
  if (resized == nullptr || resized->status == "True") return "";
  // These are about one resource of one pod, and the chain has them in place.
  const auto reason = model::reason_named(resized->reason);
  if (reason && category_of(*reason) == model::ReasonCategory::kInPlaceObstacle) return "";
  return fmt::format("{}: {}", resized->reason, resized->message);
}

std::string describe_floor(const api::ReplicasStatus& ahead) {
  return fmt::format(
      "Its floor of replicas is {}, for pods that take {} to be Ready; in a model of the last week "
      "it was overloaded {}% of the time against the plain HPA's {}%, with {}% more replicas",
      ahead.floor > 0 ? std::to_string(*ahead.floor) : "the HPA's own",
      format_duration(ahead.lead.value_or(0s)), *ahead.overloaded_percent,
      ahead.plain_overloaded_percent.value_or(0), ahead.extra_replicas_percent.value_or(0));
}

void describe_room(const api::Totals& totals, report::Fleet& fleet) {
  for (const Resource resource : model::kResources) {
    const bool is_cpu = resource == Resource::kCpu;
    if (const model::Amount kept = is_cpu ? totals.cpu_kept : totals.memory_kept; kept != 0) {
      fleet.facts.push_back(
          fmt::format("Its pods hold {} of {} above their need, as room for their nodes' peaks",
                      format(resource, kept), is_cpu ? "CPU" : "memory"));
    }
    if (totals.blocked[resource] == 0) continue;
    fleet.notes.push_back(
        fmt::format("Full nodes keep its pods {} short of {}; a restart, or strategy "
                    "InPlaceOrMove, would call for a node",
                    format(resource, totals.blocked[resource]), name_of(resource)));
  }
}

void describe_windows(const api::Status& status, const model::Settings& settings, Instant now,
                      report::Fleet& fleet) {
  if (status.mode == "CutsPaused") fleet.notes.emplace_back("Cuts are paused; growth goes on");
  if (!status.window.empty()) fleet.notes.push_back("Nothing is cut, for window " + status.window);
  for (const model::Window& window : settings.windows) {
    const std::optional<Instant> next = next_opening(window, now);
    fleet.facts.push_back(
        fmt::format("Window {} {}", window.name,
                    next ? "next opens at " + format_rfc3339(*next) : "does not open again"));
  }
}

void describe_status(const api::Autoscaler& autoscaler, Instant now, report::Fleet& fleet) {
  const api::Status status = autoscaler.status.unpack();
  fleet.facts.push_back(fmt::format(
      "NeuralAutoscaler {}{}", autoscaler.name,
      status.last_fetch_time ? ", as of " + format_rfc3339(*status.last_fetch_time) : ""));
  if (status.last_resize_time)
    fleet.facts.push_back("Last resized at " + format_rfc3339(*status.last_resize_time));
  if (status.history_start)
    fleet.facts.push_back("History was reset to start at " + format_rfc3339(*status.history_start));
  if (status.runs) {
    fleet.facts.push_back(fmt::format(
        "It is sized from {}, of which {} succeeded with enough samples",
        counted(status.runs->ended.value_or(0), "past run"), status.runs->sampled.value_or(0)));
  }
  for (const model::StartUpCpu& start : status.stored.start_ups) {
    fleet.facts.push_back(fmt::format(
        "Container {} takes {} to start, and needs a CPU limit of {} for that{}", start.container,
        format_duration(start.length), format(Resource::kCpu, start.limit),
        start.request > 0 ? "; its starts stall without as large a request" : ""));
  }
  for (const model::ProvenRequest& proven : status.stored.proven_requests) {
    fleet.facts.push_back(fmt::format("A canary of container {} passed with {} of {}",
                                      proven.container, format(proven.resource, proven.request),
                                      name_of(proven.resource)));
  }
  if (status.totals) describe_room(*status.totals, fleet);
  if (const auto& moves = status.stored.moves; moves && moves->day == align_down(now, kDay)) {
    fleet.facts.push_back(fmt::format(
        "{} moved today{}", counted(moves->count, "pod"),
        moves->pods.empty() ? "" : ", with pod " + moves->pods.front().name + " under way"));
  }
  if (const auto& ahead = status.replicas_ahead; ahead && ahead->overloaded_percent)
    fleet.facts.push_back(describe_floor(*ahead));
  for (const api::Condition& condition : status.conditions) {
    if (condition.status == "True" || condition.type == "Ready") continue;
    fleet.notes.push_back(
        fmt::format("{} is False ({}): {}", condition.type, condition.reason, condition.message));
  }
  if (status.conditions.empty() || status.last_fetch_time.value_or(now) < now - 1h) {
    fleet.notes.emplace_back(
        "The operator has not reported on it lately; `neural-autoscaler doctor` checks that it "
        "runs");
  }
}

Result<scan::ScanResult> backtest(kube::Client& kube, const ExplainOptions& options,
                                  const model::Target& target,
                                  backtest::WorkloadBacktest::Options backtest,
                                  report::Fleet& fleet) {
  http::Client http;
  backtest.chart_points = options.with_charts ? report::chart_points_for(1) : 0;
  const auto scanner = NA_TRY(scan::Scanner::start(
      NA_TRY(scan::open_prometheus(options.prometheus, kube, http)), {std::move(backtest)}));
  auto scanned = scanner->scan_workload(target);
  scanner->describe(fleet);
  return scanned;
}

void add_chains(const model::Target& target, const api::ContainerStatus& status,
                const model::Settings& settings, const std::string& why_unchanged,
                report::Fleet& fleet) {
  auto review = std::ranges::find(fleet.reviews, status.name, &backtest::Review::container);
  if (review == fleet.reviews.end()) {
    review = fleet.reviews.emplace(
        review, target.ns, format(model::WorkloadName{target.kind, target.name}), status.name,
        std::ranges::count_if(target.pods, &model::Pod::running));
  }
  const std::vector<model::Container> containers = backtest::typical_containers(target);
  const model::Container* container = find_container(containers, status.name);
  for (const Resource resource : model::kResources) {
    const auto& figures = resource == Resource::kCpu ? status.cpu : status.memory;
    if (!figures) continue;
    std::optional<backtest::Finding>& finding = review->findings[resource];
    if (!finding) finding.emplace();
    const model::ResourcePolicy policy =
        container != nullptr
            ? sizing::policy_for(*container, sizing::first_container(target, containers), resource,
                                 settings)
            : settings.policies[resource];
    finding->chain =
        explain_steps({resource, *figures, settings, policy, why_unchanged, wall_clock()});
  }
}

/// The page shows each chain beside a backtest, and takes its label from this first step.
void add_source_steps(const api::Autoscaler* autoscaler, report::Fleet& fleet) {
  const backtest::Step source =
      autoscaler != nullptr
          ? backtest::Step{"Source", "live",
                           "the operator's own figures, from the status of NeuralAutoscaler " +
                               autoscaler->name}
          : backtest::Step{"Source", "backtest",
                           "what the operator would decide for today's pods, worked out from "
                           "their history in Prometheus"};
  for (backtest::Review& review : fleet.reviews) {
    for (const Resource resource : model::kResources) {
      std::optional<backtest::Finding>& finding = review.findings[resource];
      if (finding && !finding->chain.empty()) finding->chain.insert(finding->chain.begin(), source);
    }
  }
}

}  // namespace

Result<report::Fleet> explain(kube::Client& kube, const ExplainOptions& options) {
  const model::ResizeSupport support = NA_TRY(scan::read_resize_support(kube));
  cluster::Cluster cluster;
  const std::set<std::string> unread = NA_TRY(scan::load_cluster(cluster, kube, {options.ns}));
  if (!options.workload.kind.is_known()) load_custom_owners(cluster, kube, options.ns);
  const auto target = cluster::TargetFinder(cluster).find(options.ns, options.workload);
  if (!target) return fail("{}; choose another namespace with -n", target.error().message);
  const AutoscalerPointer autoscaler = autoscaler_of(cluster, *target);
  if (autoscaler && !autoscaler->spec) {
    return fail("NeuralAutoscaler {} is invalid, so nothing changes: {}", autoscaler->name,
                autoscaler->spec.error().message);
  }

  const model::Settings settings =
      target->annotations.applied_to(autoscaler ? *autoscaler->spec->settings : model::Settings());
  report::Fleet fleet{.title = fmt::format("{} in {}", format(options.workload), options.ns),
                      .promise = report::promise_of(settings)};
  std::vector<api::ContainerStatus> containers;
  if (autoscaler) {
    describe_status(*autoscaler, wall_clock(), fleet);
    api::Status status = autoscaler->status.unpack();
    describe_windows(status, settings, wall_clock(), fleet);
    containers = std::move(status.containers);
  }
  if (unread.contains("neuralautoscalers"))
    fleet.notes.emplace_back("You may not list NeuralAutoscalers, so any that it has is not shown");
  std::optional<backtest::HpaReview> hpa = scan::review_hpa(*target);
  if (!autoscaler || options.with_charts || (hpa && hpa->request > 0)) {
    auto scanned =
        backtest(kube, options, *target, {.settings = settings, .support = support}, fleet);
    if (!scanned && !autoscaler) {
      return fail("{} has no NeuralAutoscaler that you can see, and no history to go by: {}",
                  format(options.workload), scanned.error().message);
    }
    if (scanned) {
      hpa = std::move(scanned->hpa);
      fleet.reviews = std::move(scanned->reviews);
    } else {
      fleet.notes.push_back(fmt::format("There is no {}: {}",
                                        options.with_charts ? "chart" : "backtest of its HPA",
                                        scanned.error().message));
    }
    if (!autoscaler) containers = std::move(scanned->containers);
  }
  if (hpa) fleet.hpas.emplace_back(*hpa).patch = scan::average_value_patch(kube, *target);
  for (const api::ContainerStatus& container : containers)
    add_chains(*target, container, settings, why_nothing_changes(autoscaler.get()), fleet);
  if (options.with_charts) add_source_steps(autoscaler.get(), fleet);
  return fleet;
}

std::string render_chains(const report::Fleet& fleet, report::Format format) {
  report::Rows all{{"container", "resource", "step", "value", "why"}};
  std::string text = printable(fleet.title) + '\n';
  for (const auto* lines : {&fleet.facts, &fleet.notes}) {
    for (const std::string& line : *lines) text += printable(line, 1000) + ".\n";
  }
  for (const backtest::Review& review : fleet.reviews) {
    for (const Resource resource : model::kResources) {
      if (!review.findings[resource] || review.findings[resource]->chain.empty()) continue;
      report::Rows rows;
      for (const auto& [name, value, why] : review.findings[resource]->chain) {
        rows.push_back({"  " + name, value, why});
        all.push_back({review.container, std::string(name_of(resource)), name, value, why});
      }
      text += fmt::format("\nContainer {}, {}\n{}", printable(review.container), name_of(resource),
                          report::aligned(rows));
    }
  }
  return format == report::Format::kCsv ? report::as_csv(all) : text + hpa_section(fleet);
}

}  // namespace na::admin
