// Measures the operator with many pods.
// Usage: bench-scale real PODS [MODEL] | replay PODS | resize PODS | churn PODS

#include <csignal>

#include "base/system.h"
#include "base/text.h"
#include "bench/scale/replay_server.h"
#include "bench/scale/subject.h"

namespace na::bench {
namespace {

class RealStore final : public Store {
 public:
  explicit RealStore(kube::Client& client) : client_(client) {}

  Result<std::string> create(const Object& object) override {
    const json::Document made =
        NA_TRY(client_.send({"POST",
                             object.kind.in(object.ns),
                             {},
                             fmt::format(R"({{"metadata":{{{}"name":"{}"}},{}}})", object.metadata,
                                         object.name, object.content)}));
    if (!object.status.empty()) {
      NA_TRY(client_.send({"PATCH",
                           object.kind.named(object.ns, object.name) + "/status",
                           {},
                           fmt::format(R"({{"status":{}}})", object.status),
                           kube::kMergePatch}));
    }
    return made["metadata"]["uid"].string();
  }

 private:
  kube::Client& client_;
};

void print_peak(const Subject& subject) {
  fmt::println("  peak {:.0f} MiB", subject.consumption().peak_mib);
}

Result<> on_real_server(int pods, const std::string& model) {
  const auto plane = NA_TRY(sandbox::ControlPlane::start_api_alone());
  NA_TRY(plane->kubectl(
      {"apply", "--server-side", "-f", sandbox::source_file("charts/neural-autoscaler/crds")}));
  RealStore store(plane->client());
  Fleet fleet(store, pods, 5);
  const auto metrics =
      NA_TRY(sandbox::MetricsApi::start(*plane, std::bind_front(&Fleet::usage, &fleet), {}));
  NA_TRY(fleet.create_all());
  for (const std::string& path : std::set<std::string>{"", model}) {
    fmt::println("{} pods, {} workloads, real API server{}", pods, fleet.workloads(),
                 path.empty() ? "" : ", with the model");
    std::vector<std::string> flags;
    if (!path.empty()) flags.push_back("--model-path=" + path);
    const Subject subject =
        NA_TRY(Subject::start(plane->kubeconfig(), flags, fleet, [&] { return metrics->lists(); }));
    NA_TRY(subject.measure_steady(path.empty() ? 6 : 3));
    NA_TRY(subject.measure_webhook(fleet));
    print_peak(subject);
  }
  return {};
}

/// A fleet on the replay server.
class Replay {
 public:
  explicit Replay(int pods) : fleet(server, pods, 10) {}
  ~Replay() { server.expire_watches(); }

  /// The rate limit is raised, or the first status of each autoscaler would take minutes.
  Result<Subject> start(const std::string& interval) {
    NA_TRY(fleet.create_all());
    listener_ = NA_TRY(server.serve(std::bind_front(&Fleet::usage, &fleet)));
    NA_TRY(write_file(files_ / "config", fmt::format(R"(
current-context: a
contexts: [{{name: a, context: {{cluster: a}}}}]
clusters: [{{name: a, cluster: {{server: "http://127.0.0.1:{}"}}}}])",
                                                     listener_->port())));
    return Subject::start(files_ / "config",
                          {"--kube-api-qps=1000", "--sample-interval=" + interval}, fleet,
                          [this] { return server.metrics_lists(); });
  }

  ReplayServer server;
  Fleet fleet;

