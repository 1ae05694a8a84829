#include "cli/replay.h"

#include "base/system.h"
#include "base/text.h"
#include "chronos/oracles.h"
#include "cli/parallel.h"
#include "cli/progress.h"
#include "cli/replay_inputs.h"
#include "report/backtests.h"
#include "sources/usage_file.h"

namespace na::cli {
namespace {

/// One file's series, in the form that the output needs.
struct Replayed {
  std::vector<replay::Backtest> backtests;
  std::vector<replay::Review> reviews;
};

struct Replayer {
  const ReplayOptions& options;
  model::Settings settings;
  forecast::Factory forecasters;
  size_t files = 0;

  bool draws() const { return options.format == report::Format::kHtml; }

  Result<Replayed> replay(const Input& input) const {
    const auto traces = NA_TRY(sources::read_usage_file(input.file, options.columns));
    Replayed replayed;
    for (const history::Trace& trace : traces) {
      const bool alone = traces.size() == 1;
      replay::Bands bands;
      const replay::Requests ours =
          replay::replay_ours(trace, settings, forecasters, draws() ? &bands : nullptr);
      if (!options.decisions.empty()) {
        NA_TRY(
            write_file(options.decisions / (alone ? input.name : name_of_series(input, trace.name)),
                       report::render_decisions(trace, ours)));
      }
      const std::string name = alone ? input.name.string() : trace.name;
      const std::string set = alone ? input.set : input.name.string();
      replayed.backtests.emplace_back(name, set, trace.step(),
                                      replay::score_every_rule(trace, ours));
      if (!draws()) continue;
      replayed.reviews.emplace_back(set, name, "", 1,
                                    review_trace(trace, ours, bands, report::kChartPoints));
    }
    return replayed;
  }

  std::string render(Replayed all) const {
    if (!draws()) return report::render_backtests(all.backtests, settings, options.format);
    const Duration coarsest = std::ranges::max(all.backtests, {}, &replay::Backtest::step).step;
    report::Fleet fleet{.title = "Replay of recorded usage",
                        .facts = {fmt::format("{} series from {}, each taken for one pod",
                                              all.reviews.size(), counted(files, "file"))},
                        .reviews = std::move(all.reviews),
                        .prices = options.prices,
                        .promise = report::promise_of(settings)};
    if (coarsest > settings.horizon.step) {
      fleet.notes.push_back(fmt::format("Samples are up to {} apart, so shorter bursts are hidden",
                                        format_duration(coarsest)));
    }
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

Result<> print_results(const Replayer& replayer, std::vector<Result<Replayed>> results) {
  if (results.size() == 1 && !results.front()) return std::unexpected(results.front().error());
  Replayed all;
  size_t failed = 0;
  for (Result<Replayed>& result : results) {
    if (result) {
      all.backtests.append_range(result->backtests);
      all.reviews.append_range(result->reviews | std::views::as_rvalue);
    } else {
      fmt::println(stderr, "error: {}", result.error().message);
      ++failed;
    }
  }
  if (!all.backtests.empty()) fmt::print("{}", replayer.render(std::move(all)));
  if (failed == 0) return {};
  return fail("{} of {} could not be replayed", failed, counted(results.size(), "file"));
}

}  // namespace

Result<> run_replay(const ReplayOptions& options) {
  const model::Settings settings = NA_TRY(sizing_from(options.sizing)).backtest;
  const std::vector<Input> inputs = NA_TRY(find_inputs(options.paths, options.columns));
  if (!options.decisions.empty()) NA_TRY(check_outputs(inputs, options.decisions));
  const auto model = NA_TRY(load_model(options.model, settings.model));
  std::optional<chronos::ImmediateOracle> oracle;
  const Replayer replayer{
      options, settings,
      model ? forecast::with_model(oracle.emplace(*model)) : forecast::without_model,
      inputs.size()};

  auto results = replay_all(replayer, inputs);
  if (oracle && oracle->failures() > 0) {
    fmt::println(stderr, "warning: the built-in forecaster stood in for {}",
                 counted(oracle->failures(), "failed forecast"));
  }
  return print_results(replayer, std::move(results));
}

}  // namespace na::cli
