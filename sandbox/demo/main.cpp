#include <CLI/CLI.hpp>
#include <unistd.h>

#include "base/shutdown.h"
#include "sandbox/demo/board.h"
#include "sandbox/demo/live_report.h"
#include "sandbox/demo/night_show.h"
#include "sandbox/demo/scenario.h"
#include "sandbox/demo/side_show.h"
#include "sandbox/mixed_fleet.h"
#include "sandbox/prometheus.h"

namespace na::sandbox {
namespace {

struct Options {
  std::string trace;
  double row_seconds = 1;
  std::string source = "metrics-server";
  int seconds = 0;
  std::string model_path;
  bool fleet = false;
};

/// Without a terminal or a set duration, it ends once it has shown something.
constexpr Duration kUnattendedRun = 35s;
constexpr Duration kUnattendedLimit = 3min;

/// A trace is played without them.
bool finished(const auto* show) { return show == nullptr || show->finished(); }

Result<std::string> render(NightShow* night_show, SideShow* side_show, Duration elapsed) {
  if (night_show == nullptr || side_show == nullptr) return "";
  const std::string night = NA_TRY(night_show->render());
  return night + NA_TRY(side_show->render(elapsed));
}

Result<> watch(Sandbox& box, Operator& running, NightShow* night_show, std::string heading,
               const Options& options, const std::stop_token& stop) {
  const bool live = isatty(STDOUT_FILENO) == 1;
  Board board(box, "default");
  const auto side_show = options.trace.empty() ? NA_TRY(SideShow::start(box)) : nullptr;
  const auto report = NA_TRY(LiveReport::start(box));
  heading += fmt::format("\nCharts: {}\n", report->url());
  if (!live) fmt::println("{}", heading);
  const Duration started = uptime();
  for (int frame = 0; sleep_for(1s, stop); ++frame) {
    if (running.process.wait(0s)) return fail("the operator exited:\n{}", tail_of(running.log));
    const Duration elapsed = uptime() - started;
    report->update();
    std::string table = NA_TRY(board.render());
    table += NA_TRY(render(night_show, side_show.get(), elapsed));
    const bool all_shown = board.resizes() > 0 && finished(side_show.get()) && finished(night_show);
    if (live) fmt::print("\033[H\033[J{}\n{}Ctrl-C stops everything.\n", heading, table);
    const bool printed = !live && frame % 5 == 4;
    if (printed) fmt::println("After {:.0f} s:\n{}", seconds(elapsed), table);
    (void)std::fflush(stdout);

    const bool unattended = !live && options.seconds == 0;
    if (unattended && elapsed > kUnattendedLimit)
      return fail("the demo did not finish:\n{}", tail_of(running.log));
    if (unattended && elapsed > kUnattendedRun && all_shown && printed) break;
    if (options.seconds > 0 && seconds(elapsed) > options.seconds) break;
  }
  fmt::println("Saw {} resizes in place.", board.resizes());
  return {};
}

Result<Scenario> scenario_for(const Options& options, const std::string& prometheus_url) {
  if (options.trace.empty()) return generated_scenario(prometheus_url, wall_clock());
  return trace_scenario(options.trace, Duration(std::llround(options.row_seconds * 1e3)),
                        prometheus_url, wall_clock());
}

/// As a newcomer would: first as it comes, and then with the setting that it suggests.
Result<> scan_mixed_fleet(Sandbox& box) {
  fmt::println(stderr, "Starting a mixed fleet, and making up a week of its history...");
  const auto prometheus = NA_TRY(Prometheus::start());
  NA_TRY(deploy_mixed_fleet(box.plane(), box.nodes(), "default"));
  NA_TRY(backfill_mixed_fleet(*prometheus, box.nodes(), "default", 7 * kDay));
  const std::string program = NA_BINARY_DIR "/neural-autoscaler";
  for (const char* limits : {"--limits=Keep", "--limits=Follow"}) {
    fmt::println("\n$ neural-autoscaler scan {}\n{}", limits,
                 NA_TRY(output_of({program, "scan", "--kubeconfig=" + box.plane().kubeconfig(),
                                   "--prometheus-url=" + prometheus->url(), limits})));
  }
  return {};
}

Result<> run_demo(const Options& options, const std::stop_token& stop) {
  NA_TRY(scenario_for(options, ""));  // A bad trace should not cost a cluster's start.
  fmt::println(stderr,
               "Starting etcd, kube-apiserver, kube-controller-manager and kube-scheduler...");
  const auto box = NA_TRY(Sandbox::start(stop));
  if (options.fleet) return scan_mixed_fleet(*box);
  std::unique_ptr<Prometheus> prometheus;
  if (options.source == "prometheus") {
    prometheus = NA_TRY(Prometheus::start());
    NA_TRY(prometheus->scrape(box->nodes()));
  }
  const Scenario scenario = NA_TRY(scenario_for(options, prometheus ? prometheus->url() : ""));
  box->nodes().set_demand("default", scenario.demand);
  NA_TRY(box->plane().apply(scenario.manifests));
  const auto night_show = options.trace.empty() ? NA_TRY(NightShow::start(*box, stop)) : nullptr;
  std::vector<std::string> flags{"--sample-interval=1s"};
  if (!options.model_path.empty()) flags.push_back("--model-path=" + options.model_path);
  Operator running = NA_TRY(box->run_operator(flags));

  const std::string heading = fmt::format(
      "Neural Autoscaler on a real Kubernetes 1.{} control plane with simulated nodes.\n{}\n\n"
      "  export KUBECONFIG={}\n  {} get neuralautoscalers\n",
      box->plane().minor_version(),
      scenario.description + (options.model_path.empty()
                                  ? ""
                                  : "\nChronos-2 is loaded from " + options.model_path + '.'),
      box->plane().kubeconfig(), tool("kubectl"));
  return watch(*box, running, night_show.get(), heading, options, stop);
}

}  // namespace
}  // namespace na::sandbox

int main(int argc, char** argv) try {
  na::sandbox::Options options;
  CLI::App app("Runs the operator on a local cluster with simulated nodes.");
  app.add_option("--trace", options.trace,
                 "Play a usage file (timestamp,cpu,memory) in place of generated usage");
  app.add_option("--row-seconds", options.row_seconds, "How long each row of the trace lasts")
      ->check(CLI::Range(0.01, 86400.0))
      ->capture_default_str();
  app.add_option("--source", options.source, "Where the operator reads usage")
      ->check(CLI::IsMember({"metrics-server", "prometheus"}))
      ->capture_default_str();
  app.add_option("--model-path", options.model_path, "A Chronos-2 model for the operator")
      ->envname("MODEL_PATH");
  app.add_flag("--fleet", options.fleet,
               "Scan a fleet of Jobs, Rollouts, JVMs and more, in place of the live demo");
  app.add_option("--seconds", options.seconds, "Stop after this long");
  CLI11_PARSE(app, argc, argv);

  const na::ShutdownSignal shutdown;
  const auto outcome = run_demo(options, shutdown.token());
  if (outcome || shutdown.token().stop_requested()) return 0;
  std::cerr << "error: " << outcome.error().message << '\n';
  return 1;
} catch (const std::exception& error) {
  std::cerr << "error: " << error.what() << '\n';
  return 1;
}
