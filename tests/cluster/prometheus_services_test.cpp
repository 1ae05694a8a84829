#include <regex>

#include "base/system.h"
#include "cluster/prometheus_fixture.h"
#include "sandbox/stand_in.h"
#include "support/aws.h"

namespace na::test {
namespace {

/// A real Prometheus behind a proxy that demands what a managed service does.
class PrometheusServices : public PrometheusTest {
 protected:
  void SetUp() override {
    PrometheusTest::SetUp();
    record(pods().at(0).name, {500, mebibytes(200)}, 5 * kDay, -5min, {}, 1min);
  }

  /// Those who send anything else in this header get `refusal`.
  void demand(const std::string& header, const std::string& value, const http::Response& refusal) {
    meddle([=](http::Incoming request, http::Response& response) {
      if (request.headers[header] != value) response = refusal;
    });
  }

  void demand_signature() {
    meddle([](const http::Incoming& request, http::Response& response) {
      if (FakeAws::signer_of(request).empty())
        response = {
            403, R"({"message":"Missing Authentication Token"})", {{"x-amzn-requestid", "1"}}};
    });
  }

  /// With no variable of the test's own environment.
  Finished command(std::vector<std::string> arguments, const std::vector<std::string>& flags,
                   std::map<std::string, std::string> variables = {}) const {
    Command line{{"env", "-i", "KUBECONFIG=" + box().plane().kubeconfig()}};
    for (const auto& [name, value] : aws.variables(std::move(variables)))
      line.arguments.push_back(fmt::format("{}={}", name, value));
    line.arguments.push_back(
        environment("SANDBOX_OPERATOR").value_or(NA_BINARY_DIR "/neural-autoscaler"));
    arguments.push_back("--namespace=" + ns);
    line.arguments.append_range(arguments);
    line.arguments.append_range(flags);
    return must(run(line, 3min));
  }

  void expect_commands_read(const std::vector<std::string>& flags,
                            const std::map<std::string, std::string>& variables = {}) const {
    const Finished scan = command({"scan", "--manifests", files / "manifests"}, flags, variables);
    EXPECT_THAT(scan.out, testing::ContainsRegex("Deployment/api +app +1 +cpu +2 +4.00x"))
        << scan.err;
    const Finished explain = command({"explain", "deploy/api"}, flags, variables);
    EXPECT_EQ(explain.exit_code, 0) << explain.err;
    EXPECT_THAT(command({"doctor"}, flags, variables).out,
                testing::ContainsRegex("container_cpu_usage_seconds_total.* 1 series"));
  }

  std::string file(std::string_view name, std::string_view content) const {
    must(write_file(files / name, content));
    return files / name;
  }

  FakeAws aws;
  sandbox::Scratch files;
};

TEST_F(PrometheusServices, TheOperatorSignsForAmazonOnlyAtAListedUrl) {
  demand_signature();
  const std::string workspace = proxy_url() + "/workspaces/ws-1";
  start_operator({"--prometheus-identity=sigv4-region=eu-west-1,url=" + workspace},
                 aws.variables({{"AWS_WEB_IDENTITY_TOKEN_FILE", file("token", "pod-token")},
                                {"AWS_ROLE_ARN", std::string(FakeAws::kRole)}}));
  autoscale_from(workspace + "0");
  EVENTUALLY(condition("MetricsReady").message.contains("Missing Authentication Token"));
  autoscale_from(workspace, "headers: {X-Forwarded-Host: other}");
  EVENTUALLY(condition("Ready").message.contains("headers: cannot be set for a server"));
  EXPECT_EQ(aws.issued(), 0);

  autoscale_from(workspace);
  EVENTUALLY(in_force().cpu.request == 600);
  EXPECT_EQ(aws.issued(), 1);
}

TEST_F(PrometheusServices, CommandsSignForAmazonWithTheAwsClisCredentials) {
  demand_signature();
  const std::vector<std::string> flags{"-p", proxy_url() + "/workspaces/ws-1",
                                       "--prometheus-sigv4-region=eu-west-1"};
  EXPECT_THAT(command({"scan"}, flags).err,
              HasSubstr("`aws configure export-credentials` failed: cannot run aws"));
  std::filesystem::permissions(
      file("bin/aws",
           fmt::format("#!/bin/sh\ntest \"$*\" = 'configure export-credentials --format process' "
                       "&& echo '{}'",
                       FakeAws::keys_as_json("LAPTOP", "SessionToken", wall_clock() + 1h))),
      std::filesystem::perms::owner_all);
  expect_commands_read(flags, {{"PATH", files / "bin"}});
  EXPECT_THAT(must(read_file(files / "manifests")), HasSubstr("type: MetricsServer"));
}

TEST_F(PrometheusServices, TheOperatorFollowsATokenFileAndTrustsTheListedCa) {
  const sandbox::ControlPlane& plane = box().plane();
  start_proxy({.certificate = plane.serving().certificate, .key = plane.serving().key});
  const http::Response refusal{401, R"({"error":{"code":401,"message":"the token has expired"}})"};
  demand("authorization", "Bearer first", refusal);
  start_operator(
      {"--allowed-prometheus-urls=" + prometheus->url(),
       fmt::format("--prometheus-identity=url={},token-file={},ca-file={}", proxy_url("https"),
                   file("token", "first"), plane.authority().certificate)},
      aws.variables({}));
  autoscale_from(proxy_url("https"));
  EVENTUALLY(in_force().cpu.request == 600);
  file("token", "second");
  demand("authorization", "Bearer second", refusal);
  autoscale_from(proxy_url("https"), "lookback: 1h, step: 2m");  // So that it reads again now.
  EVENTUALLY(requests().back().headers.at("authorization") == "Bearer second");
  EXPECT_THAT(events(), Not(HasSubstr("expired")));
}

TEST_F(PrometheusServices, CommandsTakeATokenFromACommand) {
  demand("authorization", "Bearer printed", {401});
  expect_commands_read({"-p", proxy_url(), "--prometheus-token-command=echo printed"});
}

TEST_F(PrometheusServices, MimirsTenantGoesThroughTheServiceProxyAndIntoManifests) {
  if (!isolated()) GTEST_SKIP() << "needs a network namespace";
  publish_service(box().plane(), ns);
  demand("x-scope-orgid", "shop", {401, "no org id\n"});
  EXPECT_THAT(command({"scan"}, {}).err, HasSubstr("set the X-Scope-OrgID header"));
  EXPECT_THAT(command({"scan"}, {"--prometheus-header=Authorization: Bearer a"}).err,
              HasSubstr("does not pass on"));
  expect_commands_read({"--prometheus-header=X-Scope-OrgID: shop"});
  EXPECT_THAT(must(read_file(files / "manifests")), HasSubstr("x-scope-orgid: shop"));
}

TEST_F(PrometheusServices, OpenShiftsQuerierIsFoundAndReachedByItsRoute) {
  const sandbox::ControlPlane& plane = box().plane();
  start_proxy({.certificate = plane.serving().certificate, .key = plane.serving().key});
  const std::string monitoring = "openshift-monitoring";
  must(plane.apply(R"(
{apiVersion: v1, kind: Namespace, metadata: {name: openshift-monitoring}}
---
apiVersion: v1
kind: Service
metadata: {name: thanos-querier, annotations: {service.beta.openshift.io/serving-cert-secret-name: tls}}
spec: {ports: [{name: web, port: 9091}, {name: tenancy, port: 9092}]})",
                   monitoring));
  must(sandbox::apply_stand_in(
      box().plane(),
      fmt::format("{{apiVersion: route.openshift.io/v1, kind: Route, metadata: {{name: "
                  "thanos-querier}}, spec: {{host: '{}', path: /api}}}}",
                  proxy_url("").substr(3)),
      monitoring));
  EXPECT_THAT(command({"scan"}, {}).err, HasSubstr("your kubeconfig has none; run `oc login`"));

