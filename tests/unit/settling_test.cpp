#include "backtest/recommenders.h"
#include "support/results.h"
#include "support/traces.h"

namespace na::test {
namespace {

using model::kMi;

backtest::Requests requests_for(Duration length, Duration step,
                                const std::function<model::PerResource<double>(Duration)>& usage) {
  history::Trace trace{.has = {true, true}};
  for (Duration at{}; at < length; at += step) trace.rows.push_back({kMonday + at, usage(at)});
  return backtest::replay_ours(trace, {}, forecast::without_model);
}

TEST(Settling, AfterOneBatchMemoryOnlyFalls) {
  for (const Duration batch : {2h, 14h}) {
    const Duration end = 3 * kDay + batch;
    const backtest::Requests requests = requests_for(20 * kDay, 5min, [&](Duration at) {
      return model::PerResource<double>{100, (at >= 3 * kDay && at < end ? 4000.0 : 400.0) * kMi};
    });
    for (size_t i = (end + 1h) / 5min; i < requests.size(); ++i)
      ASSERT_LE(requests[i].memory, requests[i - 1].memory) << "at hour " << i / 12;
    EXPECT_LT(requests.back().memory, 500 * kMi);
  }
}

TEST(Settling, ASmallSidecarIsNotResizedByAFewMillicores) {
  Noise noise(0.04);
  const backtest::Requests requests = requests_for(4 * kDay, 1min, [&](Duration /*at*/) {
    return model::PerResource<double>{11 * noise(), 20.0 * kMi};
  });
  int changes = 0;
  for (size_t i = 1; i < requests.size(); ++i) {
    const model::Amount change = std::abs(requests[i].cpu - requests[i - 1].cpu);
    EXPECT_TRUE(change == 0 || change > 5) << change;
    changes += change > 0 ? 1 : 0;
  }
  EXPECT_LE(changes, 8);
  EXPECT_GE(requests.back().cpu, 12);
}

}  // namespace
}  // namespace na::test
