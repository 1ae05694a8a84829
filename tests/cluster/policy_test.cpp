#include "api/crd/policy.h"

#include "cluster/cluster.h"
#include "cluster/fixture.h"

namespace na::test {
namespace {

class Policy : public ClusterTest {
 protected:
  void SetUp() override {
    ClusterTest::SetUp();
    set_usage({500, mebibytes(100)});
    deploy();
    start_operator();
  }

  void set_policy(const std::string& more, const std::string& name = "fleet") const {
    apply(fmt::format(R"({{apiVersion: {}, kind: NeuralAutoscalerPolicy, metadata: {{name: {}}},
        spec: {{namespaceSelector: {{matchLabels: {{kubernetes.io/metadata.name: {}}}}}, {}}}}})",
                      api::kApiVersion, name, ns, more));
  }

  static api::PolicyStatus policy(const std::string& name = "fleet") {
    return api::decode_policy(must(client().get(cluster::kPolicies.named("", name))).root()).status;
  }

  std::string autoscalers(const std::string& field = "name") const {
    return kubectl({"get", "nas", "-o=jsonpath={.items[*].metadata." + field + "}"});
  }
};

TEST_F(Policy, RecommendsUntilToldToResizeAndReportsTotals) {
  deploy({.kind = "StatefulSet", .name = "db", .replicas = 2});
  set_policy("");
  EVENTUALLY(policy().ready == 2 && policy().totals && policy().totals->recommended.cpu == 1800);
  EXPECT_EQ(autoscalers(), "api-deployment db-statefulset");
  EXPECT_EQ(policy().totals->requested.cpu, 300);
  EXPECT_EQ(policy().mode, "Recommend");
  EXPECT_EQ(metric("resizes_total"), 0);

  const std::string identities = autoscalers("uid");
  set_policy(
      "template: {resize: {resources: {cpu: {max: 550m}, memory: {}}, minChangePercent: 2.0}}");
  EVENTUALLY(in_force().cpu.request == 550 && policy().totals->requested.cpu == 1650);
  EXPECT_EQ(autoscalers("uid"), identities);
  const std::string generations = autoscalers("generation");
  pass_ticks();
  EXPECT_EQ(autoscalers("generation"), generations);
}

TEST_F(Policy, YieldsToHandWrittenOnesOptOutsAndEarlierPolicies) {
  deploy({.name = "other"});
  set_policy("");
  EVENTUALLY(policy().managed == 2);
  set_policy("", "later");
  autoscale("resize: {resources: {cpu: {min: 2, max: 1}}}");  // Even one with a slip in it.
  EVENTUALLY(autoscalers() == "api other-deployment" && policy().yielded == 1 &&
             policy("later").yielded == 2);

  kubectl({"annotate", "deployment/other", "autoscaling.plural.sh/opt-out=true"});
  kubectl({"delete", "nas", "api"});
  EVENTUALLY(autoscalers() == "api-deployment" && policy().opted_out == 1);
  kubectl({"annotate", "namespace", ns, "autoscaling.plural.sh/opt-out=true"});
  EVENTUALLY(autoscalers().empty() && policy().opted_out == 2);
}

TEST_F(Policy, AnAutoscalerByHandTakesOverItsHistory) {
  set_policy("");
  EVENTUALLY(policy().ready == 1);
  box().metrics().set_fault([](json::Value& /*list*/) { return http::Response{503}; });
  autoscale("");
  EVENTUALLY(autoscalers() == "api" && status().last_metrics_count >= 16);
}

TEST_F(Policy, FollowsLabelsUndoesEditsAndGoesWithItsAutoscalers) {
  set_policy("workloadSelector: {matchExpressions: [{key: tier, operator: In, values: [web]}]}");
  EVENTUALLY(policy().observed_generation == 1);
  EXPECT_EQ(autoscalers(), "");
  create_autoscaler(
      "api-deployment",
      "metrics: {type: MetricsServer, metricsServer: {targetRef: {kind: Pod, name: x}}}");
  kubectl({"label", "deployment/api", "tier=web"});
  EVENTUALLY(autoscalers().starts_with("api-deployment api-deployment-"));
  const std::string made = autoscalers().substr(15);

  kubectl({"patch", "nas", made, "--type=merge", "-p", R"({"spec":{"forecast":{"horizon":3}}})"});
  EVENTUALLY(kubectl({"get", "nas", made, "-o=jsonpath={.spec.forecast}"}).empty());
  kubectl({"delete", "nap", "fleet"});
  EVENTUALLY(autoscalers() == "api-deployment");
}

TEST_F(Policy, IsNotReadyWhileNoneOfItsAutoscalersCanReadUsage) {
  box().metrics().set_fault([](auto&) { return http::Response{503, "down"}; });
  set_policy("");
  EVENTUALLY(policy().conditions.at(0).reason == "FetchFailed");
  box().metrics().set_fault(nullptr);
  EVENTUALLY(policy().conditions.at(0).status == "True");
}

TEST_F(Policy, HoldsStillWhileItsSpecIsInvalid) {
  set_policy("");
  EVENTUALLY(policy().managed == 1);
  set_policy("template: {resize: {resources: {cpu: {min: 2, max: 1}}}}");
  EVENTUALLY(policy().conditions.at(0).reason == "InvalidSpec");
  EXPECT_THAT(policy().conditions.at(0).message,
              HasSubstr("spec.template.resize.resources.cpu.min"));
  pass_ticks();
  EXPECT_EQ(autoscalers("generation"), "1");

  set_policy("", "later");
  deploy({.name = "other"});
  EVENTUALLY(policy("later").managed == 1 && policy().managed == 1);
}

TEST_F(Policy, AUsersCopyIsTheirsAndAStrangersAutoscalerCountsForNothing) {
  must(box().plane().apply(
      fmt::format(
          "{{apiVersion: {}, kind: NeuralAutoscaler, metadata: {{name: a}}, spec: {{metrics: "
          "{{type: MetricsServer, "
          "metricsServer: {{namespace: {}, targetRef: {{kind: Deployment, name: api}}}}}}}}}}",
          api::kApiVersion, ns),
      new_namespace()));
  set_policy("");
  EVENTUALLY(policy().managed == 1);

  json::Value copy = json::Value::parse(kubectl({"get", "nas", "api-deployment", "-o=json"}));
  copy["metadata"] = {{"name", "mine"}, {"ownerReferences", copy["metadata"]["ownerReferences"]}};
  must(
      client().send({.method = "POST", .path = cluster::kAutoscalers.in(ns), .body = copy.dump()}));
  EVENTUALLY(autoscalers() == "mine" && autoscalers("ownerReferences").empty());
}

}  // namespace
}  // namespace na::test
