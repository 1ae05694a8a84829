#include <fcntl.h>
#include <sys/stat.h>

#include "base/system.h"
#include "cluster/fixture.h"
#include "sandbox/api_proxy.h"

namespace na::test {
namespace {

using sandbox::is_watch;
using Forward = sandbox::ApiProxy::Forward;

constexpr const char* kOneCutAnHour = "resize: {scaleDown: {interval: 1h, maxPercent: 50}}";

/// The operator reaches the real API server through a proxy. Its pod asks for eight times its
/// usage.
class Faults : public ClusterTest {
 protected:
  void SetUp() override {
    ClusterTest::SetUp();
    set_usage({500, mebibytes(100)});
    must(write_file(files / "token", box().operator_token()));
  }
  void TearDown() override {
    proxy->meddle(nullptr);
    proxy->silence_watches(false);
    ClusterTest::TearDown();
  }

  static Workload fat(const std::string& name = "api", int replicas = 1) {
    return {.name = name,
            .replicas = replicas,
            .containers = container("app", "requests: {cpu: 4, memory: 128Mi}")};
  }
  void start(std::vector<std::string> flags = {},
             std::map<std::string, std::string> variables = {}) {
    flags.insert(flags.begin(), {"--kubeconfig=" + must(proxy->write_kubeconfig(files / "token")),
                                 "--leader-elect=false", "--watch-timeout=2s"});
    start_operator(flags, std::move(variables));
  }
  /// Returns once it has cut, and is free to cut again.
  void start_steady(const std::vector<std::string>& flags = {}) {
    deploy(fat());
    autoscale(
        "resize: {resources: {cpu: {scaleDown: {interval: 0s}}}, headroomPercent: 20}, forecast: "
        "{step: 100ms}");
    start(flags);
    EVENTUALLY(in_force().cpu.request == 600 && condition("Resized").status == "True");
  }
  /// The server carries out the first such write, and the operator dies before it hears so.
  void kill_at_patch_of(std::string_view path) {
    proxy->meddle([this, path, victim = running->process.id()](const http::Incoming& request,
                                                               const Forward& forward) {
      http::Response response = forward(request);
      if (request.method == "PATCH" && request.path.ends_with(path) && response.ok() &&
          ++patches == 1)
        kill(victim, SIGKILL);
      return response;
    });
  }
  void expect_growth_within_one_resize() {
    const double before = resizes();
    set_usage({500, mebibytes(100)});
    EVENTUALLY(condition("Ready").status == "True");
    autoscale("resize: {resources: {cpu: {min: 3}}}");
    EVENTUALLY(in_force().cpu.request == 3000);
    pass_ticks();
    EXPECT_EQ(resizes(), before + 1);
  }

