#include "sandbox/host.h"
#include "sources/prometheus/listed_server.h"
#include "support/results.h"

namespace na::test {
namespace {

Result<std::string> render_chart(const std::vector<std::string>& flags) {
  std::vector<std::string> command{sandbox::tool("helm"), "template", "ours",
                                   sandbox::source_file("charts/neural-autoscaler"),
                                   "--kubeconfig=/dev/null"};
  command.append_range(flags);
  return sandbox::output_of(command);
}

/// Each object as JSON, by "Kind/name".
std::map<std::string, std::string> chart_objects(const std::vector<std::string>& flags) {
  std::map<std::string, std::string> objects;
  for (const json::Document& one : must(json::parse_yaml(must(render_chart(flags)))))
    objects[one["kind"].string() + '/' + one["metadata"]["name"].string()] = one.root().dump();
  return objects;
}

TEST(Chart, LeavesTheUserOfEveryPodToOpenShift) {
  const std::string on_openshift = "--api-versions=security.openshift.io/v1";
  EXPECT_THAT(must(render_chart({})), HasSubstr("runAsUser: 65532"));
  for (const std::string& flag : {on_openshift, std::string("--set=openshift.enabled=true")}) {
    auto objects = chart_objects({flag});
    EXPECT_THAT(must(render_chart({flag})),
                Not(testing::ContainsRegex("runAsUser|runAsGroup|fsGroup|nonroot-v2")));
    for (const char* name : {"Deployment/neural-autoscaler", "Job/neural-autoscaler-cleanup"}) {
      for (const char* demanded : {R"("runAsNonRoot":true)", R"("type":"RuntimeDefault")",
                                   R"("drop":["ALL"])", R"("allowPrivilegeEscalation":false)"})
        EXPECT_THAT(objects[name], HasSubstr(demanded)) << name;
    }
  }
  EXPECT_THAT(must(render_chart({on_openshift, "--set=securityContext.runAsUser=1000770000"})),
              HasSubstr("runAsUser: 1000770000"));
  EXPECT_THAT(must(render_chart({on_openshift, "--set=openshift.enabled=false"})),
              HasSubstr("runAsUser: 65532"));
  EXPECT_THAT(chart_objects({on_openshift,
                             "--set=gpuPlaceholders.enabled=true,gpuPlaceholders.namespace=gpus"})
                  ["Role/neural-autoscaler-scc"],
              testing::AllOf(HasSubstr(R"("namespace":"gpus")"), HasSubstr("nonroot-v2")));
}

TEST(Chart, ListsIdentitiesAsTheOperatorReadsThem) {
  auto objects = chart_objects(
      {"--set=openshift.monitoring=true",
       R"(--set-json=prometheus.identities=[{"url":"https://a.invalid/ws","sigv4Region":"eu-west-1"},)"
       R"({"url":"https://b.invalid","tokenFile":"/t","caFile":"/ca","tenant":"prod"}])"});
  constexpr std::string_view kFlag = "--prometheus-identity=";
  std::vector<std::string> listed;
  const json::Document deployment =
      must(json::Document::parse(objects["Deployment/neural-autoscaler"]));
  for (const json::View argument :
       deployment["spec"]["template"]["spec"]["containers"].items().at(0)["args"].items()) {
    if (!argument.text().starts_with(kFlag)) continue;
    const auto server = must(sources::ListedServer::parse(argument.text().substr(kFlag.size())));
    listed.push_back(fmt::format("{} {} {}", server.url.text(), server.ca_file, server.tenant));
  }
  EXPECT_THAT(
      listed,
      ElementsAre("https://a.invalid:443/ws  ", "https://b.invalid:443 /ca prod",
                  testing::MatchesRegex("https://thanos-querier.*:9091 .*/service-ca.crt ")));
  EXPECT_THAT(objects["ClusterRoleBinding/neural-autoscaler-monitoring"],
              HasSubstr("cluster-monitoring-view"));
}

TEST(Chart, TakesTheOriginalProjectsValues) {
  const std::string theirs =
      "--values=" + sandbox::source_file("tests/data/original-chart/values.yaml");
  auto objects = chart_objects({theirs,
                                "--set=serviceAccount.create=false,sample.enabled=true,original."
                                "controlPlaneLabel=theirs,webhook.enabled=false"});
  const std::string& deployment = objects["Deployment/neural-autoscaler"];
  EXPECT_THAT(deployment, HasSubstr(R"("serviceAccountName":"default")"));
  EXPECT_THAT(deployment, HasSubstr(R"("control-plane":"theirs"}},"template")"));
  EXPECT_THAT(deployment, Not(testing::ContainsRegex("pluralsh|--webhook")));
  EXPECT_TRUE(objects.contains("NeuralAutoscaler/neural-autoscaler-sample"));
  EXPECT_THAT(error_of(render_chart({theirs, "--set=manager.args={--model-family=timesfm}"})),
              HasSubstr("is a flag of the original project"));
  EXPECT_THAT(must(render_chart({})), Not(HasSubstr("control-plane"))) << "our own selector stays";
}

}  // namespace
}  // namespace na::test
