#include "api/codec/codec.h"
#include "api/core/objects.h"
#include "api/core/patches.h"
#include "api/crd/autoscaler.h"
#include "api/crd/definition.h"
#include "base/system.h"
#include "controllers/autoscaler/prometheus_access.h"
#include "controllers/autoscaler/status_publisher.h"
#include "sandbox/host.h"
#include "support/printers.h"
#include "support/results.h"

namespace na::test {
namespace {

using model::kMi;
using model::ResizeState;

Result<api::ValidSpec> spec_with(std::string_view more,
                                 std::string_view source = "url: 'http://p'") {
  return api::decode_autoscaler(
             yaml(fmt::format("{{metadata: {{namespace: shop}}, spec: {{metrics: {{type: "
                              "Prometheus, prometheus: {{{}, "
                              "targetRef: {{kind: Deployment, name: api}}}}}}, {}}}}}",
                              source, more))
                 .root())
      .spec;
}

TEST(Api, GeneratedFilesAreCurrent) {
  for (const auto& [path, content] : api::generated_files()) {
    EXPECT_TRUE(must(read_file(sandbox::source_file(path))) == content)
        << path << " is stale: run make generate";
  }
}

TEST(Api, OverridesApplyFieldByField) {
  const api::ValidSpec spec =
      must(spec_with(R"(resize: {minChangePercent: 7, scaleDown: {interval: 2h},
      resources: {cpu: {max: 5m, scaleDown: {maxPercent: 5}}, memory: {min: 1Gi, minChangePercent: 2}}})"));
  const auto& [cpu, memory] = spec.settings->policies;
  EXPECT_EQ(std::tie(cpu.min, cpu.max, cpu.min_change_percent), std::tuple(5, 5, 7));
  EXPECT_EQ(std::tie(cpu.scale_down.interval, cpu.scale_down.max_percent), std::tuple(2h, 5));
  EXPECT_EQ(std::tie(memory.min, memory.min_change_percent, memory.scale_down.min_history),
            std::tuple(1024 * kMi, 2, 24h));
  EXPECT_EQ(spec.ns, "shop");
  EXPECT_EQ(spec.settings->horizon.length(), 12min);
}

TEST(Api, ErrorsNameTheField) {
  for (const auto& [more, message] : std::vector<std::pair<std::string, std::string>>{
           {"forecast: {horizon: 1.5}", "spec.forecast.horizon: must be a whole number"},
           {"forecast: {step: 2d}", "spec.forecast.step: must be at most 24h"},
           {"resize: {limits: x}", R"(spec.resize.limits: "x" is not one of Keep, Follow)"},
           {"resize: {dryrun: true}", "spec.resize.dryrun: is not a known field"},
           {"resize: []", "spec.resize: must be an object"},
           {"resize: {resources: {cpu: {min: -1}}}",
            "spec.resize.resources.cpu.min: must not be negative"},
           {"resize: {resources: {memory: {max: 512m}}}",
            "spec.resize.resources.memory.max: must be at least 1Mi"}}) {
    EXPECT_EQ(error_of(spec_with(more)), message);
  }
}

TEST(Api, APrometheusSourceCannotSmuggleAnything) {
  const auto problem = [](std::string_view source) {
    return error_of(controllers::check_prometheus(*must(spec_with("", source)).prometheus, {}));
  };
  EXPECT_THAT(problem("url: 'http://169.254.169.254'"), HasSubstr("prometheus.url: link-local"));
  EXPECT_THAT(problem("url: 'http://p', headers: {host: other}"), HasSubstr("prometheus.headers"));
  EXPECT_THAT(problem("url: 'http://p', matchers: {'a} or up{b': c}"),
              HasSubstr("prometheus.matchers"));
  EXPECT_THAT(problem("url: 'http://p', labelNames: {pod: '1'}"),
              HasSubstr("prometheus.labelNames"));
}

TEST(Api, AStatusRoundTrips) {
  const api::Status status{.last_fetch_time = Instant(1'800'000'000s),
                           .last_resource_values = {{"cpu", "5"}},
                           .containers = {{"app", api::Recommendation{"1", "1", "2"}}, {"proxy"}},
                           .conditions = {{"Ready", "True"}}};
  EXPECT_EQ(must(api::decode<api::Status>(yaml(api::encode(status)).root(), "status")), status);
}

TEST(Api, AStatusIsWrittenForNewsThenDriftThenAHeartbeat) {
  const api::Status before{.last_metrics_count = 20,
                           .containers = {{"app", api::Recommendation{"1", "1", "1"}}}};
  api::Status after = before;
  after.last_metrics_count = 21;
  EXPECT_EQ(controllers::write_delay(before, after, 1min, 2s), 5min);
  after.containers[0].cpu->request = "1020m";
  EXPECT_EQ(controllers::write_delay(before, after, 1min, 2s), 1min);
  after.containers[0].cpu->request = "1100m";
  EXPECT_EQ(controllers::write_delay(before, after, 1min, 2s), 2s);
  after.conditions = {{"Ready", "False"}};
  EXPECT_EQ(controllers::write_delay(before, after, 1min, 2s), 0s);
}

TEST(Pods, AConditionAboutAnEarlierPatchIsNotBelieved) {
  const auto state = [](std::string_view status) {
    return api::decode_pod(
               yaml(fmt::format("{{metadata: {{generation: 5}}, status: {{{}}}}}", status)).root())
        .resize;
  };
  constexpr std::string_view kCondition =
      "conditions: [{{type: PodResizePending, status: 'True', reason: Infeasible, {}}}]";
  EXPECT_EQ(state(fmt::format(kCondition, "observedGeneration: 5")), ResizeState::kInfeasible);
  EXPECT_EQ(state(fmt::format(kCondition, "observedGeneration: 4")), ResizeState::kInProgress);
  EXPECT_EQ(state(fmt::format(kCondition, "")), ResizeState::kInfeasible);
  EXPECT_EQ(state("resize: Deferred"), ResizeState::kDeferred);
  EXPECT_EQ(state(""), ResizeState::kNone);
}

TEST(Pods, APatchHoldsOnlyWhatChanges) {
  const model::Pod pod = api::decode_pod(yaml(R"({metadata: {uid: u, resourceVersion: '7'}, spec: {
      containers: [{name: app, resources: {limits: {cpu: '1'}}}],
      initContainers: [{name: proxy, restartPolicy: Always}]}})")
                                             .root());
  EXPECT_EQ(pod.containers[0].spec.cpu, (model::Size{1000, 1000}));
  std::vector<model::Container> wanted = pod.containers;
  wanted[1].spec.memory.request = 64 * kMi;
  EXPECT_EQ(
      api::resize_patch(pod, wanted),
      R"({"metadata":{"uid":"u","resourceVersion":"7"},"spec":{"initContainers":[{"name":"proxy","resources":{"requests":{"memory":"64Mi"}}}]}})");
}

}  // namespace
}  // namespace na::test
