#include <mutex>

#include "cluster/prometheus_fixture.h"

namespace na::test {
namespace {

constexpr const char* kCpuAlone = "nodeRoom: Release, resources: {cpu: {}}, ";

class CutHealth : public ClusterTest {
 protected:
  void cut(const std::string& resize, const std::string& annotations = "") {
    set_usage({250, mebibytes(100)});
    deploy({.replicas = 3,
            .containers = container("app", "requests: {cpu: 2, memory: 128Mi}"),
            .annotations = annotations});
    start_operator({"--leader-elect=false"});
    autoscale(fmt::format("resize: {{{}{}}}", kCpuAlone, resize));
  }

  std::vector<model::Pod> cut_pods() const {
    std::vector<model::Pod> all = pods();
    std::erase_if(all, [](const model::Pod& pod) {
      return pod.containers[0].granted(model::Resource::kCpu).request == 2000;
    });
    return all;
  }
};

TEST_F(CutHealth, ACutThatFailsAProbeIsTakenBackBeforeASecondPodHasIt) {
  cut("canary: {wait: 20s}, scaleDown: {interval: 0s}", "probe-needs-cpu: 500m");
  EVENTUALLY(condition("CutsHealthy").reason == "CutReverted" && cut_pods().empty());
  EXPECT_THAT(condition("CutsHealthy").message,
              HasSubstr("turned unready after its cpu was cut from 2 to 300m"));
  EVENTUALLY(events().contains("Warning CutReverted"));
  EVENTUALLY(std::ranges::all_of(pods(), &model::Pod::ready));
  EXPECT_EQ(resizes(), 2);
  EXPECT_EQ(std::ranges::count_if(pods(),
                                  [](const model::Pod& pod) { return pod.resized_at.has_value(); }),
            1);

  // The floor outlives the operator.
  stop_operator(SIGKILL);
  start_operator({"--leader-elect=false"});
  EVENTUALLY(figures().cpu.held_by == "HarmfulCut");
  pass_ticks(30);
  EXPECT_EQ(resizes(), 0);
}

TEST_F(CutHealth, TheRestAndNewPodsFollowAHealthyCanary) {
  cut("canary: {wait: 6s}");
  EVENTUALLY(cut_pods().size() == 1);
  const Instant cut_at = cut_pods().at(0).resized_at.value() - 1s;
  kubectl({"scale", "deploy/api", "--replicas=4"});
  EVENTUALLY(pods().size() == 4);
  const auto newest = std::ranges::max(pods(), {}, &model::Pod::created_at);
  EXPECT_TRUE(!newest.sized_at_creation || newest.created_at >= cut_at + 6s);

  EVENTUALLY(all_request(300, 4) && status().stored.new_pods.at(0).size.request == 300);
  EXPECT_EQ(std::ranges::count_if(pods(),
                                  [&](const model::Pod& pod) {
                                    return pod.resized_at && pod.resized_at < cut_at + 6s;
                                  }),
            1);
}

TEST_F(CutHealth, AnIncidentThatUncutPodsHaveTooRevertsNothing) {
  cut("canary: {wait: 1h}");
  EVENTUALLY(cut_pods().size() == 1);
  kubectl({"annotate", "pods", "--all", "unready=true"});
  EVENTUALLY(std::ranges::none_of(pods(), &model::Pod::ready));
  pass_ticks(80);
  kubectl({"annotate", "pods", "--all", "unready=false", "--overwrite"});
  EVENTUALLY(std::ranges::all_of(pods(), &model::Pod::ready));
  pass_ticks();
  EXPECT_EQ(resizes(), 1);

  kubectl({"annotate", "pod", cut_pods().at(0).name, "crashes=1"});
  EVENTUALLY(cut_pods().empty() && condition("CutsHealthy").reason == "CutReverted");
}

TEST_F(CutHealth, ACutFromJustBeforeTheOperatorDiedIsStillWatched) {
  cut("");
  EVENTUALLY(cut_pods().size() == 3 && !status().stored.baselines.empty());
  stop_operator(SIGKILL);
  kubectl({"annotate", "pod", pods().at(0).name, "probe-needs-cpu=500m"});
  EVENTUALLY(!pods().at(0).ready);
  start_operator({"--leader-elect=false"});
  EVENTUALLY(cut_pods().empty() && pods().at(0).ready);
}

/// The simulated nodes report no PSI, and no application reports anything, so a target of the
/// test's own gives Prometheus those.
class CutHealthByPrometheus : public PrometheusTest {
 protected:
  void SetUp() override {
    PrometheusTest::SetUp();
    set_usage({250, mebibytes(100)});
    must(prometheus->scrape(box().nodes(), [this] {
      const std::scoped_lock lock(lines_mutex_);
      return lines_ ? lines_() : "";
    }));
    start_operator();
  }

  void TearDown() override {
    PrometheusTest::TearDown();
    prometheus.reset();
  }

  void expose(std::function<std::string()> lines) {
    const std::scoped_lock lock(lines_mutex_);
    lines_ = std::move(lines);
  }

  void cut(const std::string& resize) const {
    autoscale_from(prometheus->url(), "lookback: 1m, step: 1s, window: 3s",
                   fmt::format("resize: {{{}{}}}", kCpuAlone, resize));
  }

  void expect_revert_for(const std::string& words) const {
    EVENTUALLY(in_force().cpu.request == 2000 && condition("CutsHealthy").reason == "CutReverted");
    EXPECT_THAT(condition("CutsHealthy").message, HasSubstr(words));
  }

 private:
  std::mutex lines_mutex_;
  std::function<std::string()> lines_;
};

TEST_F(CutHealthByPrometheus, AStallTakesACutBack) {
  cut("");
  EVENTUALLY(in_force().cpu.request < 400);
  expose([labels = fmt::format(R"(namespace="{}",pod="{}",container="app")", ns, pods().at(0).name),
          from = wall_clock()] {
    return fmt::format("container_pressure_cpu_waiting_seconds_total{{{}}} {}\n", labels,
                       0.4 * seconds(wall_clock() - from));
  });
  expect_revert_for("stalled");
}

TEST_F(CutHealthByPrometheus, ACheckHoldsCutsWhileMissingOrFailingAndTakesThemBack) {
  const auto set_latency = [&](double value) {
    expose([=, this] {
      return fmt::format("latency{{namespace=\"{}\",service=\"api\"}} {}\n", ns, value);
    });
  };
  cut(R"(healthCheck: {query: 'latency{namespace="${namespace}",service="${name}"}', max: 0.5})");
  EVENTUALLY(figures().cpu.held_by == "HealthCheckMissing");
  EXPECT_EQ(condition("CutsHealthy").reason, "HealthCheckMissing");
  set_latency(0.9);
  EVENTUALLY(condition("CutsHealthy").message.contains("it is 0.9, and max is 0.5"));
  EXPECT_EQ(resizes(), 0);
  set_latency(0.2);
  EVENTUALLY(in_force().cpu.request < 400);
  set_latency(0.9);
  expect_revert_for("failed the health check");

  autoscale("resize: {healthCheck: {query: up, max: 1}}");
  EVENTUALLY(condition("Ready").message ==
             "spec.resize.healthCheck: needs metrics.type Prometheus");
}

}  // namespace
}  // namespace na::test
