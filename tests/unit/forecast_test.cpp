#include "backtest/peers.h"
#include "backtest/recommenders.h"
#include "forecast/builtin.h"
#include "forecast/histogram.h"
#include "support/results.h"
#include "support/traces.h"

namespace na::test {
namespace {

using model::kMi;
using model::Resource;

struct Forecasting {
  explicit Forecasting(const history::Trace& trace) {
    for (const auto& row : trace.rows) {
      if (series.add(row.at, row.usage.cpu, trace.step()))
        peak = builtin.advance(series, 12 * trace.step());
    }
  }

  history::Series series{Resource::kCpu};
  forecast::Builtin builtin;
  double peak = 0;
};

TEST(Builtin, ForecastsConstantUsageAsItself) {
  for (const Duration step : std::initializer_list<Duration>{1s, 1min, 1h}) {
    for (const double usage : {0.0, 500.0, 3e10}) {
      EXPECT_NEAR(Forecasting(generated(400 * step, step, [&](Duration) { return usage; })).peak,
                  usage, usage * 1e-6);
    }
  }
}

TEST(Builtin, AllowsMoreForRougherUsageFromSixteenSamples) {
  const auto peak_with = [](double spread) {
    Noise noise(spread);
    return Forecasting(generated(16min, 1min, [&](Duration) { return 1000 * noise(); })).peak;
  };
  EXPECT_THAT(peak_with(0.02), testing::AllOf(testing::Gt(1000), testing::Lt(1150)));
  EXPECT_THAT(peak_with(0.2), testing::AllOf(testing::Gt(1150), testing::Lt(2000)));
}

TEST(Builtin, PathsFollowTheDailyCycleAndDoNotCross) {
  Noise noise(0.03);
  const Forecasting made(generated(
      3 * kDay + 8h, 5min, [&](Duration at) { return (at % kDay >= 9h ? 2000 : 500) * noise(); }));
  const auto paths = made.builtin.paths(made.series, 24);
  EXPECT_NEAR(paths.at(1).values.at(5), 500, 75);
  EXPECT_NEAR(paths.at(1).values.at(20), 2000, 300);
  for (size_t i = 1; i < paths.size(); ++i)
    EXPECT_GT(paths[i].values.at(20), paths[i - 1].values.at(20));
}

TEST(Histogram, GivesVpasEdgesAndTargets) {
  for (const auto& [resource, usage, edge, target] :
       std::vector<std::tuple<Resource, double, model::Amount, model::Amount>>{
           {Resource::kCpu, 100, 110, 126},
           {Resource::kCpu, 500, 511, 587},
           {Resource::kCpu, 1000, 1016, 1168},
           {Resource::kCpu, 2000, 2093, 2406},
           {Resource::kMemory, 256 * kMi, 281'323'846, 323'522'422},
           {Resource::kMemory, 512 * kMi, 546'691'264, 628'694'953},
           {Resource::kMemory, 1024 * kMi, 1'077'095'457, 1'238'659'775}}) {
    forecast::DecayingHistogram histogram(resource);
    histogram.add(kMonday, usage);
    EXPECT_EQ(histogram.percentile(0.9), edge);
    EXPECT_EQ(backtest::VpaRecommender(resource).advance(kMonday, usage).target, target);
  }
}

TEST(Histogram, WeightsHalveEachDayForYears) {
  forecast::DecayingHistogram histogram(Resource::kCpu);
  for (int day = 0; day < 2000; ++day) histogram.add(kMonday + day * kDay, 2000);
  for (int day = 2000; day < 2003; ++day) histogram.add(kMonday + day * kDay, 100);
  EXPECT_EQ(histogram.percentile(0.9), 2093) << "an eighth of the weight is still old";
  histogram.add(kMonday + 2003 * kDay, 100);
  EXPECT_EQ(histogram.percentile(0.9), 110);
}

TEST(Histogram, MemoryCountsOnePeakADay) {
  forecast::DecayingHistogram histogram(Resource::kMemory);
  for (int hour = 0; hour < 24; ++hour)
    histogram.add(kMonday + hour * 1h, (hour == 5 ? 1024.0 : 256.0) * kMi);
  EXPECT_EQ(histogram.percentile(0.5), 1'077'095'457);
}

TEST(Peers, TortoiseFollowsItsPublishedRule) {
  for (const auto& [recommended, request] :
       {std::pair{1000, 1210}, {910, 1101}, {909, 1000}, {744, 1000}, {743, 817}, {200, 800}}) {
    EXPECT_EQ(backtest::tortoise_proposal(1000, recommended), request);
  }
}

TEST(Peers, KrrTakesThe95thPercentileAndThePeakPlus15Percent) {
  history::Trace trace =
      generated(kDay + 10min, 5min, [](Duration at) { return at < 30min ? 9000 : 340.2; });
  trace.rows[7].usage.memory = 610.0 * kMi;
  EXPECT_EQ(backtest::replay_krr(trace).back(),
            (model::PerResource<model::Amount>{341, 702 * kMi}));
  EXPECT_EQ(backtest::replay_krr(trace).at(1).cpu, 9000) << "it does not wait for a day";
}

}  // namespace
}  // namespace na::test
