#include <gmock/gmock.h>

#include "api/core/objects.h"
#include "backtest/workload_backtest.h"
#include "estimate/start_ups.h"
#include "sizing/boost.h"
#include "support/results.h"
#include "support/traces.h"

namespace na::test {
namespace {

TEST(StartUp, IsSeenWhenTheNodesClockIsBehindTheApiServers) {
  const model::Pod pod = api::decode_pod(must(json::Document::parse(R"({
    "metadata": {"creationTimestamp": "2026-01-05T00:00:09Z"},
    "spec": {"containers": [{"name": "app"}]},
    "status": {"phase": "Running",
      "conditions": [{"type": "Ready", "status": "False", "lastTransitionTime": "2026-01-05T00:00:08Z"}],
      "containerStatuses": [{"name": "app", "state": {"running": {"startedAt": "2026-01-05T00:00:15Z"}}}]}})"))
                                             .root());
  EXPECT_TRUE(sizing::is_starting_up(pod, pod.containers[0], pod.created_at + 30s));
}

TEST(StartUp, ThatARatesWindowSpreadsOutIsWorkedBack) {
  // 2,100m for 30 seconds and then 100m, over a window of two minutes.
  estimate::StartUps starts;
  const model::StartUpTimes times{kMonday, kMonday + 30s};
  const auto add = [&](Duration after, double cpu) {
    return starts.add({.at = kMonday + after, .window = 2min}, {"api-1", "app", {cpu, 1}}, times,
                      0);
  };
  EXPECT_TRUE(add(2min, 600));
  EXPECT_FALSE(add(3min, 100));
  EXPECT_THAT(starts.needs(kMonday + 1h),
              testing::ElementsAre(model::StartUpCpu{"app", 2625, 0, 30s}));
}

/// A Guaranteed pod that uses 100m is replaced every hour. Its start takes `cpu` for two minutes.
backtest::Outcome backtest_with_starts(double cpu, model::Amount template_cpu) {
  const std::vector<model::Container> containers{
      {.name = "app", .spec = {{template_cpu, template_cpu}, {model::kGi, model::kGi}}}};
  const model::Target target{.name = "api", .template_containers = containers};
  const Instant until = kMonday + kDay;
  backtest::WorkloadBacktest backtest(target, containers, {.step = 1min, .until = until});
  for (Instant at = kMonday; at < until; at += 1min) {
    const Instant began = align_down(at, 1h);
    backtest.observe({at,
                      {{.pod = fmt::format("api-{}", (began - kMonday) / 1h),
                        .container = "app",
                        .usage = {at - began <= 2min ? cpu : 100, 1e8},
                        .start_up = model::StartUpTimes{began, began + 2min}}}});
  }
  return *backtest.reviews(target, {}).at(0).findings.cpu->rules[backtest::Recommender::kOurs];
}

TEST(StartUp, CountsInABacktest) {
  const backtest::Outcome boosted = backtest_with_starts(1200, 500);
  EXPECT_GT(boosted.mean_request, 510) << "the boost is paid for";
  EXPECT_LT(boosted.mean_request, 600) << "but only while it lasts";
  EXPECT_NEAR(backtest_with_starts(3000, 1000).score.time_short, 3.0 / 60, 0.005)
      << "whole cores get none";
}

}  // namespace
}  // namespace na::test
