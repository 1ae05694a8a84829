#include <atomic>

#include "base/system.h"
#include "base/text.h"
#include "cluster/prometheus_fixture.h"
#include "sandbox/node_autoscaler.h"
#include "support/browser.h"

namespace na::test {
namespace {

using testing::ContainsRegex;

class Scan : public PrometheusTest {
 protected:
  /// `api` asks for two cores and uses half of one. Its first pod is long gone.
  void SetUp() override {
    PrometheusTest::SetUp();
    // It starts before the 14 days, or their first rate would cover only part of its step. It ends
    // a scrape before the next pod starts, or both pods' rates would be extrapolated over that
    // minute.
    record("api-old-one", {500, mebibytes(100)}, 14 * kDay + 10min, 6 * kDay + 1min, {}, 1min);
    record_owner("api-old-one", "api", 14 * kDay, 13 * kDay);
    record(pods().at(0).name, {500, mebibytes(100)}, 6 * kDay, -5min, {}, 1min);
  }

  /// A kubeconfig with the rights of config/scan-role.yaml, and no more.
  std::string reader() const {
    apply(must(read_file(sandbox::source_file("config/scan-role.yaml"))));
    kubectl({"create", "clusterrolebinding", ns, "--clusterrole=neural-autoscaler-scan",
             "--serviceaccount=" + ns + ":default"});
    return "--kubeconfig=" +
           must(box().plane().write_kubeconfig(
               ns, fmt::format("{{token: {}}}", trim(kubectl({"create", "token", "default"})))));
  }

  Finished scan(std::vector<std::string> flags = {}) const {
    flags.insert(flags.begin(), {"scan", "-n", ns, "-p", proxy_url()});
    return na(flags);
  }

