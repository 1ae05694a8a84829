#include "cluster/prometheus_fixture.h"
#include "sandbox/past_usage.h"

namespace na::test {
namespace {

using testing::ContainsRegex;

/// Three workloads on one node. Each uses 300Mi, and 1000Mi for an hour of its own each day.
class NodeHeadroom : public ClusterTest {
 protected:
  static constexpr std::array kApps{"api", "web", "worker"};

  void SetUp() override {
    ClusterTest::SetUp();
    must(box().nodes().add(ns, {8000, 16 * kGi}, true));
    set_usage({10, mebibytes(300)});
    for (Duration peak = 5h; const char* app : kApps) {
      deploy({.name = app,
              .containers = container("app", "requests: {memory: 1200Mi}"),
              .more = "nodeName: " + ns});
      autoscale(
          "resize: {resources: {memory: {headroom: Node}}, scaleDown: {interval: 0s, maxPercent: "
          "90}}",
          {.name = app});
      const Instant first = wall_clock() - 9 * kDay + std::exchange(peak, peak + 5h);
      must(sandbox::give_history(
          box().plane(), ns, app, 8 * kDay, [&](const auto&, const auto&, Instant at) {
            return Usage{10, mebibytes((at - first) % kDay < 1h ? 1000 : 300)};
          }));
    }
    start_operator();
    EVENTUALLY(requested() < 2600 * kMi);
  }

  model::Amount requested() const {
    model::Amount sum = 0;
    for (const char* app : kApps) sum += in_force(app).memory.request;
    return sum;
  }
  void set_pressure(std::string_view status) const {
    kubectl({"patch", "node", ns, "--subresource=status", "--patch",
             fmt::format(R"({{"status":{{"conditions":[{{"type":"MemoryPressure","status":"{}",)"
                         R"("lastTransitionTime":"{}"}}]}}}})",
                         status, format_rfc3339(wall_clock() + 2min))});
  }
};

TEST_F(NodeHeadroom, RequestsCoverTheSummedPeakAndANeighbourThatUsesMoreThanItAsksFor) {
  pass_ticks();
  EXPECT_GT(requested(), (1600 + 700) * kMi);
  const model::Amount before = requested();
  deploy({.kind = "Pod",
          .name = "neighbour",
          .containers = container("app", ""),
          .more = "nodeName: " + ns});
  EVENTUALLY(requested() > before + 200 * kMi);

  const model::Amount held = requested();
  stop_operator();
  start_operator();
  pass_ticks(20);
  EXPECT_LT(std::abs(requested() - held), 100 * kMi) << "a new leader has undone the sharing";
}

TEST_F(NodeHeadroom, PressureGivesEachPodItsOwnMarginAndANewLeaderKeepsToThat) {
  set_pressure("True");
  EVENTUALLY(requested() > 3 * (1040 * kMi));
  set_pressure("False");
  stop_operator();
  start_operator();
  pass_ticks(20);
  EXPECT_GT(requested(), 3 * (1040 * kMi));
  EXPECT_THAT(na({"explain", "deploy/api", "-n", ns}).out,
              ContainsRegex("Headroom +Pod +.*NodePressure"));
}

class MemoryFromPrometheus : public PrometheusTest {
 protected:
  void record_gauge(const std::string& name, double mib, api::Labels labels = {}) {
    labels.insert({{"__name__", name}, {"pod", pods().at(0).name}, {"container", "app"}});
    must(prometheus->backfill({series(labels, 5h, -5min, mebibytes(mib), 0, 1min)}));
  }
  api::Recommendation memory() const {
    return status().containers.at(0).memory.value_or(api::Recommendation());
  }
  std::string explained() const { return na({"explain", "deploy/api", "-n", ns}).out; }
};

TEST_F(MemoryFromPrometheus, FileCacheIsToldFromSharedMemoryByEitherSetOfSeries) {
  record(pods().at(0).name, {10, mebibytes(2000)}, 5h, -5min, {}, 1min);
  record_gauge("container_memory_rss", 100);
  const auto from_history = [&] {
    return na({"explain", "deploy/api", "-n", ns, "-p", proxy_url()}).out;
  };
  EXPECT_THAT(from_history(), Not(HasSubstr("File cache"))) << "RSS leaves out shared memory";
  record_gauge("container_memory_mapped_file", 200);
  EXPECT_THAT(from_history(), ContainsRegex("Not reclaimable +300Mi.*\n +File cache +1700Mi"));

  record_gauge("container_memory_total_active_file_bytes", 1600);
  start_operator();
  autoscale_from(prometheus->url());
  EVENTUALLY(memory().rule == "FileCache" && in_force().memory.request > 128 * kMi);
  EXPECT_LE(std::abs(in_force().memory.request - 500 * kMi), 2 * kMi);
  EXPECT_THAT(explained(), ContainsRegex("Not reclaimable +400Mi.*\n +File cache +1600Mi"));
}

TEST_F(MemoryFromPrometheus, AJvmIsKnownByItsMetricsAndAdvisedFromWhatIsLive) {
  resize_by_hand(pods().at(0).name, "requests: {memory: 2500Mi}");
  record(pods().at(0).name, {10, mebibytes(1000)}, 5h, -5min, {}, 1min);
  record_gauge("jvm_memory_max_bytes", 2048, {{"area", "heap"}, {"id", "G1 Old Gen"}});
  record_gauge("jvm_memory_max_bytes", -1, {{"area", "heap"}, {"id", "G1 Eden Space"}});
  record_gauge("jvm_memory_used_bytes", 900, {{"area", "nonheap"}, {"id", "Metaspace"}});
  // Collections every ten minutes leave 200Mi.
  sandbox::TimeSeries used = series({{"__name__", "jvm_memory_used_bytes"},
                                     {"pod", pods().at(0).name},
                                     {"area", "heap"},
                                     {"id", "G1 Old Gen"}},
                                    5h, -5min, 0, 0, 1min);
  for (int minute = 0; auto& [at, value] : used.samples)
    value = mebibytes(200 + minute++ % 10 * 70);
  must(prometheus->backfill({used}));
  start_operator();
  autoscale_from(prometheus->url());
  EVENTUALLY(memory().jvm.has_value());
  EXPECT_EQ(memory().jvm, (api::JvmStatus{2048 * kMi, 200 * kMi, 608 * kMi, 1440 * kMi}));
  EXPECT_THAT(explained(), ContainsRegex("Advised heap +608Mi +today's heap costs 1440Mi more"));
}

TEST_F(MemoryFromPrometheus, AResetForgetsWhatCameBeforeItAndABadTimeForgetsNothing) {
  record(pods().at(0).name, {10, mebibytes(3000)}, 3h, 2h);
  record(pods().at(0).name, {10, mebibytes(200)}, 119min);
  start_operator();
  autoscale_from(prometheus->url(), "lookback: 4h");
  EVENTUALLY(memory().request.starts_with("360"));
  const auto reset_to = [&](const std::string& time) {
    kubectl({"annotate", "--overwrite", "neuralautoscaler", "api",
             "autoscaling.plural.sh/reset-history=" + time});
  };
  reset_to("yesterday");
  EVENTUALLY(condition("Ready").message.contains("reset-history"));

  const Instant at = align_down(start - 1h, 1s);
  reset_to(format_rfc3339(at));
  EVENTUALLY(memory().request == "240Mi" && status().history_start == at);
  EXPECT_LE(std::abs(*status().last_metrics_count - 60), 3);
}

}  // namespace
}  // namespace na::test
