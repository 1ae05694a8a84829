#include <atomic>

#include "base/text.h"
#include "cluster/prometheus_fixture.h"

namespace na::test {
namespace {

using testing::ContainsRegex;

constexpr Usage kSteadyUsage{500, mebibytes(200)};

http::Response prometheus_error(int status, std::string_view message) {
  return {status, fmt::format(R"({{"status":"error","error":{}}})", string_literal(message))};
}

http::Response google_error(int status, std::string_view message) {
  return {status, fmt::format(R"({{"error":{{"code":{},"message":{}}}}})", status,
                              string_literal(message))};
}

bool reads_usage(const http::Incoming& request) {
  return request.parameters.at("query").contains("(rate(container_cpu_usage_");
}

/// How much time a query covers, with its first range selector.
Duration span_of(const http::Incoming& request) {
  const std::string& query = request.parameters.at("query");
  Duration span{};
  if (const size_t open = query.find("}["); open != std::string::npos)
    span = must(parse_duration(query.substr(open + 2, query.find(']', open) - open - 2)));
  if (!request.parameters.contains("end")) return span;
  const auto time = [&](const char* name) {
    return from_unix_seconds(*parse_double(request.parameters.at(name)));
  };
  return span + (time("end") - time("start"));
}

class PrometheusErrors : public PrometheusTest {
 protected:
  void TearDown() override {
    meddle(nullptr);
    PrometheusTest::TearDown();
  }

  Finished scan() const { return na({"scan", "-n", ns, "-p", proxy_url()}); }

  std::atomic<int> refused = 0;
};

TEST_F(PrometheusErrors, AServerThatRefusesUnknownParametersIsReadAndQuoted) {
  record(pods().at(0).name, kSteadyUsage, 80min);
  meddle([](auto&, http::Response& response) { response = google_error(403, "API disabled"); });
  EXPECT_THAT(scan().err, HasSubstr("HTTP 403: API disabled"));

  meddle([this](const http::Incoming& request, http::Response& response) {
    for (const auto& [name, value] : request.parameters) {
      if (std::set<std::string>{"query", "time", "start", "end", "step"}.contains(name)) continue;
      response = google_error(400, "Unknown name " + name);
    }
    if (!response.ok()) ++refused;
  });
  const Finished scanned = scan();
  ASSERT_EQ(scanned.exit_code, 0) << scanned.err;
  EXPECT_EQ(refused, 1);
  start_operator();
  autoscale_from(proxy_url());
  EVENTUALLY(in_force().cpu.request == 600);
}

TEST_F(PrometheusErrors, QueriesAreWholeAgainAfterTimeouts) {
  deploy({.name = "four", .replicas = 4});
  for (const model::Pod& pod : pods("four")) record(pod.name, kSteadyUsage, 11min, -5min, {}, 1s);
  meddle([this](const http::Incoming& request, http::Response& response) {
    if (reads_usage(request) && ++refused <= 15)
      response = prometheus_error(503, "query timed out in expression evaluation");
  });
  start_operator();
  create_autoscaler("api", fmt::format(R"(metrics: {{type: Prometheus, prometheus: {{url: "{}",
      lookback: 10m, step: 1s, targetRef: {{kind: Deployment, name: four}}}}}})",
                                       proxy_url()));
  EVENTUALLY(status().last_metrics_count >= 600);
  const int seen = refused;
  EVENTUALLY(refused > seen + 1);
  const auto all = requests();
  const auto last = std::ranges::find_last_if(all, reads_usage);
  EXPECT_EQ(std::ranges::count(last.front().parameters.at("query"), '|'), 3);
}

TEST_F(PrometheusErrors, WhatIsTooLargeIsSplitHoweverItIsRefused) {
  record("api-old-one", kSteadyUsage, 9h, 1h);
  record_owner("api-old-one", "api", 9h, 1h);
  record(pods().at(0).name, kSteadyUsage, 70min);
  start_operator();
  int hours = 3;
  for (const http::Response& refusal :
       {http::Response{504, "<html>Gateway Time-out</html>"},
        http::Response{400, "the query time range exceeds the limit (query length: 8h, limit: 2h)"},
        http::Response{502, ""}, google_error(400, "words that nobody has foreseen")}) {
    SCOPED_TRACE(refusal.body);
    meddle([refusal](const http::Incoming& request, http::Response& response) {
      if (span_of(request) > 2h) response = refusal;
    });
    autoscale_from(proxy_url(), fmt::format("lookback: {}h", ++hours), "");
    EVENTUALLY(status().last_metrics_count > hours * 60L);
    EXPECT_EQ(condition("MetricsReady").reason, "MetricsFetched");
  }
  meddle([](const http::Incoming& request, http::Response& response) {
    if (span_of(request) > 2 * kDay) response = {504, ""};
  });
  const Finished scanned = scan();
  EXPECT_EQ(scanned.exit_code, 0) << scanned.err;
  EXPECT_THAT(scanned.out, ContainsRegex("(8h5|9h)[0-9m]* of usage"));
}

TEST_F(PrometheusErrors, AStoreThatIsDownIsBackedOffFromAndNotSplitFor) {
  record(pods().at(0).name, kSteadyUsage, 80min);
  start_operator();
  for (const char* message : {"receive series: rpc error: code = Unavailable", "in other words"}) {
    meddle([this, message](const http::Incoming& request, http::Response& response) {
      if (!reads_usage(request)) return;
      ++refused;
      response = prometheus_error(422, message);
    });
    autoscale_from(proxy_url());
    EVENTUALLY(condition("MetricsReady").message.contains(message));
    const int queries = refused;
    EXPECT_LE(queries, 2 * (metric("source_failures_total") + 1));
  }
  // It comes back for a whole query. Between a refusal and the small query that follows, that would
  // look like a limit on size.
  meddle([this](const http::Incoming& request, http::Response& response) {
    if (!reads_usage(request)) return;
    if (span_of(request) >= 1h) refused = 0;
    if (refused > 0) response = prometheus_error(422, "still down");
  });
  EVENTUALLY(in_force().cpu.request == 600);
  const auto all = requests();
  EXPECT_GE(span_of(std::ranges::find_last_if(all, reads_usage).front()), 1h);
}

TEST_F(PrometheusErrors, ScanWaitsOutABriefOutageOrPartialAnswer) {
  record(pods().at(0).name, kSteadyUsage, 80min);
  meddle([this](const http::Incoming& request, http::Response& response) {
    if (!reads_usage(request)) return;
    const int attempt = ++refused;
    if (attempt == 1) response = prometheus_error(422, "rpc error: code = Unavailable");
    if (attempt == 2) response.body.insert(1, R"("warnings":["a store is down"],)");
  });
  const Finished scanned = scan();
  EXPECT_EQ(scanned.exit_code, 0) << scanned.err;
  EXPECT_THAT(scanned.out, HasSubstr("Deployment/api"));
}

}  // namespace
}  // namespace na::test
