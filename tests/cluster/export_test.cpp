#include "base/system.h"
#include "base/text.h"
#include "cluster/prometheus_fixture.h"
#include "json/yaml.h"

namespace na::test {
namespace {

constexpr std::string_view kExportedDeployment = R"(# Owned by the checkout team.
apiVersion: apps/v1
kind: Deployment
metadata:
    name: api   # not the gateway
spec:
    template:
        spec:
            containers:
                - name: proxy
                  image: proxy
                - name: app
                  resources:
                      requests:
                          cpu: "2"  # a guess
                          memory: 128Mi

                  image: app
)";

constexpr std::string_view kExportedHpa = R"(apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: api}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: api}
  maxReplicas: 1
  metrics:
  - type: Resource
    resource:
      name: cpu
      target:
        type: Utilization
        averageUtilization: 70 # tuned
)";

std::string replaced(std::string_view text,
                     std::initializer_list<std::pair<std::string_view, std::string_view>> changes) {
  std::string result(text);
  for (const auto& [from, to] : changes) result.replace(result.find(from), from.size(), to);
  return result;
}

/// `api` asks for two cores and 128Mi. For eight days it has used 490m and 49Mi.
class Export : public PrometheusTest {
 protected:
  void SetUp() override {
    PrometheusTest::SetUp();
    record("api-old-one", {490, mebibytes(49)}, 8 * kDay + 10min, 1h, {}, 2min);
    record_owner("api-old-one", "api", 2 * kDay, kDay);
    record(pods().at(0).name, {490, mebibytes(49)}, 1h - 2min, -10min, {}, 2min);
  }

  Finished run_export(std::vector<std::string> flags) const {
    flags.insert(flags.begin(), {"export", "-n", ns, "-p", proxy_url()});
    return na(flags);
  }
  std::string exported(const std::vector<std::string>& flags) const {
    const Finished finished = run_export(flags);
    EXPECT_EQ(finished.exit_code, 0) << finished.err;
    return finished.out;
  }
  /// For a run in which every change is skipped.
  std::string skipped(const std::vector<std::string>& flags) const {
    const Finished finished = run_export(flags);
    EXPECT_EQ(finished.exit_code, 1) << finished.out;
    return finished.out + finished.err;
  }
  void put(const std::string& name, std::string_view text) const {
    must(write_file(files / name, text));
  }
  std::string text_of(const std::string& name) const { return must(read_file(files / name)); }
  Finished kustomize() const { return must(run({{"kustomize", "build", files.path()}}, 1min)); }
  static std::string requests_in(json::View deployment) {
    return deployment["spec"]["template"]["spec"]["containers"].items().back()["resources"].dump();
  }

  sandbox::Scratch files;
};

TEST_F(Export, EditsManifestsAndTheirHpaAndNothingElse) {
  apply(std::string(kExportedHpa));
  put("api.yaml", kExportedDeployment);
  put("other/api.yaml",
      replaced(kExportedDeployment, {{"name: api", "namespace: b\n    name: api"}}));
  put("broken.yaml", "a: [");
  EXPECT_THAT(run_export({"--edit", files.path(), "--dry-run"}).err,
              AllOf(HasSubstr("HPA api has to change with it"), HasSubstr("broken.yaml")));

  put("hpa.yml", kExportedHpa);
  EXPECT_THAT(exported({"--edit", files.path(), "--dry-run"}),
              AllOf(HasSubstr("+                          cpu: \"590m\"  # a guess\n"),
                    HasSubstr("-        averageUtilization: 70 # tuned\n")));
  EXPECT_EQ(text_of("api.yaml"), kExportedDeployment);

  const std::string deployment =
      replaced(kExportedDeployment, {{"\"2\"", "\"590m\""}, {"128Mi", "57Mi"}});
  const std::string hpa =
      replaced(kExportedHpa, {{"type: Utilization", "type: AverageValue"},
                              {"averageUtilization: 70", "averageValue: 1400m"}});
  for (int again = 0; again < 2; ++again) {
    exported({"--edit", files.path()});
    EXPECT_EQ(text_of("api.yaml"), deployment);
    EXPECT_EQ(text_of("hpa.yml"), hpa);
  }
  EXPECT_THAT(text_of("other/api.yaml"), HasSubstr("128Mi"));

  kubectl({"replace", "-f", files / "hpa.yml"});
  kubectl({"set", "resources", "deploy/api", "--requests=cpu=590m,memory=57Mi"});
  EXPECT_EQ(exported({"--edit", files.path(), "--dry-run"}), "") << "once applied, it has settled";
}

