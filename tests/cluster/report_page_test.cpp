#include "cluster/prometheus_fixture.h"
#include "support/browser.h"

namespace na::test {
namespace {

using testing::AllOf;

using ReportPage = PrometheusTest;

TEST_F(ReportPage, ExplainSaysWhichFiguresAreLive) {
  record(pods().at(0).name, {500, mebibytes(100)}, 5 * kDay, -5min, {}, 1min);
  const auto explained = [&] {
    return rendered(na({"explain", "api", "-n", ns, "-p", proxy_url(), "-o", "html"}).out);
  };
  const std::optional<std::string> before = explained();
  if (!before) GTEST_SKIP() << "needs chromium";
  EXPECT_THAT(*before, AllOf(HasSubstr(R"(data-source="backtest")"), Not(HasSubstr(">Live<")),
                             HasSubstr("Fixed size, for Git"), HasSubstr("Copy manifest")));

  start_operator();
  autoscale_from(prometheus->url());
  EVENTUALLY(!figures().cpu.request.empty());
  const std::string page = explained().value_or("");
  for (const char* part : {R"(data-source="live")", ">Live<", "status of NeuralAutoscaler api",
                           ">Backtest<", "Request at the end"})
    EXPECT_THAT(page, HasSubstr(part));
}

}  // namespace
}  // namespace na::test