  sandbox::Scratch files;
  std::atomic<int> patches = 0;
  std::unique_ptr<sandbox::ApiProxy> proxy = must(sandbox::ApiProxy::start(box().plane()));
};

TEST_F(Faults, KilledMidResizeItCutsNoPodTwice) {
  deploy(fat("api", 3));
  start({"--checkpoint-interval=200ms"});
  kill_at_patch_of("/resize");
  autoscale(kOneCutAnHour);
  ASSERT_EQ(running->process.wait(1min), 128 + SIGKILL);
  start();
  EVENTUALLY(patches == 3 && condition("Resized").status == "True");
  pass_ticks(20);
  EXPECT_EQ(patches, 3);
  for (const model::Pod& pod : pods()) EXPECT_EQ(pod.containers[0].spec.cpu.request, 2000);
}

TEST_F(Faults, ACutWhoseAnswerIsLostStillCounts) {
  deploy(fat());
  start();
  proxy->meddle([this](const http::Incoming& request, const Forward& forward) {
    http::Response response = forward(request);
    if (request.path.ends_with("/resize") && ++patches == 1) return http::Response{504, "timeout"};
    return response;
  });
  autoscale(kOneCutAnHour);
  EVENTUALLY(in_force().cpu.request == 2000);
  pass_ticks(20);
  EXPECT_EQ(patches, 1);
}

TEST_F(Faults, KilledMidRolloutItFinishesThatOneAndStartsNoOther) {
  deploy({.replicas = 2});
  start();
  kill_at_patch_of("/deployments/api");
  // So that no pod is born while there is no webhook.
  const std::string quota =
      "{apiVersion: v1, kind: ResourceQuota, metadata: {name: full}, spec: {hard: {pods: 2}}}";
  apply(quota);
  autoscale("resize: {strategy: Rollout}");
  ASSERT_EQ(running->process.wait(1min), 128 + SIGKILL);
  start();
  EVENTUALLY(condition("Resized").reason == "RollingOut");
  kubectl({"delete", "resourcequota", "full"});
  EVENTUALLY(status().stored.rollout->phase == model::Rollout::Phase::kDone &&
             in_force().cpu.request == 600);
  pass_ticks(20);
  EXPECT_EQ(patches, 1);
}

TEST_F(Faults, AFrozenLeaderWritesNothingOnWaking) {
  start_steady(
      {"--leader-elect", "--leader-elect-lease-duration=2s", "--checkpoint-interval=200ms"});
  sandbox::Operator frozen = std::move(*running);
  start_operator({"--leader-elect-lease-duration=2s"});
  frozen.process.signal(SIGSTOP);
  set_usage({2000, mebibytes(100)});
  EVENTUALLY(metric("leader") == 1 && in_force().cpu.request >= 2400);

  proxy->meddle([this](const http::Incoming& request, const Forward& forward) {
    // Each replica keeps its own certificate registered.
    if (request.method != "GET" && !request.path.contains("webhookconfigurations") &&
        !request.path.contains("/leases/"))
      ++patches;
    return forward(request);
  });
  frozen.process.signal(SIGCONT);
  set_usage({4000, mebibytes(100)});
  EVENTUALLY(metric(frozen, "leader") == 0 && in_force().cpu.request >= 4800);
  frozen.process.signal(SIGTERM);
  EXPECT_EQ(frozen.process.wait(1min), 0);
  EXPECT_EQ(patches, 0);
}

TEST_F(Faults, ItRidesOutRestartsOfEtcdAndTheApiServer) {
  deploy(fat());
  autoscale(kOneCutAnHour);
  start_operator();
  EVENTUALLY(in_force().cpu.request == 2000);
  must(box().plane().restart_etcd());
  must(box().plane().restart_api_server());
  EVENTUALLY(client().get("/apis/metrics.k8s.io/v1beta1").has_value() && metric("leader") == 1);
  EXPECT_GT(metric(R"(api_requests_total{code="0")"), 0);
  expect_growth_within_one_resize();
  EXPECT_EQ(resizes(), 2);
  stop_operator();  // Its log has refusals from before the server had read its roles.
}

TEST_F(Faults, ItRidesOutStormsOfGoneAndTooManyRequests) {
  start_steady();
  proxy->meddle([this](const http::Incoming& request, const Forward& forward) {
    if (is_watch(request))
      return http::Response{200, "{\"type\":\"ERROR\",\"object\":{\"code\":410}}\n"};
    return ++patches % 3 == 0 ? forward(request)
                              : http::Response{429, "busy", {{"Retry-After", "0"}}};
  });
  EVENTUALLY(metric(R"(api_requests_total{code="429")") > 300);
  EXPECT_EQ(resizes(), 1);
  proxy->meddle(nullptr);
  expect_growth_within_one_resize();
}

TEST_F(Faults, WhileAWatchIsSilentNothingShrinksAndItSaysSo) {
  start_steady();
  proxy->silence_watches(true);
  EVENTUALLY(condition("Ready").reason == "WatchStale" && metric("watch_stale") == 1);
  set_usage({50, mebibytes(100)});
  autoscale("resize: {resources: {cpu: {max: 100m}}}");
  pass_ticks(20);
  EXPECT_EQ(resizes(), 1);
  proxy->silence_watches(false);
  EVENTUALLY(in_force().cpu.request <= 100 && condition("Ready").status == "True");
}

TEST_F(Faults, RepliesPastTheLimitsAreRefusedAndEmptyNothing) {
  start_steady();
  for (const std::string& item :
       {fmt::format(R"({{"a":"{}"}})", std::string(17 * kMi, 'x')),
        fmt::format(R"({{"a":{}{}}})", std::string(1100, '['), std::string(1100, ']'))}) {
    proxy->meddle([item](const http::Incoming& request, const Forward& forward) {
      if (request.path != "/api/v1/pods") return forward(request);
      return http::Response{200,
                            is_watch(request)
                                ? item + '\n'
                                : R"({"metadata":{"resourceVersion":"1"},"items":[)" + item + "]}"};
    });
    EVENTUALLY(
        sandbox::tail_of(running->log).contains(item.size() > kMi ? "than 16 MiB" : "too deep"));
  }
  EVENTUALLY(condition("Ready").reason == "WatchStale");
  EXPECT_EQ(status().totals->requested.cpu, 600);
  proxy->meddle(nullptr);
  expect_growth_within_one_resize();
}

TEST_F(Faults, AnExpiredTokenStopsItUntilTheFileIsRenewed) {
  start_steady();
  proxy->meddle(
      [old = "Bearer " + box().operator_token()](http::Incoming request, const Forward& forward) {
        if (request.headers["authorization"] != old) return forward(request);
        request.headers["authorization"] = "Bearer expired";
        request.parameters.erase("watch");
        return forward(request);
      });
  EVENTUALLY(metric("watch_stale") == 1 && metric(R"(api_requests_total{code="401")") > 0 &&
             metric("ready") == 0);
  must(write_file(files / "token",
                  must(box().plane().kubectl({"create", "token", "neural-autoscaler", "-n",
                                              std::string(sandbox::kOperatorNamespace)}))));
  EVENTUALLY(metric("watch_stale") == 0);
  expect_growth_within_one_resize();
}

TEST_F(Faults, AnAutoscalerWhoseStatusCannotBeReadBackIsNotReady) {
  start_steady();
  proxy->meddle([this](const http::Incoming& request, const Forward& forward) {
    if (!request.path.ends_with("/status")) return forward(request);
    if (request.method == "GET") return http::Response{503, "unavailable"};
    proxy->silence_watches(true);
    ++patches;
    return forward(request);
  });
  set_usage({1000, mebibytes(100)});
  EVENTUALLY(patches > 0 && metric("ready") == 0);
  proxy->meddle(nullptr);
  proxy->silence_watches(false);
  EVENTUALLY(metric("ready") == 1 && in_force().cpu.request >= 1200);
}

TEST_F(Faults, AJumpOfEveryClockBringsNoCutForwardAndStopsNoGrowth) {
  const auto shift_clocks = [&](std::chrono::seconds by) {
    const std::array<timespec, 2> times{{{by.count()}, {by.count()}}};
    ASSERT_EQ(utimensat(AT_FDCWD, (files / "shift").c_str(), times.data(), 0), 0);
    box().metrics().set_fault([by](json::Value& list) {
      for (json::Value& pod : list["items"])
        pod["timestamp"] = format_rfc3339_micro(wall_clock() + by);
      return std::nullopt;
    });
  };
  must(write_file(files / "shift", ""));
  shift_clocks(0h);
  deploy(fat());
  autoscale(kOneCutAnHour);
  start({}, {{"LD_PRELOAD", NA_BINARY_DIR "/tests/libclock-shift.so"},
             {"CLOCK_SHIFT_FILE", files / "shift"}});
  EVENTUALLY(in_force().cpu.request == 2000);

  for (const auto shift : {3h, 0h}) {
    shift_clocks(shift);
    EVENTUALLY(condition("Ready").reason == "ClockJumped");
    EVENTUALLY(condition("Ready").status == "True");
    pass_ticks();
    EXPECT_EQ(figures().cpu.held_by, "CoolingDown");
    EXPECT_EQ(resizes(), 1);
  }
  set_usage({3000, mebibytes(100)});
  EVENTUALLY(in_force().cpu.request >= 3600);
}

TEST_F(Faults, WhenTheRateLimitBindsGrowthGoesBeforeCuts) {
  deploy(fat("api", 30));
  deploy({.name = "thin", .replicas = 5});
  start({"--kube-api-qps=10", "--sample-interval=300ms", "--watch-timeout=1m"});
  const std::vector targets{fat(), Workload{.name = "thin"}};
  for (const Workload& target : targets) autoscale("", target);
  EVENTUALLY(metric("ready") == 2);
  // These pods fill their nodes, where Keep would cut nothing on the first day.
  for (const Workload& target : targets) autoscale("resize: {nodeRoom: Release}", target);

  const auto sized = [&](const std::string& app) {
    return std::ranges::count(
        pods(app), 600, [](const model::Pod& pod) { return pod.containers[0].spec.cpu.request; });
  };
  EVENTUALLY(sized("thin") == 5);
  EXPECT_LT(sized("api"), 30);
  EVENTUALLY(sized("api") == 30);
  EXPECT_GT(metric("postponements_total"), 0);
  EXPECT_EQ(resizes(), 35);
}

}  // namespace
}  // namespace na::test
