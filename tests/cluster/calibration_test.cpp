#include <atomic>

#include "backtest/recommenders.h"
#include "cluster/prometheus_fixture.h"
#include "support/traces.h"

namespace na::test {
namespace {

using json::Value;

using SameDecisions = ClusterTest;
using Calibration = PrometheusTest;

TEST_F(SameDecisions, TheOperatorDecidesAsReplayDoes) {
  Noise noise(0.3);
  history::Trace trace = generated(
      60s, 1s, [&](Duration at) { return std::round((300 + 20 * seconds(at)) * noise()); });
  const Instant start = align_down(wall_clock(), 1s) - 45s;
  for (auto& row : trace.rows)
    row = {start + (row.at - kMonday), {row.usage.cpu, std::round(row.usage.cpu) * kMi}};
  const backtest::Requests expected = backtest::replay_ours(trace, {.horizon = {12, 1s}});

  const auto served = std::make_shared<std::atomic<size_t>>(0);
  box().metrics().set_fault([trace, served](Value& list) {
    const history::Trace::Row& row = trace.rows.at(*served);
    for (Value& pod : list["items"]) {
      pod["timestamp"] = format_rfc3339(row.at);
      pod["containers"][0]["usage"] = {{"cpu", fmt::format("{}m", row.usage.cpu)},
                                       {"memory", fmt::format("{}", row.usage.memory)}};
    }
    return std::nullopt;
  });
  deploy({.containers = container("app", "requests: {cpu: 10m, memory: 32Mi}")});
  autoscale("forecast: {step: 1s}, resize: {}");
  start_operator();
  for (size_t i = 0; i + 1 < trace.rows.size(); ++i) {
    *served = i;
    pass_ticks(3);
    EVENTUALLY(in_force() == model::Sizes{{expected[i + 1].cpu}, {expected[i + 1].memory}})
        << " at row " << i;
  }
  EXPECT_GT(metric(R"(resizes_total{outcome="applied"})"), 2);
}

TEST_F(Calibration, NarrowsTheMarginAndReportsPromisedBesideObserved) {
  record(pods().at(0).name, {500, mebibytes(200)}, 2 * kDay);
  start_operator();
  autoscale_from(prometheus->url(), "lookback: 2d",
                 "resize: {nodeRoom: Release, resources: {cpu: {riskPercent: 2}}}");
  EVENTUALLY(in_force().cpu.request < 530 && !status().containers.empty());
  EXPECT_GT(in_force().cpu.request, 500);
  const api::Recommendation cpu = *status().containers[0].cpu;
  EXPECT_EQ(std::tie(cpu.calibrated, cpu.promised_risk_percent, cpu.observed_risk_percent),
            std::tuple(true, 2, 0));
  EXPECT_EQ(metric("risk_promised_ratio"), 0.02);
}

TEST_F(Calibration, AThrottledPodGrowsInClosedLoop) {
  kubectl({"delete", "deploy/api"});
  EVENTUALLY(pods().empty());
  set_usage({900, mebibytes(100)});
  deploy({.containers = container("app", "limits: {cpu: 400m, memory: 128Mi}")});
  // Hours of usage held just under the limit have taught it the narrowest margin.
  record(pods().at(0).name, {395, mebibytes(100)}, 6h, 10s, {}, 2s);
  must(prometheus->scrape(box().nodes()));
  start_operator();
  autoscale_from(prometheus->url(), "lookback: 6h, step: 2s, window: 4s",
                 "forecast: {step: 2s}, resize: {limits: Follow, scaleDown: {interval: 0s}}");
  model::Amount highest = 0;
  EVENTUALLY([&] {
    const model::Amount request = in_force().cpu.request;
    EXPECT_GE(request, highest) << "a throttled pod was shrunk";
    highest = request;
    return request > 1000;
  }());
  EXPECT_EQ(figures().cpu.calibrated, true);
  EVENTUALLY(metric("risk_observed_ratio") > 0);
}

}  // namespace
}  // namespace na::test
