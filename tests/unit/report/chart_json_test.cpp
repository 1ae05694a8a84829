#include "report/chart_json.h"

#include <gmock/gmock.h>

namespace na::report {
namespace {

backtest::Chart fortnight(size_t containers) {
  backtest::Chart chart(5min, chart_points_for(containers));
  for (Duration at{}; at < 14 * kDay; at += 5min) chart.add(Instant() + at, {.usage = 250});
  return chart;
}

TEST(ChartJson, ALargerReportHasFewerPoints) {
  EXPECT_EQ(fortnight(0).width(), 5min);
  EXPECT_EQ(fortnight(250).width(), 5min);
  EXPECT_EQ(fortnight(500).width(), 10min);
  EXPECT_EQ(fortnight(1000).width(), 20min);
  EXPECT_EQ(fortnight(2000).width(), 40min);
  EXPECT_EQ(fortnight(100'000).width(), 80min);
}

TEST(ChartJson, AConstantLineTakesAFewCharacters) {
  const json::Value lines = chart_json(fortnight(1), 1000)["lines"];
  EXPECT_EQ(lines.size(), 1) << "lines without a value are left out";
  EXPECT_EQ(lines["usage"]["top"], 0.25);
  EXPECT_EQ(lines["usage"]["levels"], "A4031*");
}

}  // namespace
}  // namespace na::report
