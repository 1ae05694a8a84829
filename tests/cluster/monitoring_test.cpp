#include "base/system.h"
#include "base/text.h"
#include "cluster/prometheus_fixture.h"
#include "sources/prometheus/api.h"

namespace na::test {
namespace {

class Monitoring : public PrometheusTest {
 protected:
  /// As the chart renders it.
  static json::Document object_of(std::string_view kind) {
    auto all = must(json::parse_yaml(
        must(box().helm({"template", sandbox::source_file("charts/neural-autoscaler"),
                         "--show-only=templates/monitoring.yaml",
                         "--set=metrics.serviceMonitor.enabled=true,metrics.alerts.enabled=true,"
                         "metrics.dashboard.enabled=true"}))));
    return std::move(
        *std::ranges::find(all, kind, [](const auto& one) { return one["kind"].text(); }));
  }

  size_t results_of(std::string query) {
    for (const auto& [variable, value] :
         {std::pair{"$namespace", ".*"}, {"$team", ".*"}, {"$__rate_interval", "1m"}}) {
      while (query.contains(variable))
        query.replace(query.find(variable), std::strlen(variable), value);
    }
    const sources::PrometheusApi api(
        sources::direct_transport(http, {must(http::Url::parse(prometheus->url()))}, {}));
    return must(within(query, api.instant(query, wall_clock()))).size();
  }

  http::Client http;
};

TEST_F(Monitoring, EveryQueryOfTheDashboardAndTheAlertsRunsOnTheOperatorsMetrics) {
  set_usage({500, mebibytes(100)});
  autoscale("resize: {}, forecast: {step: 200ms}");
  autoscale("resize: {}", {.name = "absent"});
  start_operator();
  const sandbox::Scratch files;
  const json::Document rules = object_of("PrometheusRule");
  must(write_file(files / "rules.yaml", rules["spec"].dump()));
  EXPECT_EQ(object_of("ServiceMonitor")["spec"]["endpoints"].items().at(0)["honorLabels"].boolean(),
            true);
  must(prometheus->reconfigure(fmt::format(
      R"({{global: {{scrape_interval: 1s, evaluation_interval: 1s}}, rule_files: [{}],
          scrape_configs: [{{job_name: a, honor_labels: true, static_configs: [{{targets: ["{}"]}}]}}]}})",
      files / "rules.yaml", running->metrics_url.substr(7))));

  const json::Document dashboard =
      must(json::Document::parse(object_of("ConfigMap")["data"]["neural-autoscaler.json"].text()));
  ASSERT_GT(dashboard["panels"].items().size(), 10);
  for (const json::View panel : dashboard["panels"].items()) {
    for (const json::View target : panel["targets"].items())
      EVENTUALLY(results_of(target["expr"].string()) > 0) << target["expr"].text();
  }

  const std::string manual = must(read_file(sandbox::source_file("docs/monitoring.md")));
  for (const json::View rule : rules["spec"]["groups"].items().at(0)["rules"].items()) {
    std::string_view query = rule["expr"].text();
    EXPECT_EQ(results_of(std::string(query)) > 0, query.contains("_problem")) << query;
    EXPECT_THAT(manual, HasSubstr(rule["alert"].text()));
    // A misspelt metric would give no error, and no alert either.
    for (size_t at = 0; (at = query.find("neural_autoscaler_")) != std::string_view::npos;
         query.remove_prefix(at + 1)) {
      const std::string_view name = query.substr(at, query.find_first_of(" [{)", at) - at);
      EXPECT_GT(results_of(std::string(name)), 0) << name;
    }
  }
  EVENTUALLY(
      results_of(R"(ALERTS{alertname="NeuralAutoscalerNeedsAttention",reason="TargetNotFound"})") ==
      1);
}

}  // namespace
}  // namespace na::test
