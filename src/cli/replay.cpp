#include "cli/replay.h"

#include "base/system.h"
#include "base/text.h"
#include "cli/flags.h"
#include "cli/parallel.h"
#include "cli/progress.h"
#include "cli/replay_hpa.h"
#include "cli/replay_inputs.h"
#include "forecast/chronos/model_clients.h"
#include "report/backtests.h"
#include "usage_files/usage_file.h"

namespace na::cli {
namespace {

using model::Resource;

/// The series of one file or of all, in the form that the output needs.
struct Replayed {
  report::BacktestReport report;
  std::vector<std::string> warnings;
  bool finer_than_step = false;

  void add(Replayed other) {
    report.reviews.append_range(other.report.reviews | std::views::as_rvalue);
    report.skipped.append_range(other.report.skipped);
    warnings.append_range(other.warnings);
    finer_than_step = finer_than_step || other.finer_than_step;
  }
};

struct Replayer {
  const ReplayOptions& options;
  model::Settings settings;
  forecast::Factory forecasters;
  size_t file_count = 1;

  bool draws() const { return options.format == report::Format::kHtml; }

  Result<Replayed> replay(const Input& input) const {
    usage_files::Warnings warnings;
    const auto traces =
        NA_TRY(usage_files::read_usage_file(input.file, options.reading, &warnings));
    Replayed replayed;
    for (const std::string& warning : warnings)
      replayed.warnings.push_back(fmt::format("{}: {}", input.file.string(), warning));
    // The other files are taken to hold as many series as this one.
    const size_t points = draws() ? report::chart_points_for(file_count * traces.size()) : 0;
    for (const history::Trace& trace : traces) {
      const bool alone = traces.size() == 1;
      backtest::Bands bands;
      const backtest::Requests ours =
          backtest::replay_ours(trace, settings, forecasters, draws() ? &bands : nullptr);
      if (!options.decisions.empty()) {
        NA_TRY(
            write_file(options.decisions / (alone ? input.name : name_of_series(input, trace.name)),
                       report::render_decisions(trace, ours)));
      }
      replayed.add(score(trace, ours, bands, alone ? input.name.string() : trace.name,
                         alone ? input.set : input.name.string(), points));
    }
    return replayed;
  }

  Replayed score(const history::Trace& trace, const backtest::Requests& ours,
                 const backtest::Bands& bands, const std::string& name, const std::string& set,
                 size_t chart_points) const {
    const Duration step = settings.horizon.step;
    auto findings = review_trace(trace, ours, bands, step, chart_points);
    add_fixed_sizes(trace, settings, findings);
    if (options.tune_vpa) try_vpa_tunings(trace, step, findings);
    Replayed scored;
    for (const Resource resource : model::kResources) {
      if (!trace.has[resource] || findings[resource]) continue;
      scored.report.skipped.emplace_back(
          set, name,
          backtest::too_short(trace, resource)
              .value_or(
                  fmt::format("no time passes in its {} after the warm-up", name_of(resource))));
    }
    if (!findings.cpu && !findings.memory) return scored;
    scored.finer_than_step = findings.cpu && backtest::is_finer_than(trace, step);
    scored.report.reviews.push_back(
        {.ns = set, .workload = name, .findings = std::move(findings), .step = trace.step()});
    return scored;
  }

  std::vector<std::string> notes_on(const Replayed& all) const {
    std::vector<std::string> notes;
    Duration coarsest{};
    for (const backtest::Review& one : all.report.reviews) coarsest = std::max(coarsest, one.step);
    if (coarsest > settings.horizon.step) {
      notes.push_back(
          fmt::format("Samples are up to {} apart, so shorter bursts are hidden from these figures",
                      format_duration(coarsest)));
    }
    if (all.finer_than_step) {
      notes.push_back(
          fmt::format("CPU is scored by its mean over each {} step, as the risk is promised; "
                      "single samples are "
                      "above the request more often, unless --step is as short as they are",
                      format_duration(settings.horizon.step)));
    }
    notes.emplace_back(
        "Each series is one pod whose node always has room, sized as with nodeRoom: Release; "
        "`simulate` counts nodes");
    return notes;
  }