  apply(must(read_file(sandbox::source_file("config/scan-role.yaml"))));
  kubectl({"create", "clusterrolebinding", ns, "--clusterrole=neural-autoscaler-scan",
           "--serviceaccount=" + ns + ":default"});
  const std::string token(trim(kubectl({"create", "token", "default"})));
  demand("authorization", "Bearer " + token, {401, "Unauthorized"});
  expect_commands_read(
      {"--kubeconfig=" + must(plane.write_kubeconfig(ns, "{token: " + token + '}'))});

  // Nobody that the kubeconfig trusts vouches for this one.
  const sandbox::KeyPair stranger = must(sandbox::issue(must(sandbox::make_authority(files / "ca")),
                                                        files / "stranger", "/CN=router"));
  start_proxy({.certificate = stranger.certificate, .key = stranger.key});
  must(plane.kubectl({"patch", "route/thanos-querier", "-n", monitoring, "--type=merge", "-p",
                      fmt::format(R"({{"spec":{{"host":"{}"}}}})", proxy_url("").substr(3))}));
  const size_t before = requests().size();
  EXPECT_THAT(command({"scan"}, {"--kubeconfig=" +
                                 must(plane.write_kubeconfig(ns, "{token: " + token + '}'))})
                  .err,
              HasSubstr("certificate"));
  EXPECT_EQ(requests().size(), before);
  must(plane.kubectl({"delete", "service/thanos-querier", "-n", monitoring}));
}

TEST_F(PrometheusServices, LabelNamesOfPrometheus3AreQuotedInEveryQuery) {
  record_owner(pods().at(0).name, "api", 1h);
  // The server is Prometheus 2. Like version 3, this takes such names only in quotes.
  meddle([&](http::Incoming request, http::Response& response) {
    std::string& query = request.parameters["query"];
    query = std::regex_replace(
        query, std::regex(R"re("(exported_)?k8s\.(pod|container|namespace)\.name")re"), "$1$2");
    query = std::regex_replace(query, std::regex(R"("k8s\.cluster\.name"(="prod")?)"), "cluster$1");
    query = std::regex_replace(query, std::regex(R"(cluster="prod")"), R"(cluster="")");
    response = must(http::Client().send({.method = "POST",
                                         .url = prometheus->url() + request.path,
                                         .body = http::encode(request.parameters),
                                         .proxy = ""}));
    EXPECT_TRUE(response.ok()) << query;
    response = {response.status,
                std::regex_replace(response.body, std::regex(R"re("(pod|container|namespace)":)re"),
                                   R"("k8s.$1.name":)")};
  });
  std::vector<std::string> flags{"-p", proxy_url(), "--prometheus-matcher=k8s.cluster.name=prod"};
  for (const char* label : {"namespace", "pod", "container", "cluster"})
    flags.push_back(fmt::format("--prometheus-label={0}=k8s.{0}.name", label));
  expect_commands_read(flags);
  start_operator({}, aws.variables({}));
  autoscale_from(proxy_url(), R"(lookback: 1h, matchers: {k8s.cluster.name: prod}, labelNames:
      {namespace: k8s.namespace.name, pod: k8s.pod.name, container: k8s.container.name, cluster: k8s.cluster.name})");
  EVENTUALLY(in_force().cpu.request == 600);
}

}  // namespace
}  // namespace na::test