 private:
  sandbox::Scratch files_;
  std::optional<http::Server> listener_;
};

Result<> on_replay_server(int pods) {
  Replay replay(pods);
  ReplayServer& server = replay.server;
  Fleet& fleet = replay.fleet;
  fmt::println("{} pods, {} workloads, replayed", pods, fleet.workloads());
  const Subject subject = NA_TRY(replay.start("20s"));
  NA_TRY(subject.measure_steady(3));
  NA_TRY(subject.measure_webhook(fleet));
  const int lists = server.pod_lists();
  server.expire_watches();
  if (!sandbox::wait_until([&] { return server.pod_lists() > lists; }, 5min))
    return fail("there was no relist");
  NA_TRY(subject.pass_ticks(1));
  print_peak(subject);
  return {};
}

/// The load of one workload after another rises by a step, and the operator follows it. A fall
/// would resize nothing, since the room is kept.
Result<> while_resizing(int pods) {
  // Each step is followed by about one resize of each of its pods.
  constexpr int kStepsPerDay = 25;
  Replay replay(pods);
  Fleet& fleet = replay.fleet;
  fmt::println("{} pods, {} workloads, replayed and being resized", pods, fleet.workloads());
  const Subject subject = NA_TRY(replay.start("20s"));
  const std::jthread load([&](const std::stop_token& stop) {
    for (int step = 0; sleep_for(kDay / kStepsPerDay / fleet.workloads(), stop); ++step)
      fleet.scale_load(step % fleet.workloads(), 1.25);
  });
  NA_TRY(subject.pass_ticks(12));

  const auto resized = [&] { return subject.metric(R"(resizes_total{outcome="applied")"); };
  const auto before = std::tuple(resized(), subject.metric("api_requests_total"), uptime());
  NA_TRY(subject.measure_steady(6));
  const double elapsed = seconds(uptime() - std::get<2>(before));
  fmt::println("  each pod is resized {:.1f} times a day; {:.0f} API calls a second in all",
               (resized() - std::get<0>(before)) / pods / elapsed * seconds(kDay),
               (subject.metric("api_requests_total") - std::get<1>(before)) / elapsed);
  NA_TRY(subject.measure_webhook(fleet));
  print_peak(subject);
  return {};
}

/// In each round, a tenth of the workloads are replaced, autoscalers and all, and as many get new
/// pods.
Result<> under_churn(int pods) {
  constexpr int kRounds = 40;
  Replay replay(pods);
  ReplayServer& server = replay.server;
  Fleet& fleet = replay.fleet;
  fmt::println("{} pods under churn", pods);
  const Subject subject = NA_TRY(replay.start("1s"));
  const int batch = fleet.workloads() / 10;
  std::vector<std::vector<Object>> visitors(batch);
  std::vector<std::vector<Object>> rolled(batch);
  const auto replace = [&](std::vector<Object>& old, std::vector<Object> made) {
    for (const Object& object : std::exchange(old, std::move(made))) server.remove(object);
  };
  for (int round = 1; round <= kRounds; ++round) {
    for (int i = 0; i < batch; ++i) {
      const int index = fleet.workloads() + round * batch + i;
      fleet.forget(index - batch);
      replace(visitors[i], NA_TRY(fleet.create_workload(index, false)));
      replace(rolled[i], NA_TRY(fleet.create_pods(i, round)));
    }
    NA_TRY(subject.pass_ticks(2));
    if (round % 10 == 0)
      fmt::println("  after {} rounds: {:.1f} MiB", round, subject.consumption().resident_mib);
  }
  return {};
}

Result<> run(std::vector<std::string> arguments) {
  arguments.resize(4);
  const auto pods = static_cast<int>(parse_integer(arguments[2]).value_or(0));
  if (pods >= 500 && arguments[1] == "real") return on_real_server(pods, arguments[3]);
  if (pods >= 500 && arguments[1] == "replay") return on_replay_server(pods);
  if (pods >= 500 && arguments[1] == "resize") return while_resizing(pods);
  if (pods >= 500 && arguments[1] == "churn") return under_churn(pods);
  return fail("usage: bench-scale real|replay|resize|churn PODS [MODEL], with 500 pods or more");
}

}  // namespace
}  // namespace na::bench

int main(int argc, char** argv) try {
  (void)std::signal(SIGPIPE, SIG_IGN);
  (void)std::setvbuf(stdout, nullptr, _IOLBF, 0);
  const auto outcome = na::bench::run({argv, argv + argc});
  if (!outcome) fmt::println(stderr, "error: {}", outcome.error().message);
  return outcome ? 0 : 1;
} catch (...) {
  return 1;
}
