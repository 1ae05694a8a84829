// What the whole of history, forecast, calibration and pacing does with generated usage.

#include <cmath>
#include <numbers>

#include "backtest/summary.h"
#include "backtest/workload_backtest.h"
#include "report/fleet.h"
#include "support/results.h"
#include "support/traces.h"

namespace na::test {
namespace {

using backtest::replay_ours;
using backtest::Requests;
using history::Trace;
using model::kMi;
using model::Resource;

Trace rough_days(int days, unsigned seed = 1) {
  Noise noise(0.15, seed);
  return generated(days * kDay, 1min, [&](Duration at) {
    return (1000 + 600 * std::sin(2 * std::numbers::pi * seconds(at) / seconds(kDay))) * noise();
  });
}

model::PerResource<model::Amount> in_force_at(Duration elapsed, const Trace& trace,
                                              const Requests& requests) {
  return requests.at(std::ranges::lower_bound(trace.rows, kMonday + elapsed, {}, &Trace::Row::at) -
                     trace.rows.begin());
}

TEST(Replay, ADecisionNeverDependsOnALaterSample) {
  const Trace trace = rough_days(3);
  const std::vector<std::function<Requests(const Trace&)>> rules{
      [](const Trace& t) { return replay_ours(t, {}); },
      [](const Trace& t) { return backtest::replay_vpa(t); }, backtest::replay_krr,
      backtest::replay_tortoise};
  for (const auto& rule : rules) {
    const Requests whole = rule(trace);
    for (const size_t from : {0, 16, 150, 3000}) {
      Trace other = trace;
      other.rows.resize(from + 50);
      for (size_t i = from; i < other.rows.size(); ++i) other.rows[i].usage = {7000, 9e9};
      EXPECT_TRUE(std::equal(whole.begin(), whole.begin() + from + 1, rule(other).begin())) << from;
    }
  }
}

TEST(Replay, ThePromiseHoldsWithEitherForecaster) {
  const Trace trace = rough_days(9);
  for (const auto model : {model::ForecastModel::kBuiltin, model::ForecastModel::kHistogram}) {
    std::vector<double> reserved;
    for (const double risk : {0.5, 1.0, 5.0}) {
      const backtest::Score score = *backtest::score(
          trace, replay_ours(trace, {.model = model, .risk_percent = risk}), Resource::kCpu);
      EXPECT_LE(100 * score.time_short, 1.3 * risk);
      reserved.push_back(score.reserved);
    }
    EXPECT_LT(reserved.back(), 0.95 * reserved.front()) << "more risk must reserve less";
  }
}

TEST(Replay, ConstantUsageReachesAFixedPoint) {
  const Trace trace = generated(5 * kDay, 1min, [](Duration) { return 500; });
  const Requests requests = replay_ours(trace, {});
  EXPECT_EQ(requests.at(15).cpu, 10);
  EXPECT_EQ(requests.at(16), (model::PerResource<model::Amount>{600, 600 * kMi}));
  EXPECT_TRUE(std::ranges::is_sorted(std::span(requests).subspan(16), std::greater(),
                                     &model::PerResource<model::Amount>::cpu));
  EXPECT_EQ(in_force_at(2 * kDay, trace, requests), requests.back());
  EXPECT_THAT(requests.back().cpu, testing::AllOf(testing::Gt(500), testing::Lt(530)));
  EXPECT_EQ(replay_ours(trace, {.headroom_percent = 50}).back(),
            (model::PerResource<model::Amount>{750, 750 * kMi}));
}

TEST(Replay, GrowsBeforeMondaysRampEvenIfTheClocksChanged) {
  for (const Duration shift : {-1h, 0h, 1h}) {
    Noise noise(0.02);
    const Trace trace = generated(15 * kDay, 5min, [&](Duration at) {
      const Duration local = at < 13 * kDay ? at : at - shift;
      const bool working = local / kDay % 7 < 5 && local % kDay >= 9h && local % kDay < 18h;
      return (working ? 2000 : 200) * noise();
    });
    const Requests requests = replay_ours(trace, {});
    EXPECT_GE(in_force_at(14 * kDay + 9h + shift, trace, requests).cpu, 2000);
    EXPECT_LT(in_force_at(13 * kDay + 14h, trace, requests).cpu, 500)
        << "Sunday is not reserved for";
  }
}

TEST(Replay, FollowsLevelShiftsAndSurvivesGaps) {
  Noise noise(0.05);
  Trace trace = generated(6 * kDay, 1min, [&](Duration at) {
    return (at >= 2 * kDay && at < 3 * kDay ? 2000 : 400) * noise();
  });
  std::erase_if(trace.rows, [](const auto& row) {
    return row.at > kMonday + 4 * kDay && row.at < kMonday + 5 * kDay + 7h;
  });
  const Requests requests = replay_ours(trace, {});
  EXPECT_GT(in_force_at(2 * kDay + 4min, trace, requests).cpu, 1900);
  EXPECT_LT(in_force_at(3 * kDay + 4h, trace, requests).cpu, 800);
  for (const Duration after : {0min, 30min}) {
    EXPECT_THAT(in_force_at(5 * kDay + 7h + after, trace, requests).cpu,
                testing::AllOf(testing::Gt(420), testing::Lt(2000)));
  }
}

TEST(Replay, MemoryIsCutSlowlyWhateverCpuDoes) {
  Trace trace = rough_days(18);
  for (auto& row : trace.rows) row.usage.memory = (row.at < kMonday + 1h ? 4000.0 : 500.0) * kMi;
  const Requests requests = replay_ours(trace, {});
  Instant last_cut = kMonday + 23h;
  for (size_t i = 1; i < requests.size(); ++i) {
    if (requests[i].memory >= requests[i - 1].memory) continue;
    EXPECT_GE(trace.rows[i].at - std::exchange(last_cut, trace.rows[i].at), 1h);
    EXPECT_GE(requests[i].memory * 5, requests[i - 1].memory * 4);
  }
  EXPECT_GT(in_force_at(7 * kDay + 1h, trace, requests).memory, 4000 * kMi)
      << "a weekly peak must stay covered";
  EXPECT_LT(requests.back().memory, 620 * kMi);
}

TEST(Score, CountsOnlyAfterTheWarmUp) {
  const Trace trace =
      generated(6 * kDay + 1h, 1h, [](Duration at) { return at == 1h || at == 50h ? 300 : 100; });
  Requests requests(trace.rows.size(), {200, 0});
  requests.back().cpu = 297;
  const backtest::Score score = *backtest::score(trace, requests, Resource::kCpu);
  EXPECT_DOUBLE_EQ(score.reserved, 201.0 * 97 / 9900);
  EXPECT_DOUBLE_EQ(score.time_short, 1.0 / 97);
  EXPECT_DOUBLE_EQ(score.unmet, 100.0 / 9900);
  EXPECT_DOUBLE_EQ(score.bad_days, 0.2);
  EXPECT_DOUBLE_EQ(score.changes_per_day, 0.25);
}

TEST(Score, CpuThatIsFinerThanAStepIsJudgedByItsMean) {
  // One sample in four is above the request, and in the last hour so is every minute's mean.
  const Trace trace = generated(4h + 15s, 15s, [](Duration at) {
    if (at % 1min != 30s) return 100;
    return at < 3h ? 400 : 900;
  });
  const Requests requests(trace.rows.size(), {200, 0});
  EXPECT_DOUBLE_EQ(backtest::score(trace, requests, Resource::kCpu)->time_short, 60.0 / 121);
  EXPECT_DOUBLE_EQ(backtest::score(trace, requests, Resource::kCpu, 15s)->time_short, 120.0 / 481);
}

TEST(Score, ALossIsABetterPeerOrABrokenPromise) {
  const auto series = [](const char* name, backtest::Score ours, backtest::Score krr) {
    backtest::Review review{.workload = name};
    backtest::Finding& finding = review.findings.cpu.emplace();
    finding.rules[backtest::Recommender::kOurs] = {.score = ours};
    finding.rules[backtest::Recommender::kVpa] = {.score = {9, 0}};
    finding.rules[backtest::Recommender::kKrr] = {.score = krr};
    return review;
  };
  const auto losses = backtest::find_losses(
      std::vector{series("traded", {1.5, 0.01}, {1.1, 0.05}), series("broken", {1.5, 0.02}, {2, 0}),
                  series("beaten", {1.5, 0.01}, {1.2, 0.01})},
      0.01);
  ASSERT_EQ(losses.size(), 2);
  EXPECT_EQ(std::tie(losses[0].name, losses[0].winner),
            std::tuple("beaten", backtest::Recommender::kKrr));
  EXPECT_EQ(std::tie(losses[1].name, losses[1].winner),
            std::tuple("broken", std::optional<backtest::Recommender>()));
}

TEST(Savings, ACutBelowAnInitContainerSavesNothing) {
  const auto saved_cores = [](model::Amount init) {
    const model::Sizes sizes{{2000}, {240 * model::kMi}};
    const model::Pod pod{
        .name = "a",
        .containers = {{"app", {}, sizes, sizes}, {"setup", model::Role::kInit, {{init}}}},
        .running = true};
    const model::Target target{.pods = {std::make_shared<model::Pod>(pod)}};
    backtest::WorkloadBacktest::Options options;
    options.step = 1min;
    options.until = kMonday + 90min;
    backtest::WorkloadBacktest backtest(target, pod.containers, options);
    for (Instant at = kMonday; at < options.until; at += 1min)
      backtest.observe({at, {{"a", "app", {500, 200.0 * model::kMi}}}});
    const report::Fleet fleet{.reviews = backtest.reviews(
                                  target, backtest.advise(target, options.until).decision.resizes)};
    return fleet.monthly_freed(fleet.reviews.at(0), model::Resource::kCpu) /
           fleet.prices.monthly(model::Resource::kCpu, 1000);
  };
  EXPECT_NEAR(saved_cores(100), 1.4, 0.01);
  EXPECT_NEAR(saved_cores(1500), 0.5, 0.01);
  EXPECT_NEAR(saved_cores(2000), 0, 0.01);
}

}  // namespace
}  // namespace na::test
