#include "cli/simulate.h"

#include <set>

#include "backtest/fleet/rules.h"
#include "base/system.h"
#include "cli/hpa_flags.h"
#include "cli/parallel.h"
#include "cli/progress.h"
#include "cli/replay_inputs.h"
#include "cli/shared_flags.h"
#include "forecast/chronos/model_clients.h"
#include "report/simulation.h"
#include "usage_files/usage_file.h"

namespace na::cli {
namespace {

using model::Resource;

constexpr std::array<std::string_view, 4> kSimulatedRules{"ours", "vpa", "krr", "templates"};
constexpr size_t kMostSimulatedPods = 200'000;

struct SimulateOptions {
  std::vector<std::string> paths;
  usage_files::ReadOptions reading;
  SizingFlags sizing;
  ModelFlags model;
  std::optional<int> replicas;
  HpaFlags hpa;
  model::PerResource<std::optional<model::Amount>> requests;
  simulator::NodePool::Options nodes{{16'000, 64 * model::kGi}};
  bool daily_releases = false;
  bool tune_vpa = false;
  std::vector<std::string> rules{kSimulatedRules.begin(), kSimulatedRules.end()};
  std::string placements;
  report::Format format = report::Format::kTable;
};

/// A fleet that lacked one of its files would be another fleet, so any that cannot be read is an
/// error.
Result<std::vector<history::Trace>> read_traces(const SimulateOptions& options,
                                                std::vector<std::string>& notes) {
  std::vector<history::Trace> traces;
  std::set<std::string> names;
  for (const Input& input : NA_TRY(find_inputs(options.paths, options.reading))) {
    if (std::error_code absent;
        std::filesystem::equivalent(input.file, options.placements, absent) && !input.doubtful)
      return fail("--placements would overwrite {}", input.file.string());
    usage_files::Warnings warnings;
    auto read = usage_files::read_usage_file(input.file, options.reading, &warnings);
    if (!read && !input.doubtful) return std::unexpected(read.error());
    for (const std::string& warning : warnings)
      notes.push_back(fmt::format("{}: {}", input.file.string(), warning));
    if (!read) notes.push_back("passing over " + read.error().message);
    for (history::Trace& trace : read.value_or(std::vector<history::Trace>())) {
      const std::string own = read->size() == 1 ? "" : '/' + trace.name;
      trace.name = input.file.stem().string() + own;
      if (names.contains(trace.name))
        trace.name = std::filesystem::path(input.file).replace_extension().string() + own;
      if (!names.insert(trace.name).second) return fail("{} is given twice", input.file.string());
      traces.push_back(std::move(trace));
    }
  }
  if (traces.empty()) return fail("no file could be read: {}", fmt::join(notes, "; "));
  return traces;
}

Result<backtest::Fleet> fleet_of(const SimulateOptions& options, std::vector<std::string>& notes) {
  constexpr simulator::Requests kDefaultTemplate{1000, model::kGi};
  const std::vector<history::Trace> traces = NA_TRY(read_traces(options, notes));
  const int replicas = options.replicas.value_or(10);
  if (traces.size() * replicas > kMostSimulatedPods)
    return fail("{} series with --replicas {} are more than {} pods", traces.size(), replicas,
                kMostSimulatedPods);
  backtest::Fleet fleet{.nodes = options.nodes, .daily_releases = options.daily_releases};
  if (NA_TRY(add_traces(fleet, traces, {.replicas = replicas})))
    notes.emplace_back(
        "The series are of different days, so they were moved by whole days to start together");
  for (backtest::FleetWorkload& workload : fleet.workloads) {
    for (const Resource resource : model::kResources) {
      const model::Amount node = fleet.nodes.size[resource];
      const model::Amount& request = workload.requests[resource] =
          options.requests[resource].value_or(
              workload.sized[resource] ? std::min(kDefaultTemplate[resource], node) : 0);
      if (resource == Resource::kCpu && options.hpa.given())
        NA_TRY(put_under_hpa(options.hpa, workload));
      if (request <= node) continue;
      return fail("--template-{0} {1} is more than --node-{0} {2}", name_of(resource),
                  format(resource, request), format(resource, node));
    }
  }
  if (fleet.most_pods() > kMostSimulatedPods)
    return fail("{} series at --max-replicas are more than {} pods", traces.size(),
                kMostSimulatedPods);
  return fleet;
}

report::TunedVpas tuned_vpas(const std::vector<backtest::VpaTrial>& trials,
                             const backtest::FleetScore& ours, const model::Settings& settings) {
  return {tune_vpa(trials, ours.time_short.cpu),
          report::promise_of(settings).transform(
              [&](double promise) { return tune_vpa(trials, promise); })};
}

Result<> check_flags(const SimulateOptions& options) {
  NA_TRY(check_hpa(options.hpa, options.requests.cpu));
  if (options.hpa.given() && (options.replicas || options.tune_vpa))
    return fail(
        "an HPA sets the replicas and VPA leaves its CPU alone, so --replicas and --tune-vpa do "
        "not apply");
  if (!options.hpa.given() && (options.sizing.with_hpa || options.sizing.replicas_ahead))
    return fail("--with-hpa and --replicas-ahead need --hpa-target or --hpa-average-value");
  const bool with_ours = options.rules.front() == "ours";
  if (!with_ours && (options.tune_vpa || !options.placements.empty()))
    return fail("--rules must include ours for --tune-vpa or --placements");
  return {};
}

Result<> run_simulate(const SimulateOptions& options) {
  const model::Settings settings = NA_TRY(sizing_from(options.sizing)).backtest;
  NA_TRY(check_flags(options));
  std::vector<std::string> notes;
  const backtest::Fleet fleet = NA_TRY(fleet_of(options, notes));
  if (options.tune_vpa &&
      std::ranges::none_of(fleet.workloads, [](const auto& one) { return one.sized.cpu; }))
    return fail("--tune-vpa tunes CPU, and no series has any");
  for (const std::string& note : notes) print_problem("warning", note);
  // Before the simulation, which may take minutes.
  std::string placements(report::kPlacementsHeader);
  if (!options.placements.empty()) NA_TRY(write_file(options.placements, placements));

  const auto model = NA_TRY(load_model(options.model, settings.model));
  std::optional<chronos::ImmediateModelClient> model_client;
  const forecast::Factory forecasters =
      model ? forecast::with_model(model_client.emplace(*model)) : forecast::without_model;
  backtest::PlacementSink sink;
  if (!options.placements.empty())
    sink = std::bind_front(report::add_placement, std::ref(placements));
  const auto simulate = [&](const std::string& rule) {
    if (rule == "ours") return simulate_ours(fleet, settings, forecasters, sink);
    if (rule == "vpa") return simulate_vpa(fleet);
    return rule == "krr" ? simulate_krr(fleet) : simulate_templates(fleet);
  };

  report::SimulationReport report{fleet, std::vector<report::SimulatedRule>(options.rules.size())};
  std::vector<backtest::VpaTrial> trials(options.tune_vpa ? backtest::vpa_tunings().size() : 0);
  const size_t runs = report.rules.size() + trials.size();
  Progress progress("Simulating " + counted(fleet.pods(), "pod"));
  std::atomic<size_t> done = 0;
  for_each_in_parallel(runs, usable_cores(), [&](size_t i) {
    if (i < report.rules.size()) {
      report.rules[i] = {options.rules[i], simulate(options.rules[i])};
    } else {
      const backtest::VpaTuning tuning = backtest::vpa_tunings()[i - report.rules.size()];
      const backtest::FleetScore score = simulate_vpa(fleet, tuning);
      trials[i - report.rules.size()] = {tuning, score.time_short.cpu, score.node_hours};
    }
    progress.show(++done, runs);
  });
  if (options.tune_vpa) report.tuned = tuned_vpas(trials, report.rules.front().score, settings);
  if (options.format == report::Format::kJson) report.notes = std::move(notes);
  if (!options.placements.empty()) NA_TRY(write_file(options.placements, placements));
  fmt::print("{}", render_simulation(report, options.format));
  return {};
}

/// In their usual order.
Result<std::vector<std::string>> parse_rules(const std::string& list) {
  std::set<std::string> chosen;
  for (const std::string_view item : split(list, ',')) {
    const std::string name = lower_case(trim(item));
    if (!std::ranges::contains(kSimulatedRules, name))
      return fail("{} is not one of {}", excerpt(trim(item)), fmt::join(kSimulatedRules, ", "));
    chosen.insert(name);
  }
  std::vector<std::string> rules{kSimulatedRules.begin(), kSimulatedRules.end()};
  std::erase_if(rules, [&](const std::string& rule) { return !chosen.contains(rule); });
  return rules;
}

void add_fleet(Flags& flags, SimulateOptions& options) {
  flags.add("--replicas", "N", options.replicas, number_within(1, 100'000),
            "The pods of each series. Default: 10");
  flags.add("--template-cpu", "CORES", options.requests.cpu, amount_above_zero(Resource::kCpu),
            "What a pod requests before it is sized. Default: 1");
  flags.add("--template-memory", "SIZE", options.requests.memory,
            amount_above_zero(Resource::kMemory), "The same for memory. Default: 1Gi");
  flags.add("--node-cpu", "CORES", options.nodes.size.cpu, amount_above_zero(Resource::kCpu),
            "What a node has for these pods. Default: 16");
  flags.add("--node-memory", "SIZE", options.nodes.size.memory,
            amount_above_zero(Resource::kMemory), "The same for memory. Default: 64Gi");
  add_node_autoscaler(flags, options.nodes);
  flags.add_switch("--daily-releases", options.daily_releases,
                   "Each workload replaces all of its pods once a day");
}

}  // namespace

Action define_simulate(Flags& flags) {
  const auto options = std::make_shared<SimulateOptions>();
  add_usage_paths(flags, options->paths);
  add_fleet(flags, *options);
  add_sizing(flags, options->sizing);
  flags.add("--strategy", "NAME", options->sizing.strategy, one_of(model::kStrategies),
            "InPlace (the default), InPlaceOrMove, InPlaceOrRollout or Rollout");
  flags.add("--node-room", "POLICY", options->sizing.node_room, one_of(model::kNodeRoomPolicies),
            "Keep (the default), or Release to cut each pod to its need of the moment");
  flags.add("--memory-headroom", "HOLDER", options->sizing.memory_headroom,
            one_of(model::kMemoryHeadrooms),
            "Pod (the default), or Node to let a node's pods share one margin");
  add_hpa(flags, options->hpa);
  flags.add("--with-hpa", "POLICY", options->sizing.with_hpa, one_of(model::kWithHpaPolicies),
            "Yield (the default), or Coexist to size CPU beside that HPA");
  flags.add_switch("--replicas-ahead", options->sizing.replicas_ahead,
                   "Raise that HPA's minimum ahead of the load");
  flags.add("--rules", "NAMES", options->rules, parse_rules,
            "Which to run. Default: ours,vpa,krr,templates");
  flags.add_switch("--tune-vpa", options->tune_vpa,
                   "Also search VPA's percentile and margin for CPU, with hindsight");
  flags.add_text("--placements", "FILE", options->placements,
                 "Write where each of our pods was, and what it asked for");
  add_reading(flags, options->reading);
  add_model(flags, options->model);
  add_output(flags, options->format, Html::kNo);
  flags.set_example(
      "simulate usage/ --replicas 12 --template-cpu 2 --tune-vpa\n"
      "simulate usage/ --strategy InPlaceOrMove --node-start-up 2m --daily-releases");
  return [options] { return run_simulate(*options); };
}

}  // namespace na::cli
