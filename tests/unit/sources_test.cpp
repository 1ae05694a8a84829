#include "history/frame.h"
#include "scan/retrying_transport.h"
#include "sources/prometheus/api.h"
#include "sources/prometheus/promql.h"
#include "sources/prometheus/splitter.h"
#include "support/results.h"

namespace na::test {
namespace {

TEST(Promql, EscapesNamesAndValues) {
  const std::vector patterns{sources::literal_pattern("a.b"), sources::literal_pattern("c")};
  EXPECT_EQ(
      sources::usage_query(model::Resource::kCpu, "shop", patterns, 2min,
                           {.matchers = {{"job", "x\"}"}}}),
      R"(max by (cluster,cluster_name,k8s_cluster,k8s_cluster_name,kubernetes_cluster,pod,container) )"
      R"((rate(container_cpu_usage_seconds_total{namespace="shop",)"
      R"(pod=~"a\\.b|c",container!="",container!="POD",job="x\"}"}[2m])))");
}

TEST(Promql, MatchesPodNamesThatKubernetesHasCutShort) {
  for (const size_t length : {3, 46, 47, 50, 57}) {
    const std::string name(length, 'a');
    const auto matches = testing::MatchesRegex(sources::pod_name_pattern({.name = name}));
    EXPECT_THAT((name + "-5d8f7c9b64-").substr(0, 58) + "x7k2p", matches);
    EXPECT_THAT((name + "-agent-").substr(0, 59) + "x7k2p", Not(matches));
  }
}

TEST(Promql, QuotesLabelNamesWithDots) {
  ASSERT_TRUE(sources::is_label_name("k8s.pod.name"));
  EXPECT_TRUE(sources::is_label_name("app.kubernetes.io/part-of"));
  EXPECT_EQ(sources::equals("région", "a"), R"("région"="a")");
  EXPECT_TRUE(sources::is_label_name("région"));
  EXPECT_FALSE(sources::is_label_name("r\xe9gion"));
  EXPECT_FALSE(sources::is_label_name("a\"b"));
  EXPECT_THAT(sources::usage_query(model::Resource::kCpu, "shop", std::vector<std::string>{"a"},
                                   2min, {.pod = "k8s.pod.name"}),
              testing::AllOf(HasSubstr(R"(,"k8s.pod.name",container))"),
                             HasSubstr(R"(,"k8s.pod.name"=~"a",)")));
}

