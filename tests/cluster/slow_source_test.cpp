#include <latch>

#include "base/system.h"
#include "base/text.h"
#include "cluster/fixture.h"

namespace na::test {
namespace {

/// Stand-ins for Prometheus, which hang or say far too much.
class SlowSource : public ClusterTest {
 protected:
  void TearDown() override {
    ClusterTest::TearDown();
    end_of_test_.count_down();
    servers_.clear();
  }

  std::string serve(http::Server::Handler handler) {
    servers_.push_back(must(http::Server::start({}, std::move(handler))));
    return fmt::format("http://127.0.0.1:{}", servers_.back().port());
  }

  http::Response hang() {
    ++hanging;
    end_of_test_.wait();
    return {503};
  }

  /// A range query's answer, with this many series of 1.
  static http::Response series_of_one(const http::Incoming& request, int count) {
    const auto number = [&](const char* name) {
      return std::llround(*parse_double(request.parameters.at(name)));
    };
    std::string values;
    for (auto at = number("start"); at <= number("end"); at += number("step"))
      values += fmt::format(R"({}[{},"1.0000"])", values.empty() ? "" : ",", at);
    return {.stream = [=](const http::Writer& write) {
      bool open = write(R"({"status":"success","data":{"resultType":"matrix","result":[)");
      for (int i = 0; i < count && open; ++i)
        open = write(fmt::format(R"({}{{"metric":{{"pod":"{}"}},"values":[{}]}})",
                                 i == 0 ? "" : ",", i, values));
      write("]}}");
    }};
  }

  void query(const std::string& name, const std::string& url, const std::string& more) const {
    create_autoscaler(
        name,
        fmt::format(
            "metrics: {{type: Prometheus, prometheus: {{url: '{}', queryType: query_range, {}}}}}",
            url, more));
  }

  std::atomic<int> hanging = 0;

 private:
  std::latch end_of_test_{1};
  std::vector<http::Server> servers_;
};

TEST_F(SlowSource, KillsAreAnsweredFromTheWatchWhilePrometheusHangs) {
  constexpr int kWorkloads = 20;
  const std::string url = serve([this](auto&) { return hang(); });
  set_usage({5, mebibytes(20)});
  for (int i = 0; i < kWorkloads; ++i) {
    const std::string name = fmt::format("api{}", i);
    deploy({.name = name,
            .containers =
                container("app", "requests: {cpu: 10m, memory: 32Mi}, limits: {memory: 32Mi}")});
    create_autoscaler(name,
                      fmt::format("resize: {{}}, metrics: {{type: Prometheus, prometheus: {{url: "
                                  "'{}', targetRef: {{kind: Deployment, name: {}}}}}}}",
                                  url, name));
  }
  // There is no second tick, so only the watch can bring a rescue.
  start_operator({"--sample-interval=10m", "--kube-api-qps=50"});
  EVENTUALLY(hanging > 0);

  const Duration killed_at = uptime();
  set_usage({5, mebibytes(100)});
  EVENTUALLY(
      resizes() >= kWorkloads && std::ranges::all_of(std::views::iota(0, kWorkloads), [&](int i) {
        return pods(fmt::format("api{}", i)).at(0).containers[0].spec.memory.limit >= 132 * kMi;
      }));
  fmt::println("{} kills were answered in {}", kWorkloads, format_duration(uptime() - killed_at));
}

TEST_F(SlowSource, OneTenantsSlowQueriesAreReportedAndHoldUpNoOther) {
  const std::string url = serve([this](const http::Incoming& request) {
    return request.parameters.at("query") == "slow" ? hang() : series_of_one(request, 1);
  });
  const std::string other_tenant = std::exchange(ns, new_namespace());
  for (const char* name : {"a", "b", "c", "d"}) query(name, url, "query: slow");
  start_operator();
  EVENTUALLY(hanging == 2);

  const std::string slow_tenant = std::exchange(ns, other_tenant);
  query("quick", url, "query: quick, lookback: 1h");
  EVENTUALLY(condition("Ready", "quick").status == "True");
  ns = slow_tenant;
  for (const char* name : {"a", "b", "c", "d"})
    EVENTUALLY(condition("MetricsReady", name).reason == "FetchSlow");
  EXPECT_EQ(hanging, 2);
}

TEST_F(SlowSource, QueriesThatDoNotAggregateAreReadInBoundedMemory) {
  // Each would be one reply of 55 MB, and each has a tenant and a server of its own.
  constexpr int kAutoscalers = 6;
  for (int i = 0; i < kAutoscalers; ++i) {
    ns = new_namespace();
    query("api", serve([](const auto& request) { return series_of_one(request, 250); }),
          "query: all, lookback: 7d");
  }
  start_operator({"--sample-interval=1s"});
  EVENTUALLY(metric("ready") == kAutoscalers);
  EVENTUALLY(status().last_metrics_count >= 7 * 24 * 60);
  const double peak = sandbox::consumption_of(running->process.id()).peak_mib;
  fmt::println("the operator's peak was {:.0f} MiB", peak);
  // A sanitizer's own memory would count too.
  if (!environment("SANDBOX_OPERATOR")) {
    EXPECT_LT(peak, 256);
  }
}

}  // namespace
}  // namespace na::test
