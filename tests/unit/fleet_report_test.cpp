#include "controllers/autoscaler/recommendations.h"
#include "report/fleet.h"
#include "support/command_line.h"
#include "support/traces.h"

namespace na::test {
namespace {

using backtest::Recommender;

TEST(FleetReport, FlagsARowWhoseRiskWeWouldRaise) {
  const auto report_of = [](double risk_today, report::Format format) {
    backtest::Finding finding;
    for (const Recommender rule :
         {Recommender::kToday, Recommender::kOurs, Recommender::kVpa, Recommender::kKrr})
      finding.rules[rule] = {500, 500, {.reserved = 1, .time_short = 0.008}};
    finding.rules[Recommender::kToday] = {900, 900, {.reserved = 2, .time_short = risk_today}};
    return render_fleet({.reviews = {{.findings = {.cpu = finding}}}, .promise = 0.01}, format);
  };
  EXPECT_THAT(report_of(0, report::Format::kTable), testing::HasSubstr("risk rises"));
  EXPECT_THAT(report_of(0, report::Format::kJson), testing::HasSubstr(R"("raisesRisk":true)"));
  EXPECT_THAT(report_of(0.008, report::Format::kTable), Not(testing::HasSubstr("risk rises")));
}

TEST(PrinterColumns, ShowTheLargestShortfallOfAnyContainer) {
  api::Status status{
      .containers = {{"app", api::Recommendation{.shortfall = "100m", .current = "1"}},
                     {"proxy", api::Recommendation{.shortfall = "2"},
                      api::Recommendation{.shortfall = "64Mi"}}}};
  controllers::add_printer_columns(status);
  EXPECT_EQ(status.request, "1 (+1)");
  EXPECT_EQ(status.shortfall, "2/64Mi");
}

using ReplayFixedSize = CommandLineTest;

TEST_F(ReplayFixedSize, CoversTheDayThatTheNightsForecastWouldNot) {
  history::Trace trace;
  for (Duration at{}; at <= 4 * kDay; at += 5min)
    trace.rows.push_back({kMonday + at, {at % kDay > 12h ? 990. : 100., 1e8}});
  save("api.csv", trace);
  EXPECT_THAT(na({"replay", "api.csv", "-o", "json"}).out,
              testing::HasSubstr(R"("quantity":"1200m","days":4,"testedDays":2,"risk":0.0)"));
}

}  // namespace
}  // namespace na::test