TEST_F(Export, EditsTheOverlayThatIsInForceOrSaysWhyNot) {
  put("base/api.yaml", replaced(kExportedDeployment, {{"\"2\"", "1"}, {"128Mi", "5Gi"}}));
  EXPECT_THAT(skipped({"--edit", files.path()}), HasSubstr("is not the cluster's"));
  put("prod/api.yaml", kExportedDeployment);
  put("test/api.yaml", kExportedDeployment);
  EXPECT_THAT(skipped({"--edit", files.path()}), HasSubstr("several manifests"));
  EXPECT_THAT(skipped({"--edit", files / "prod", "--history=3d"}), HasSubstr("a cut needs 7"));
  EXPECT_EQ(text_of("prod/api.yaml"), kExportedDeployment);
  exported({"--edit", files / "base", "--edit", files / "prod"});
  EXPECT_THAT(text_of("prod/api.yaml"), HasSubstr("590m"));
  EXPECT_THAT(text_of("base/api.yaml"), HasSubstr("5Gi"));
  EXPECT_THAT(run_export({"--edit", files / "absent"}).err, HasSubstr("No such file"));

  put("list/all.yaml", kubectl({"get", "deploy", "-o=yaml"}));
  exported({"--edit", files / "list"});
  EXPECT_THAT(text_of("list/all.yaml"), HasSubstr("cpu: \"590m\""));

  apply(std::string(kExportedHpa));
  put("base/hpa.yaml", kExportedHpa);
  EXPECT_THAT(exported({"--edit", files / "base", "--edit", files / "test"}),
              HasSubstr("in another folder"));
  EXPECT_EQ(text_of("base/hpa.yaml"), kExportedHpa);
}

TEST_F(Export, WritesComponentsThatKustomizeBuilds) {
  apply(std::string(kExportedHpa));
  put("api.yaml", kExportedDeployment);
  put("hpa.yaml", kExportedHpa);
  const std::string component = fmt::format("components: [sizes/{}/deployment-api]\n", ns);
  put("kustomization.yaml", component + "namespace: shop\nresources: [api.yaml, hpa.yaml]");
  const auto expect_sizes = [&](std::string_view memory) {
    const Finished built = kustomize();
    const auto objects = must(json::parse_yaml(built.out));
    ASSERT_EQ(objects.size(), 2) << built.err;
    EXPECT_THAT(objects[0].root().dump(),
                AllOf(HasSubstr(fmt::format(R"({{"cpu":"590m","memory":"{}"}})", memory)),
                      HasSubstr(R"("image":"proxy")")));
    EXPECT_THAT(objects[1].root().dump(),
                HasSubstr(R"("target":{"averageValue":"1400m","type":"AverageValue"})"));
  };
  EXPECT_THAT(exported({"--kustomize", files / "sizes"}),
              HasSubstr("change  HPA api goes from 70% to 1400m a pod"));
  expect_sizes("57Mi");

  // Only memory changes this time, and what the first export did must stay.
  kubectl({"set", "resources", "deploy/api", "--requests=cpu=590m"});
  put("m.txt",
      "{kind: NeuralAutoscaler, spec: {metrics: {type: MetricsServer}, resize: {resources: "
      "{memory: {min: 200Mi}}}}}");
  exported({"--kustomize", files / "sizes", "--manifest", files / "m.txt"});
  expect_sizes("200Mi");

  put("hpa.yaml", replaced(kExportedHpa, {{"70", "50"}}));
  EXPECT_NE(kustomize().exit_code, 0) << "the HPA's target has changed since";
  put("kustomization.yaml", component + "resources: [api.yaml]");
  EXPECT_NE(kustomize().exit_code, 0) << "the request would be cut without its HPA";
}

TEST_F(Export, KeepsTheOrderOfContainers) {
  kubectl(
      {"patch", "deploy/api", "--type=json", "-p",
       R"([{"op":"add","path":"/spec/template/spec/containers/0","value":{"name":"proxy","image":"p"}}])"});
  put("api.yaml", kExportedDeployment);
  put("kustomization.yaml",
      fmt::format("{{resources: [api.yaml], components: [{}/deployment-api]}}", ns));
  exported({"--kustomize", files.path()});
  EXPECT_EQ(requests_in(must(json::parse_yaml(kustomize().out)).at(0).root()),
            R"({"requests":{"cpu":"590m","memory":"57Mi"}})");
}

