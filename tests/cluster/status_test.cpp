#include "base/system.h"
#include "cluster/fixture.h"

namespace na::test {
namespace {

using testing::ContainsRegex;
using Status = ClusterTest;

TEST_F(Status, WarmsUpThenRecommendsWithoutResize) {
  set_usage({500, mebibytes(200)});
  deploy({.replicas = 2});
  start_operator();
  autoscale("forecast: {horizon: 7, step: 1h}");
  EVENTUALLY(condition("Ready").status == "True");
  const api::Status seen = status();
  EXPECT_GE(seen.last_metrics_count, 16);
  EXPECT_EQ(seen.last_resource_values, (api::Labels{{"cpu", "1000"}, {"memory", "419430400"}}));
  EXPECT_EQ(seen.last_forecast->horizon, 7);
  EXPECT_EQ(seen.last_forecast->model_version, "builtin");
  EXPECT_EQ(seen.containers.at(0).cpu->forecast, "500m");
  EXPECT_TRUE(seen.last_fetch_time);
  EXPECT_EQ(condition("MetricsReady").status, "True");
  EXPECT_EQ(condition("Resized").reason, "RecommendOnly");
  EXPECT_THAT(kubectl({"get", "nas"}),
              ContainsRegex("SOURCE +SAMPLES +RECOMMENDATION +READY +AGE\n"
                            "api +MetricsServer +[0-9]+ +600m/240Mi +True"));
  EXPECT_EQ(metric("recommendation{namespace=\"" + ns +
                   R"(",autoscaler="api",container="app",resource="cpu"})"),
            0.6);
  EXPECT_EQ(metric("resizes_total"), 0);
}

TEST_F(Status, DryRunChangesNothing) {
  set_usage({500, mebibytes(200)});
  deploy();
  start_operator({"--leader-elect=false"});
  autoscale("resize: {dryRun: true}");
  EVENTUALLY(status().recommendation == "600m/240Mi");
  EXPECT_EQ(condition("Resized").reason, "DryRun");

  start_operator({"--dry-run"});
  autoscale("resize: {headroomPercent: 50}");
  EVENTUALLY(status().recommendation == "750m/300Mi");
  EXPECT_THAT(condition("Resized").message, HasSubstr("--dry-run"));
  EXPECT_EQ(pods().at(0).containers[0].spec.cpu.request, 100);
}

TEST_F(Status, SteadyUsageWritesNothing) {
  set_usage({500, mebibytes(200)});
  deploy();
  start_operator();
  autoscale();
  EVENTUALLY(in_force().cpu.request == 600 && condition("Resized").status == "True");
  pass_ticks(20);
  const double writes = metric(R"(api_requests_total{code="200",method="PATCH"})");
  EXPECT_GT(writes, 0);
  pass_ticks(40);
  EXPECT_EQ(metric(R"(api_requests_total{code="200",method="PATCH"})"), writes);
}

TEST_F(Status, WarmingUpIsNotWrittenAtEveryTick) {
  constexpr int kAutoscalers = 40;
  deploy();
  for (int i = 0; i < kAutoscalers; ++i) {
    create_autoscaler(fmt::format("api-{}", i),
                      "metrics: {type: MetricsServer, metricsServer: {targetRef: {kind: "
                      "Deployment, name: api}}}");
  }
  start_operator({"--sample-interval=300ms"});
  EVENTUALLY(metric("ready{") == kAutoscalers);
  // One write to say that it is warming up, and one to say that it is ready.
  EXPECT_LE(metric(R"(api_requests_total{code="200",method="PATCH"})"), 3 * kAutoscalers);
}

TEST_F(Status, ABadObjectNamesItsFieldAndDisturbsNoOther) {
  set_usage({500, mebibytes(200)});
  deploy();
  start_operator();
  autoscale("resize: {resources: {cpu: {min: 2, max: 1}}}", {.name = "bounds"});
  autoscale("forecast: {step: 0s}", {.name = "step"});
  autoscale("resize: {}", {.name = "absent"});
  create_autoscaler("source", "metrics: {type: Prometheus}");
  autoscale();
  EVENTUALLY(in_force().cpu.request == 600);
  for (const auto& [name, field] : {std::pair{"bounds", "spec.resize.resources.cpu.min"},
                                    {"step", "spec.forecast.step"},
                                    {"absent", "spec.metrics.metricsServer.targetRef"},
                                    {"source", "spec.metrics.prometheus"}}) {
    EXPECT_EQ(condition("Ready", name).status, "False");
    EXPECT_THAT(condition("Ready", name).message, HasSubstr(field));
  }
  EXPECT_THAT(events(), HasSubstr("Warning TargetNotFound"));

  kubectl({"delete", "nas", "--all"});
  EVENTUALLY(!fetch(running->metrics_url + "/metrics").contains("autoscaler="));
}

TEST_F(Status, TheSchemaRejectsWhatItCan) {
  for (const char* bad :
       {"forecast: {horizon: 0}", "forecast: {step: soon}", "resize: {minChangePercent: 101}",
        "resize: {limits: Lower}", "resize: {resources: {cpu: {min: lots}}}",
        "resize: {resources: {gpu: {}}}"}) {
    EXPECT_THROW(autoscale(bad), std::runtime_error) << bad;
  }
  EXPECT_THROW(autoscale("", {.kind = "''"}), std::runtime_error);
}

TEST_F(Status, TheOriginalProjectsFieldsApplyUnchanged) {
  set_usage({500, mebibytes(200)});
  deploy();
  start_operator();
  create_autoscaler("api", R"(
    metrics: {type: MetricsServer, metricsServer: {resources: [cpu, memory],
              targetRef: {apiGroup: apps, kind: Deployment, name: api}}},
    forecast: {horizon: 12, step: 1m},
    resize: {containerName: "*", minChangePercent: 5,
             resources: {cpu: {min: 100m, max: "8"}, memory: {min: 128Mi, max: 16Gi}}})");
  EVENTUALLY(in_force() == model::Sizes{{600, 0}, {240 * kMi, 0}});
}

TEST_F(Status, TheSamplesApplyAndWork) {
  const std::string samples = sandbox::source_file("config/samples");
  for (const auto& file : std::filesystem::directory_iterator(samples)) {
    if (file.path().filename() != "kustomization.yaml")
      kubectl({"apply", "--dry-run=server", "-f", file.path()});
  }
  set_usage({100, mebibytes(10)});
  kubectl({"apply", "-k", samples});
  start_operator();
  EVENTUALLY(pods().size() == 2 && in_force().cpu.request == 120);
}

}  // namespace
}  // namespace na::test
