#include <csignal>
#include <latch>

#include "base/text.h"
#include "cluster/prometheus_fixture.h"

namespace na::test {
namespace {

constexpr Usage kUsage{500, mebibytes(200)};
constexpr model::Sizes kSized{{600, 0}, {240 * kMi, 0}};

class Prometheus : public PrometheusTest {
 protected:
  std::string live_pod() const { return pods().at(0).name; }
};

TEST_F(Prometheus, BackfillsDeletedPodsButNotLookalikes) {
  record("api-old-one", kUsage, 80min, 10min);
  record_owner("api-old-one", "api", 80min, 10min);
  record("api-5d4f8b7c9d-x2x2x", {9000, mebibytes(9000)}, 80min);
  record_owner("api-5d4f8b7c9d-x2x2x", "api-worker", 80min);
  record(live_pod(), kUsage, 14min);
  start_operator();
  autoscale_from(prometheus->url());
  EVENTUALLY(!status().containers.empty());
  EXPECT_GE(status().last_metrics_count, 60);
  EXPECT_EQ(figures().memory.highest, "240Mi");
  EXPECT_EQ(status().last_resource_values.at("cpu"), "500");
  EXPECT_EQ(condition("MetricsReady").reason, "MetricsFetched");
}

TEST_F(Prometheus, WithoutOwnerMetricsGoesByNameAndSaysSo) {
  record("api-5d4f8b7c9d-x2x2x", kUsage, 80min, 10min);
  record("api-worker-x2x2x", {9000, mebibytes(9000)}, 80min);
  record(live_pod(), kUsage, 14min);
  start_operator();
  autoscale_from(prometheus->url());
  EVENTUALLY(condition("MetricsReady").reason == "OwnerMetricsMissing");
  EXPECT_EQ(condition("Ready").status, "True");
  EXPECT_GE(status().last_metrics_count, 60);
  EXPECT_EQ(status().last_resource_values.at("cpu"), "500");
}

TEST_F(Prometheus, DuplicatesAndParentCgroupsAreNotAddedUp) {
  record(live_pod(), kUsage, 80min, -5min, {{"job", "kubelet"}});
  record(live_pod(), kUsage, 80min, -5min, {{"job", "cadvisor"}});
  record(live_pod(), {900, mebibytes(900)}, 80min, -5min, {{"container", "POD"}});
  record(live_pod(), {900, mebibytes(900)}, 80min, -5min, {{"container", ""}});
  start_operator();
  autoscale_from(prometheus->url());
  EVENTUALLY(in_force() == kSized);
  EVENTUALLY(status().last_resource_values == api::Labels{{"cpu", "500"}, {"memory", "209715200"}});
}

TEST_F(Prometheus, TwoWeeksComeWholeThroughThePointAndSampleLimits) {
  start_prometheus({"--query.max-samples=8000"});
  record(live_pod(), kUsage, 14 * kDay + 10min);
  start_operator();
  autoscale_from(proxy_url(), "lookback: 14d, step: 1m", "resize: {headroomPercent: 20}");
  EVENTUALLY(in_force() == kSized && status().last_metrics_count > 0);
  const auto minutes_since_start = (wall_clock() - start) / 1min + 1;
  EXPECT_GE(status().last_metrics_count, 20'161);
  EXPECT_LE(status().last_metrics_count, 20'161 + minutes_since_start);
  EXPECT_GT(requests().size(), 12) << "the sample limit should have split the queries";
}

TEST_F(Prometheus, AfterTheBackfillReadsOnlyWhatIsNew) {
  set_usage(kUsage);
  must(prometheus->scrape(box().nodes()));
  start_operator();
  autoscale_from(proxy_url(), "lookback: 1h, step: 1s, window: 3s");
  EVENTUALLY(in_force().memory == kSized.memory);
  const size_t seen = requests().size();
  set_usage({3000, mebibytes(200)});
  EVENTUALLY(in_force().cpu.request >= 3400);
  const std::vector<http::Incoming> all = requests();
  for (const http::Incoming& request : std::span(all).subspan(seen)) {
    const char* const from = request.path.ends_with("_range") ? "start" : "time";
    EXPECT_GT(from_unix_seconds(*parse_double(request.parameters.at(from))), start);
  }
}

TEST_F(Prometheus, RefusesToBlendClustersUntilOneIsChosen) {
  record(live_pod(), kUsage, 80min, -5min, {{"site", "prod"}});
  record(live_pod(), {4000, mebibytes(900)}, 80min, -5min, {{"site", "dev"}});
  start_operator();
  autoscale_from(proxy_url(), "lookback: 1h, labelNames: {cluster: site}");
  EVENTUALLY(condition("MetricsReady").message.contains("2 clusters"));
  EXPECT_EQ(metric("resizes_total"), 0);
  autoscale_from(proxy_url(), "lookback: 1h, labelNames: {cluster: site}, matchers: {site: prod}");
  EVENTUALLY(in_force() == kSized);
  EXPECT_THAT(requests().back().parameters.at("query"), HasSubstr(R"(site="prod")"));
}

TEST_F(Prometheus, NoticesClustersUnderOtherUsualLabels) {
  record(live_pod(), kUsage, 80min, -5min, {{"k8s_cluster_name", "prod"}});
  record(live_pod(), {4000, mebibytes(900)}, 80min, -5min, {{"k8s_cluster_name", "dev"}});
  start_operator();
  autoscale_from(proxy_url(), "lookback: 1h");
  EVENTUALLY(condition("MetricsReady")
                 .message.contains("2 clusters; choose one by setting k8s_cluster_name"));
  EXPECT_EQ(metric("resizes_total"), 0);
}

TEST_F(Prometheus, NothingShrinksOnPartialOrFailedReplies) {
  record(live_pod(), kUsage, 80min);
  meddle([](auto&, http::Response& response) {
    response.body.insert(1, R"("warnings":["a store is down"],)");
  });
  start_operator();
  autoscale_from(proxy_url());
  EVENTUALLY(condition("MetricsReady").message.contains("partial: a store is down"));
  meddle([](auto&, http::Response& response) { response.body.resize(response.body.size() / 2); });
  EVENTUALLY(condition("MetricsReady").message.contains("not from a Prometheus API"));
  meddle([](auto&, http::Response& response) { response = {503, "down"}; });
  EVENTUALLY(condition("MetricsReady").message.contains("HTTP 503"));
  EXPECT_EQ(metric("resizes_total"), 0);
  EXPECT_GT(metric("source_failures_total"), 1);
  meddle(nullptr);
  EVENTUALLY(in_force() == kSized);
  EXPECT_EQ(requests().back().parameters.at("partial_response"), "false");
}

TEST_F(Prometheus, AfterARestartReadsOnlyWhatItsCheckpointLacks) {
  record(live_pod(), kUsage, 80min);
  start_operator();
  autoscale_from(proxy_url());
  EVENTUALLY(in_force() == kSized);
  stop_operator();
  const size_t seen = requests().size();
  start_operator();
  EVENTUALLY(metric("ready") == 1);
  const std::vector<http::Incoming> all = requests();
  for (const http::Incoming& request : std::span(all).subspan(seen)) {
    if (!request.parameters.contains("start")) continue;
    EXPECT_GT(from_unix_seconds(*parse_double(request.parameters.at("start"))), start - 5min);
  }
  EXPECT_GE(status().last_metrics_count, 60);
}

TEST_F(Prometheus, HistoryThatEndedIsStale) {
  record(live_pod(), kUsage, 80min, 10min);
  start_operator();
  autoscale_from(prometheus->url());
  EVENTUALLY(condition("MetricsReady").reason == "NoSamples");
  pass_ticks();
  EXPECT_EQ(metric("resizes_total"), 0);
}

TEST_F(Prometheus, AQueryOfOnesOwnIsForecastOnly) {
  start_operator();
  autoscale_from(prometheus->url(), "query: vector(42), lookback: 1h");
  EVENTUALLY(condition("Ready").status == "True");
  EXPECT_EQ(status().last_forecast->peak, 42);
  EXPECT_EQ(condition("Resized").reason, "RecommendOnly");
  EXPECT_THAT(condition("Resized").message,
              testing::AllOf(HasSubstr("differs from the original project"),
                             HasSubstr("cannot say what each container needs"),
                             HasSubstr("Remove spec.metrics.prometheus.query to resize")));
  autoscale_from(prometheus->url(), "query: 3 + 4, queryType: query, step: 1s");
  EVENTUALLY(status().last_resource_values["query"] == "7");
  autoscale_from(prometheus->url(), "query: 'sum('");
  EVENTUALLY(condition("MetricsReady").message.contains("parse error"));
}

TEST_F(Prometheus, AHangingServerDelaysNoOtherAutoscalerNorShutdown) {
  const auto released = std::make_shared<std::latch>(1);
  meddle([released](auto&, auto&) { released->wait(); });
  const std::shared_ptr<void> release(nullptr, [&](void*) { released->count_down(); });
  start_operator();
  autoscale_from(proxy_url());
  EVENTUALLY(!requests().empty());
  set_usage(kUsage);
  deploy({.name = "other"});
  autoscale("resize: {}", {.name = "other"});
  EVENTUALLY(in_force("other") == kSized);
  running->process.signal(SIGTERM);
  EXPECT_EQ(running->process.wait(30s), 0);
}

}  // namespace
}  // namespace na::test
