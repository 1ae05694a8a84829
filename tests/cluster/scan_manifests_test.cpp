#include "base/system.h"
#include "cluster/prometheus_fixture.h"

namespace na::test {
namespace {

class ScanManifests : public PrometheusTest {
 protected:
  void SetUp() override {
    PrometheusTest::SetUp();
    record(pods().at(0).name, {500, mebibytes(100)}, 3h, -5min, {}, 1min);
  }

  Finished scan(const std::string& spec, std::vector<std::string> flags = {}) const {
    must(write_file(files / "in.yaml", "{kind: NeuralAutoscaler, spec: {" + spec + "}}"));
    flags.insert(flags.begin(), {"scan", "-n", ns, "-p", proxy_url(), "--manifest",
                                 files / "in.yaml", "--manifests", files / "out.yaml"});
    return na(flags);
  }

  /// The spec that was written, which the API server must accept.
  std::string written(const std::string& spec, const std::vector<std::string>& flags = {}) const {
    const Finished finished = scan(spec, flags);
    EXPECT_EQ(finished.exit_code, 0) << finished.err;
    kubectl({"apply", "--dry-run=server", "-f", files / "out.yaml"});
    return yaml(must(read_file(files / "out.yaml")))["spec"].dump();
  }

  static std::string spec_of(const std::string& text) {
    return yaml('{' + text + '}').root().dump();
  }

  sandbox::Scratch files;
};

TEST_F(ScanManifests, ResizeNoMoreThanTheManifestAsks) {
  const std::string source =
      "metrics: {type: MetricsServer, metricsServer: {targetRef: {kind: Deployment, name: api}}}";
  for (const char* resize : {", resize: {containerName: app, resources: {cpu: {max: '2'}}}",
                             ", resize: {resources: {memory: {}}}", ""})
    EXPECT_EQ(written(source + resize), spec_of(source + resize));

  EXPECT_EQ(written(source + ", resize: {resources: {memory: {}}}", {"--risk-percent=2"}),
            spec_of(source + ", resize: {resources: {memory: {}}}"));
  EXPECT_EQ(written(source + ", resize: {}", {"--risk-percent=2.5"}),
            spec_of(source + ", resize: {resources: {cpu: {riskPercent: 2.5}, memory: {}}}"));
  EXPECT_EQ(written(source, {"--limits=Follow"}),
            spec_of(source + ", resize: {containerName: '*', dryRun: true, limits: Follow}"));
  EXPECT_THAT(scan(source + ", resize: {}").out, HasSubstr("--manifest resizes less"));
}

TEST_F(ScanManifests, KeepTheManifestsSourceButForItsWorkload) {
  const auto source = [](const char* workload) {
    return fmt::format(
        "metrics: {{type: Prometheus, prometheus: {{url: 'http://127.0.0.1:1', lookback: 48h, "
        "auth: {{name: token, key: value}}, {}, resources: [cpu]}}}}",
        workload);
  };
  EXPECT_EQ(written(source("targetRef: {kind: StatefulSet, name: db}, namespace: other")),
            spec_of(source("targetRef: {kind: Deployment, name: api}")));
  EXPECT_THAT(scan(source("query: up")).err, HasSubstr("query cannot serve other workloads"));
  EXPECT_THAT(scan(source("step: 1m"), {"--manifests", files / "in.yaml"}).err,
              HasSubstr("would overwrite"));
}

}  // namespace
}  // namespace na::test