TEST(PrometheusReply, OnlyAWholeAnswerIsAccepted) {
  const auto decode = [](int status, const std::string& more) {
    return sources::decode_reply(
        {status, R"({"status":"success","data":{"result":[{"values":[[60.5,"NaN"],[120,"2"]]}]})" +
                     more + "}"},
        {});
  };
  const sources::Stream stream =
      must(decode(200, R"(,"warnings":["PromQL info: not a counter"])")).at(0);
  EXPECT_EQ(stream.points.at(0).at, Instant(60'500ms));
  EXPECT_TRUE(history::is_gap(stream.points.at(0).value));
  EXPECT_EQ(stream.points.at(1).value, 2);
  EXPECT_THAT(error_of(decode(200, R"(,"isPartial":true)")), HasSubstr("partial"));
  EXPECT_EQ(error_of(decode(500, "")), "HTTP 500");
}

TEST(PrometheusReply, AnotherServicesPageIsNotRepeated) {
  for (const int status : {200, 500}) {
    EXPECT_THAT(error_of(sources::decode_reply({status, R"({"error": "private"})"}, {})),
                Not(HasSubstr("private")));
  }
}

TEST(PrometheusReply, EachServicesMessageIsShownWithoutSecrets) {
  for (const http::Response& response :
       {http::Response{403, R"({"status":"error","error":"bad s3cret"})"},
        http::Response{403, R"({"error":{"code":403,"message":"bad s3cret"}})"},
        http::Response{403, R"([{"error":{"code":"Forbidden","message":"bad s3cret"}}])"},
        http::Response{403, R"({"message":"bad s3cret"})", {{"x-amzn-errortype", "Denied"}}},
        http::Response{403, R"({"kind":"Status","message":"bad s3cret"})"}}) {
    EXPECT_EQ(sources::refusal(response, {"s3cret"}).message, "HTTP 403: bad [redacted]");
  }
  EXPECT_EQ(sources::refusal({400, "private, and exceeds the limit"}, {}).message,
            "HTTP 400: the query is over a limit of the server");
}

TEST(PrometheusReply, TheCauseIsReadFromTheWholeMessage) {
  using enum sources::Failure;
  const auto failure = [](int status, const std::string& message) {
    return sources::failure_of(sources::refusal(
        {status, fmt::format(R"({{"status":"error","error":"{:>999}"}})", message)}, {}));
  };
  EXPECT_EQ(failure(422, "code = Unavailable"), kUnavailable);
  EXPECT_EQ(failure(422, "the query exceeded the maximum number of series"), kTooLarge);
  EXPECT_EQ(failure(503, "query timed out in query execution"), kTimeout);
  EXPECT_EQ(failure(429, "the rate exceeds the limit"), kUnavailable);
  EXPECT_EQ(failure(422, "something new"), kUnexplained);
  EXPECT_EQ(failure(401, "timeout"), kOther);
  EXPECT_EQ(sources::failure_of({"Connection timed out after 10000 milliseconds"}), kOther);
}

/// A server that times out on more than so many names or points.
class Splitting : public testing::Test {
 protected:
  /// How many pairs of a name and a time came back.
  Result<size_t> read(int points) {
    queries = 0;
    const auto query = [&](sources::QuerySplitter::Patterns batch,
                           sources::Range range) -> Result<sources::Streams> {
      ++queries;
      if (batch.size() > most_names || range.points() > most_points)
        return fail(ErrorKind::kTimeout,
                    "Operation timed out after 60001 milliseconds with 0 bytes received");
      sources::Streams streams;
      for (const std::string& name : batch) {
        for (Instant at = range.start; at <= range.end; at += range.step)
          streams.push_back({{{"name", name}}, {{at, 1}}});
      }
      return streams;
    };
    std::vector<std::string> names;
    for (char name = 'A'; name < 'A' + 40; ++name) names.emplace_back(1, name);
    std::set<std::pair<std::string, Instant>> seen;
    for (const auto& stream :
         NA_TRY(splitter.run(names, {Instant(1min), Instant(points * 1min), 1min}, query)))
      EXPECT_TRUE(seen.emplace(stream.label("name"), stream.points.at(0).at).second);
    return seen.size();
  }

  sources::QuerySplitter splitter{200};
  size_t most_names = 200;
  int most_points = 10'000;
  int queries = 0;
};

TEST_F(Splitting, HalvesWhicheverIsTooLargeAndRecovers) {
  most_names = 3;
  most_points = 70;
  EXPECT_EQ(must(read(500)), 40 * 500);
  most_names = 200;
  most_points = 10'000;
  for (int step = 0; step < 20; ++step) EXPECT_EQ(must(read(1)), 40);
  EXPECT_EQ(queries, 1);
}

TEST_F(Splitting, SeldomRunsIntoAFixedLimitAgain) {
  most_names = 20;
  int total = 0;
  for (int step = 0; step < 500; ++step) {
    EXPECT_EQ(must(read(1)), 40);
    total += queries;
  }
  EXPECT_LT(total, 2 * 500 * 1.1);
}

TEST_F(Splitting, LeavesSizesAloneIfEvenTheSmallestQueryFails) {
  most_names = 0;
  EXPECT_THAT(error_of(read(500)), HasSubstr("timed out"));
  EXPECT_EQ(queries, 2);
  most_names = 200;
  EXPECT_EQ(must(read(500)), 40 * 500);
  EXPECT_EQ(queries, 1);
}

TEST(RetryingTransport, LeavesTimeToSplitAQueryThatTimesOut) {
  const sources::Transport transport = scan::with_retries([](auto&&...) -> Result<http::Response> {
    return fail(ErrorKind::kTimeout, "Operation timed out");
  });
  for (int halvings = 0; halvings < 14; ++halvings)
    EXPECT_TRUE(sources::asks_for_less(transport("/", {}).error()));
}

TEST(RetryingTransport, WaitsOutABusyServerButGivesUpOnADeadOne) {
  int calls = 0;
  int recovers_after = 3;
  const sources::Transport transport = scan::with_retries(
      [&](auto&&...) { return http::Response{++calls > recovers_after ? 200 : 503}; }, 0ms);
  EXPECT_EQ(must(transport("/", {})).status, 200);
  recovers_after = 1000;
  for (int workload = 0; workload < 100; ++workload) (void)transport("/", {});
  EXPECT_EQ(calls, 4 + 3 * 8);
  EXPECT_THAT(error_of(transport("/", {})), HasSubstr("stopped answering"));
}

}  // namespace
}  // namespace na::test
