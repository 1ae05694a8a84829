#include "cluster/prometheus_fixture.h"

namespace na::test {
namespace {

using testing::ContainsRegex;

constexpr Usage kSmallUsage{500, mebibytes(100)};
constexpr const char* kRestarts = "kube_pod_container_status_restarts_total";
constexpr const char* kReason = "kube_pod_container_status_last_terminated_reason";
constexpr const char* kPastPod = "api-5d4f8b7c9d-x2x2x";

/// `api` has a live pod, and had another until an hour ago.
class StateMetrics : public PrometheusTest {
 protected:
  void SetUp() override {
    PrometheusTest::SetUp();
    live = pods().at(0).name;
    record(live, kSmallUsage, 5h);
    record(kPastPod, kSmallUsage, 4h, 1h);
  }

  /// A constant series of kube-state-metrics, as the scrape has relabelled it.
  void state(const std::string& metric, api::Labels labels, Duration from, Duration until,
             double value = 1) {
    labels["__name__"] = metric;
    sandbox::TimeSeries made = series(labels, from, until, value, 0);
    for (const auto& [usual, own] : renamed) {
      if (auto label = made.labels.extract(usual)) made.labels[own] = label.mapped();
    }
    for (const auto& [name, text] : of_target) made.labels[name] = text;
    must(prometheus->backfill({made}));
  }

  void restarts(const std::string& pod, Duration from, Duration until, double count) {
    state(kRestarts, {{"pod", pod}, {"container", "app"}}, from, until, count);
  }

  void reason(const std::string& pod, Duration from, Duration until, const std::string& text) {
    state(kReason, {{"pod", pod}, {"container", "app"}, {"reason", text}}, from, until);
  }

  void owner(const std::string& pod, Duration from, Duration until) {
    state("kube_pod_owner", {{"pod", pod}, {"owner_kind", "ReplicaSet"}, {"owner_name", pod}}, from,
          until);
    state("kube_replicaset_owner",
          {{"replicaset", pod}, {"owner_kind", "Deployment"}, {"owner_name", "api"}}, from, until);
  }

  /// Everything about both pods. The past one was killed two hours ago.
  void record_one_kill() {
    owner(live, 5h, 0s);
    owner(kPastPod, 4h, 1h);
    restarts(live, 5h, 0s, 0);
    restarts(kPastPod, 4h, 2h + 30s, 0);
    restarts(kPastPod, 2h, 1h, 1);
    reason(kPastPod, 2h, 1h, "OOMKilled");
  }

  struct Report {
    size_t kills;
    std::string notes;
  };

  Report scan(std::vector<std::string> flags = {}) const {
    flags.insert(flags.begin(), {"scan", "-n", ns, "-p", prometheus->url(), "-o", "json"});
    const json::Document report = must(json::Document::parse(na(flags).out));
    return {report["containers"].items().at(0)["oomKills"].items().size(), report["notes"].dump()};
  }

  std::string doctor() const { return na({"doctor", "-n", ns, "-p", prometheus->url()}).out; }

  std::string live;
  api::Labels renamed;
  api::Labels of_target;
};

TEST_F(StateMetrics, ExportedLabelsAreMatched) {
  renamed = {{"namespace", "exported_namespace"},
             {"pod", "exported_pod"},
             {"container", "exported_container"}};
  of_target = {{"namespace", "monitoring"}, {"pod", "ksm-0"}, {"container", "ksm"}};
  record_one_kill();
  const Report report = scan();
  EXPECT_EQ(report.kills, 1);
  EXPECT_THAT(report.notes, Not(HasSubstr("kube-state-metrics")));
  EXPECT_THAT(doctor(), ContainsRegex("ok +kube-state-metrics labels"));
}

TEST_F(StateMetrics, AMixOfLabelNamesIsMatched) {
  renamed = {{"namespace", "exported_namespace"}, {"pod", "pod_name"}};
  of_target = {{"namespace", ns}};
  record_one_kill();
  // The same names in another namespace, scraped by a kube-state-metrics that runs in ours.
  of_target["exported_namespace"] = "another";
  restarts(live, 5h, 3h + 30s, 0);
  restarts(live, 3h, 0s, 1);
  reason(live, 3h, 0s, "OOMKilled");
  const Report report = scan();
  EXPECT_EQ(report.kills, 1);
  EXPECT_THAT(report.notes, Not(HasSubstr("kube-state-metrics")));
}

TEST_F(StateMetrics, LabelsThatCannotBeMatchedAreReported) {
  of_target = {{"pod", "ksm-0"}};
  restarts(live, 5h, 0s, 0);
  owner(live, 5h, 0s);
  EXPECT_THAT(scan().notes, ContainsRegex("OOM kills may be missing[^\"]*restarts_total.* 2 pods"));
  EXPECT_THAT(doctor(), ContainsRegex("warning +kube-state-metrics labels[^\n]*\n +Fix: "));
}

TEST_F(StateMetrics, RestartsWithoutAReasonAndCountsThatEndEarlyAreReported) {
  restarts(live, 5h, 3h, 0);
  restarts(kPastPod, 4h, 2h + 30s, 0);
  restarts(kPastPod, 2h, 1h, 1);
  const Report report = scan();
  EXPECT_EQ(report.kills, 0);
  EXPECT_THAT(report.notes, ContainsRegex("last_terminated_reason[^\"]*" + std::string(kPastPod)));
  EXPECT_THAT(report.notes, ContainsRegex("restarts_total[^\"]*" + live));
}

TEST_F(StateMetrics, KillsAreFoundAtAPodsStartInAGapAndWithoutUsage) {
  restarts(kPastPod, 4h, 1h, 1);
  reason(kPastPod, 4h, 1h, "OOMKilled");
  restarts(live, 5h, 4h, 0);
  restarts(live, 3h, 2h + 30s, 1);
  reason(live, 3h, 2h + 30s, "OOMKilled");
  restarts(live, 2h, 0s, 2);
  reason(live, 2h, 0s, "Error");
  owner("api-unscraped", 50min, 40min);
  restarts("api-unscraped", 50min, 40min, 1);
  reason("api-unscraped", 50min, 40min, "OOMKilled");
  const Report report = scan();
  EXPECT_EQ(report.kills, 3);
  EXPECT_THAT(report.notes, Not(HasSubstr("may be missing")));
}

TEST_F(StateMetrics, AnotherClustersKillIsNotCounted) {
  record(live, kSmallUsage, 5h, -5min, {{"site", "prod"}});
  of_target = {{"site", "prod"}};
  restarts(live, 5h, 0s, 0);
  of_target = {{"site", "dev"}};
  restarts(live, 5h, 2h + 30s, 0);
  restarts(live, 2h, 0s, 1);
  reason(live, 2h, 0s, "OOMKilled");
  EXPECT_EQ(scan().kills, 1);
  EXPECT_EQ(scan({"--prometheus-matcher=site=prod"}).kills, 0);
}

TEST_F(StateMetrics, APodFromBeforeTheOwnerSeriesIsFoundByName) {
  record("api-6c7d8f9b2c-y3y3y", kSmallUsage, 8h, 5h);
  owner(live, 30min, 0s);
  start_operator();
  autoscale_from(prometheus->url(), "lookback: 7h", "");
  EVENTUALLY(status().last_metrics_count > 0);
  EXPECT_GE(status().last_metrics_count, 7 * 60);
  EXPECT_EQ(condition("MetricsReady").reason, "OwnerMetricsMissing");
}

}  // namespace
}  // namespace na::test