  std::string render(Replayed all, size_t files) const {
    all.report.notes = notes_on(all);
    // A page or JSON is read later, without what went to stderr.
    if (options.format != report::Format::kTable) {
      for (const std::string& warning : all.warnings)
        all.report.notes.push_back(printable(warning, std::string::npos));
    }
    if (!draws()) return report::render_backtests(all.report, settings, options.format);
    for (backtest::Review& review : all.report.reviews) {
      review.ns = printable(review.ns);
      review.workload = printable(review.workload);
    }
    report::Fleet fleet{.title = "Replay of recorded usage",
                        .facts = {fmt::format("{} series from {}, each taken for one pod",
                                              all.report.reviews.size(), counted(files, "file"))},
                        .notes = std::move(all.report.notes),
                        .reviews = std::move(all.report.reviews),
                        .prices = options.prices,
                        .promise = report::promise_of(settings)};
    for (const auto& [set, name, reason, requested, team] : all.report.skipped)
      fleet.skipped.emplace_back(printable(set), printable(name),
                                 printable(reason, std::string::npos));
    fleet.rank();
    return render_fleet(fleet, options.format);
  }
};

std::vector<Result<Replayed>> replay_all(const Replayer& replayer,
                                         const std::vector<Input>& inputs) {
  std::vector<Result<Replayed>> results(inputs.size());
  Progress progress("Replaying " + counted(inputs.size(), "file"));
  std::atomic<size_t> done = 0;
  for_each_in_parallel(inputs.size(), usable_cores(), [&](size_t i) {
    results[i] = replayer.replay(inputs[i]);
    progress.show(++done, inputs.size());
  });
  return results;
}

Result<> print_results(const Replayer& replayer, const std::vector<Input>& inputs,
                       std::vector<Result<Replayed>> results) {
  if (results.size() == 1 && !results.front()) return std::unexpected(results.front().error());
  Replayed all;
  size_t read = 0;
  size_t failed = 0;
  for (auto&& [input, result] : std::views::zip(inputs, results)) {
    if (!result) {
      failed += print_failure(input, result.error()) ? 1 : 0;
      all.report.skipped.emplace_back(input.set, input.name.string(), result.error().message);
      continue;
    }
    ++read;
    for (const std::string& warning : result->warnings) print_problem("warning", warning);
    // CSV has no place for these.
    for (const auto& [set, name, reason, requested, team] : result->report.skipped) {
      if (replayer.options.format == report::Format::kCsv)
        print_problem("warning", fmt::format("skipping {} in {}: {}", name, set, reason));
    }
    all.add(*std::move(result));
  }
  if (read > 0) fmt::print("{}", replayer.render(std::move(all), read));
  if (failed == 0 && read > 0) return {};
  return fail("{} of {} could not be replayed", read > 0 ? failed : results.size(),
              counted(results.size(), "file"));
}

}  // namespace

Result<> run_replay(const ReplayOptions& options) {
  NA_TRY(check_hpa(options.hpa, options.template_cpu));
  if (options.hpa.given()) return run_hpa_replay(options);
  if (options.template_cpu) return fail("--template-cpu needs --hpa-target or --hpa-average-value");
  if (options.tune_vpa && options.format != report::Format::kTable &&
      options.format != report::Format::kJson)
    return fail("--tune-vpa needs --output table or json");
  const model::Settings settings = NA_TRY(sizing_from(options.sizing)).backtest;
  const std::vector<Input> inputs = NA_TRY(find_inputs(options.paths, options.reading));
  if (!options.decisions.empty()) NA_TRY(check_outputs(inputs, options.decisions));
  const auto model = NA_TRY(load_model(options.model, settings.model));
  std::optional<chronos::ImmediateModelClient> model_client;
  const Replayer replayer{
      options, settings,
      model ? forecast::with_model(model_client.emplace(*model)) : forecast::without_model,
      inputs.size()};

  auto results = replay_all(replayer, inputs);
  if (model_client && model_client->failures() > 0) {
    fmt::println(stderr, "warning: the built-in forecaster stood in for {}",
                 counted(model_client->failures(), "failed forecast"));
  }
  return print_results(replayer, inputs, std::move(results));
}

}  // namespace na::cli