  void add_starved_workload() {
    deploy({.kind = "StatefulSet", .name = "db", .replicas = 2});
    record("db-0", {900, mebibytes(400)}, 5 * kDay, -5min, {}, 1min);
    record("db-1", {300, mebibytes(400)}, 5 * kDay, -5min, {}, 1min);
    const api::Labels pod{{"pod", "db-0"}, {"container", "app"}};
    sandbox::TimeSeries restarts = series(pod, 5 * kDay, 0s, 0, 0, 1min);
    restarts.labels["__name__"] = "kube_pod_container_status_restarts_total";
    for (auto& [at, count] : restarts.samples) count = at > start - kDay ? 1 : 0;
    sandbox::TimeSeries ended = series(pod, kDay - 1min, 0s, 1, 0, 1min);
    ended.labels.insert({{"__name__", "kube_pod_container_status_last_terminated_reason"},
                         {"reason", "OOMKilled"}});
    must(prometheus->backfill({restarts, ended}));
  }
};

TEST_F(Scan, BacktestsFourRulesWithReadOnlyRights) {
  add_starved_workload();
  deploy({.name = "idle", .replicas = 0});
  deploy({.name = "unseen"});
  deploy({.kind = "Pod", .name = "loose"});
  const Finished finished = scan({reader(), "-o", "json", "--cpu-price=0.1", "--memory-price=0"});
  ASSERT_EQ(finished.exit_code, 0) << finished.err;
  EXPECT_THAT(finished.err, HasSubstr("100%"));
  const json::Document report = must(json::Document::parse(finished.out));
  const std::vector<json::View> containers = report["containers"].items();
  ASSERT_EQ(containers.size(), 2);

  const json::View starved = containers[0];
  EXPECT_EQ(starved["workload"].text(), "StatefulSet/db");
  EXPECT_EQ(starved["cpu"]["rules"]["today"]["short"].number(), 1);
  EXPECT_EQ(starved["cpu"]["rules"]["ours"]["short"].number(), 0);
  EXPECT_NEAR(*starved["cpu"]["rules"]["krr"]["request"].number(), 0.9, 0.002)
      << "the busiest pod's";
  EXPECT_LT(starved["cpu"]["rules"]["ours"]["meanRequest"].number(), 0.7) << "each pod has its own";
  ASSERT_EQ(starved["oomKills"].items().size(), 1);
  EXPECT_NEAR(*starved["oomKills"].items()[0].number(), unix_seconds(start - kDay), 400);

  const json::View rules = containers[1]["cpu"]["rules"];
  EXPECT_EQ(rules["today"]["request"].number(), 2);
  EXPECT_NEAR(*rules["today"]["reserved"].number(), 4, 0.01);
  EXPECT_NEAR(*rules["vpa"]["request"].number(), 0.587, 0.001);
  EXPECT_NEAR(*rules["ours"]["request"].number(), 0.52, 0.02);
  EXPECT_NEAR(*containers[1]["monthlySaving"].number(), 1.48 * 0.1 * 730, 2);
  EXPECT_NEAR(*report["totals"]["today"]["cores"].number(), 2.2, 1e-9);
  EXPECT_THAT(report["facts"].dump(), HasSubstr("14 days of usage"));
  for (const char* skipped : {R"(idle","reason":"it has no running pod)",
                              R"(unseen","reason":"Prometheus has no usage)", "Pod/loose"})
    EXPECT_THAT(report["skipped"].dump(), HasSubstr(skipped));
}

TEST_F(Scan, LeadsWithTheNodesOfTheClustersOwnPools) {
  // Beside a daemon, three of these pods fit a node, and four at their need.
  const sandbox::NodeAutoscaler pool(box().plane(), box().nodes(), {ns});
  deploy({.name = "web",
          .replicas = 8,
          .containers = container("app", "requests: {cpu: 2500m, memory: 1Gi}"),
          .more = pool.placement()});
  apply(fmt::format(
      "{{apiVersion: apps/v1, kind: DaemonSet, metadata: {{name: agent}}, spec: {{selector: "
      "{{matchLabels: {{app: agent}}}}, "
      "template: {{metadata: {{labels: {{app: agent}}}}, spec: {{containers: [{}], {}}}}}}}}}",
      container("app", "requests: {cpu: 500m}"), pool.placement()));
  EVENTUALLY(pods("agent").size() == 3);
  for (const model::Pod& pod : pods("web"))
    record(pod.name, {1700, mebibytes(100)}, 5 * kDay, -5min, {}, 1min);

  const json::Document report = must(json::Document::parse(
      scan({reader(), "-o", "json", "--cpu-price=0.1", "--memory-price=0"}).out));
  const std::vector<json::View> pools = report["nodes"]["pools"].items();
  const auto own = std::ranges::find(pools, ns, [](json::View one) { return one["name"].text(); });
  ASSERT_NE(own, pools.end());
  EXPECT_EQ((*own)["nodesNow"].integer(), 3);
  EXPECT_EQ((*own)["pods"].integer(), 8);
  EXPECT_EQ((*own)["rules"]["today"]["nodes"].number(), 3);
  EXPECT_EQ((*own)["rules"]["InPlace"]["nodes"].number(), 2);
  EXPECT_EQ((*own)["rules"]["InPlace"]["filledBy"].text(), "cpu");
  EXPECT_NEAR(*report["nodes"]["totals"]["InPlace"]["monthlySaving"].number(), 8 * 0.1 * 730, 0.01);
  EXPECT_THAT(scan().out, testing::StartsWith("SIZED BY"));
  EXPECT_THAT(scan({"--simulated-pods=4"}).out, HasSubstr("scaled up from a sample"));
}

TEST_F(Scan, FindsPrometheusThroughTheApiServerAndWritesManifestsThatApply) {
  EXPECT_THAT(na({"scan", "-n", ns}).err, HasSubstr("give --prometheus-url"));
  if (!isolated()) GTEST_SKIP() << "needs a network namespace";
  publish_service(box().plane(), ns);
  const sandbox::Scratch files;
  const Finished finished =
      na({"scan", "-n", ns, reader(), "--risk=2", "--manifests", files / "m.yaml"});
  ASSERT_EQ(finished.exit_code, 0) << finished.err;
  EXPECT_THAT(finished.out,
              ContainsRegex("Deployment/api +app +1 +cpu +2 +4.00x +0.0% +5[0-9]{2}m"));
  EXPECT_EQ(requests().back().method, "GET");
  EXPECT_THAT(must(read_file(files / "m.yaml")),
              HasSubstr("http://prometheus-k8s." + ns + ".svc:9090"));
  kubectl({"apply", "--dry-run=server", "-f", files / "m.yaml"});
}

TEST_F(Scan, ItsManifestsResizePodsAsItSaid) {
  const sandbox::Scratch files;
  ASSERT_EQ(scan({"--headroom-percent=50", "--manifests", files / "m.yaml"}).exit_code, 0);
  set_usage({500, mebibytes(100)});
  start_operator();
  kubectl({"apply", "-f", files / "m.yaml"});
  EVENTUALLY(in_force().cpu.request == 750);
  EXPECT_THAT(scan({"--manifests", files / "m.yaml"}).err, HasSubstr("1 workload had one already"));
}

TEST_F(Scan, SplitsBacksOffAndFinishesOrSaysWhatItMissed) {
  const std::string expected = scan({"-o", "csv"}).out;
  std::atomic<int> calls = 0;
  meddle([&](const http::Incoming& request, http::Response& response) {
    const auto number = [&](const char* name) {
      return *parse_double(request.parameters.at(name));
    };
    if (++calls % 7 == 0) {
      response = {calls % 2 == 0 ? 429 : 503, "busy"};
    } else if (request.path.ends_with("range") && number("end") - number("start") > 6 * 86400) {
      response = {422, R"({"status":"error","error":"too many samples"})"};
    }
  });
  const Finished patient = scan({"-o", "csv"});
  EXPECT_EQ(patient.exit_code, 0) << patient.err;
  EXPECT_EQ(split(patient.out, '\n').size(), split(expected, '\n').size());
  EXPECT_THAT(patient.out, HasSubstr("cpu,today,2,2,4"));

  deploy({.name = "other"});
  meddle([](const http::Incoming& request, http::Response& response) {
    if (request.parameters.at("query").contains("other-")) response = {400, "no"};
  });
  const Finished partial = scan();
  EXPECT_EQ(partial.exit_code, 1);
  EXPECT_THAT(partial.out,
              ContainsRegex("Deployment/api.*Skipped.*Deployment/other +Prometheus: HTTP 400"));
}

TEST_F(Scan, ClaimsNoSavingThatTheOperatorWouldNotMake) {
  deploy({.name = "firm", .containers = container("app", "limits: {cpu: 2, memory: 1Gi}")});
  record(pods("firm").at(0).name, {500, mebibytes(100)}, 5 * kDay, -5min, {}, 1min);
  kubectl({"autoscale", "deployment/firm", "--max=3", "--cpu=70%"});
  const std::string guaranteed = scan().out;
  EXPECT_THAT(guaranteed, HasSubstr("No saving in CPU requests is shown, since a Guaranteed"));
  EXPECT_THAT(guaranteed, Not(HasSubstr("would have freed")));
  kubectl({"delete", "hpa/firm"});
  kubectl({"autoscale", "deployment/api", "--max=3", "--cpu=70%"});
  const std::string table = scan({"--with-hpa=Yield"}).out;
  EXPECT_THAT(table, ContainsRegex("firm +app +1 +cpu[^\n]* 0.00 +GuaranteedQoS"));
  EXPECT_THAT(table, ContainsRegex("api +app +1 +cpu[^\n]* 0.00 +HorizontalAutoscaler"));
  EXPECT_THAT(table, Not(ContainsRegex("Where we lose:.*firm"))) << "peers keep the QoS class too";
  EXPECT_THAT(scan({"--limits=Follow"}).out, Not(HasSubstr("GuaranteedQoS")));

  kubectl({"label", "deployment/firm", "team=a"});
  EXPECT_THAT(scan({"-l", "team=a"}).out, Not(HasSubstr("Deployment/api")));
  EXPECT_THAT(scan({"-l", "team=b"}).err, HasSubstr("no workload matches"));
}

TEST_F(Scan, ShowsWhatCoexistAndAnAverageValueWouldSaveAndWritesCoexist) {
  deploy({.name = "other"});
  record(pods("other").at(0).name, {50, mebibytes(100)}, kDay, -5min, {}, 1min);
  kubectl({"autoscale", "deployment/api", "--max=1", "--cpu=50%"});
  const sandbox::Scratch files;
  const Finished finished = scan({reader(), "-o", "json", "--manifests", files / "m.yaml"});
  const json::Document report = must(json::Document::parse(finished.out));
  // Half a core at a 50% target takes one, and the margin.
  const json::View api = report["containers"].items().at(0)["cpu"];
  EXPECT_NEAR(*api["rules"]["ours"]["meanRequest"].number(), 1.15, 0.1);
  const json::View hpa = report["hpas"].items().at(0);
  EXPECT_EQ(hpa["rules"]["plain"]["cores"].number(), 2);
  EXPECT_NEAR(*hpa["rules"]["coexist"]["cores"].number(), 1.15, 0.1);
  EXPECT_NEAR(*hpa["rules"]["average-value"]["cores"].number(), 0.52, 0.03);
  EXPECT_THAT(hpa["averageValuePatch"].text(), HasSubstr(R"("averageValue":"1")"));
  const auto manifests = must(json::parse_yaml(must(read_file(files / "m.yaml"))));
  EXPECT_EQ(manifests.at(0)["spec"]["resize"]["withHPA"].text(), "Coexist");
  EXPECT_FALSE(manifests.at(1)["spec"]["resize"]["withHPA"]);

  kubectl(
      {"patch", "hpa/api", "--type=json", "-p",
       R"([{"op":"replace","path":"/spec/metrics/0/resource/target/averageUtilization","value":10}])"});
  EXPECT_THAT(na({"explain", "api", "-n", ns, "-p", proxy_url()}).out,
              HasSubstr("Its maximum of 1 was too few 100.00% of the time; the peak called for 3"));
  if (const auto page = rendered(scan({"-o", "html"}).out)) {
    EXPECT_THAT(*page, HasSubstr("<summary>HPA api of Deployment/api"));
  }
}

TEST_F(Scan, ItsPageAndExplainsAreDrawnByABrowser) {
  add_starved_workload();
  const auto fleet = rendered(scan({"-o", "html"}).out);
  if (!fleet) GTEST_SKIP() << "needs chromium";
  for (const char* part : {"requests take 1.0 nodes", "1 is under-sized", "class=\"kill\"",
                           "class=\"band\"", "line-today", "line-krr"})
    EXPECT_THAT(*fleet, HasSubstr(part));
  const auto one =
      rendered(na({"explain", "sts/db", "-n", ns, "-p", proxy_url(), "-o", "html"}).out);
  for (const char* part : {"line-ours", "With margin", "it has no NeuralAutoscaler"})
    EXPECT_THAT(*one, HasSubstr(part));
}

TEST_F(Scan, DoctorPutsAFixBesideEachFault) {
  record(pods().at(0).name, {500, mebibytes(100)}, 1h, -5min, {{"job", "second"}});
  start_operator();
  const auto doctor = [&] { return na({"doctor", "-n", ns, "-p", proxy_url()}); };
  EVENTUALLY(doctor().out.contains("the API server reaches it"));
  const Finished healthy = doctor();
  EXPECT_EQ(healthy.exit_code, 0) << healthy.out;
  for (const char* line :
       {"ok +Resize support", "ok +Operator's RBAC", "ok +Metrics API", "ok +Retention",
        "warning +Duplicate series[^\n]*\n +Fix: ", "warning +kube_pod_owner"})
    EXPECT_THAT(healthy.out, ContainsRegex(line));

  running->process.signal(SIGTERM);
  running->process.wait(30s);
  box().metrics().set_fault([](auto&) { return http::Response{503, "down"}; });
  start_prometheus();
  const Finished sick = doctor();
  EXPECT_EQ(sick.exit_code, 1);
  for (const char* check : {"Webhook", "Metrics API", "container_cpu_usage_seconds_total"})
    EXPECT_THAT(sick.out, ContainsRegex(fmt::format("FAILED +{}[^\n]*\n +Fix: ", check)));
  record("young", {1, 1}, 3 * kDay, -5min, {}, 1min);
  EXPECT_THAT(doctor().out, ContainsRegex("warning +Retention +under 3.5 days"));
}

}  // namespace
}  // namespace na::test