TEST_F(Export, RefusesValuesThatWouldBeInvalidOrHaveNoEffect) {
  for (const auto& [text, error] :
       {std::pair{"resources: {limits: {cpu: 500m, memory: 32Mi}}", "is not the cluster's"},
        {"api: {resources: {}}", "--values-key"},
        {"a: 1\n---\nb: 2", "several YAML documents"},
        {kExportedHpa.begin(), "use --edit"}}) {
    put("values.yaml", text);
    EXPECT_THAT(skipped({"--helm-values", files / "values.yaml"}), HasSubstr(error));
    EXPECT_EQ(text_of("values.yaml"), text);
  }
  EXPECT_THAT(skipped({"--helm-values", files / "chrts/values.yaml"}), HasSubstr("no folder"));
}

TEST_F(Export, WritesValuesThatHelmRenders) {
  must(box().helm({"create", files / "api"}));
  const auto rendered = [&](const std::string& values) {
    return requests_in(
        must(json::parse_yaml(must(box().helm({"template", files / "api", "-f", files / values,
                                               "--show-only", "templates/deployment.yaml"}))))
            .front()
            .root());
  };
  const std::string before = text_of("api/values.yaml");
  exported({"deploy/api", "--helm-values", files / "api/values.yaml"});
  EXPECT_EQ(rendered("api/values.yaml"), R"({"requests":{"cpu":"590m","memory":"57Mi"}})");
  EXPECT_EQ(std::ranges::count(text_of("api/values.yaml"), '#'), std::ranges::count(before, '#'));

  apply(std::string(kExportedHpa));
  put("api/values.yaml", before);
  EXPECT_THAT(exported({"--helm-values", files / "new.yaml"}), HasSubstr("an HPA scales on"));
  EXPECT_EQ(rendered("new.yaml"), R"({"requests":{"memory":"57Mi"}})");
  exported({"--helm-values", files / "sub.yaml", "--values-key", "deploy/api:app=shop.resources"});
  EXPECT_EQ(text_of("sub.yaml"), "shop:\n  resources:\n    requests:\n      memory: 57Mi\n");
  EXPECT_THAT(run_export({"--helm-values", files / "x", "--values-key", "deploy/api:ap=a"}).err,
              HasSubstr("name one of Deployment/api's containers (app)"));
}

TEST_F(Export, TakesTheOperatorsSizesAndScanStillComparesWithTheTemplate) {
  kubectl({"label", "namespace", ns, "team=shop"});
  autoscale_from(proxy_url(), "lookback: 8d");
  start_operator();
  EVENTUALLY(figures().cpu.fixed && in_force().cpu.request < 1000);
  EVENTUALLY(figures().cpu.fixed.value_or(api::FixedStatus()).days == 8);
  EXPECT_THAT(na({"export", "-n", ns, "--from-status", "-o", "csv"}).out,
              HasSubstr("Deployment/api,app,cpu,2,590m,,0.00%,8,change"));

  EXPECT_THAT(
      na({"explain", "api", "-n", ns}).out,
      testing::ContainsRegex("Fixed size +590m +for a manifest, from 8 days; its risk was 0%"));

  const json::Document report =
      must(json::Document::parse(na({"scan", "-n", ns, "-p", proxy_url(), "-o", "json"}).out));
  EXPECT_EQ(report["baseline"].text(), "template");
  EXPECT_LT(report["totals"]["today"]["cores"].number(), 1);
  const json::View team = report["byTeam"].items().at(0);
  EXPECT_EQ(team["name"].text(), "shop");
  EXPECT_EQ(team["totals"]["template"]["cores"].number(), 2);
  const json::View container = report["containers"].items().at(0);
  EXPECT_GT(container["monthlyFreed"].number(), 1.4 * 0.032 * 730);
  EXPECT_EQ(container["cpu"]["fixed"]["quantity"].text(), "590m");
}

TEST_F(Export, ScanHoldsPeersToOurRulesAndHasSubtotals) {
  deploy({.name = "firm", .containers = container("app", "limits: {cpu: 1, memory: 1Gi}")});
  kubectl({"label", "deploy/firm", "owner=data"});
  record(pods("firm").at(0).name, {100, mebibytes(100)}, 3 * kDay, -5min, {}, 2min);
  std::vector<std::string> scan{"scan", "-n", ns, "-p", proxy_url(), "--team-label=owner"};
  EXPECT_THAT(na(scan).out,
              AllOf(testing::ContainsRegex("firm +app +1 +cpu( +1 +[0-9.]+x +0.0%){5} .*we want 1"),
                    testing::ContainsRegex("\ndata +1 +1.00 +1.00 +1.00 +1.00 +0.00")));
}

}  // namespace
}  // namespace na::test
