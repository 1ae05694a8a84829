#include "base/system.h"
#include "base/text.h"
#include "cluster/fixture.h"

namespace na::test {
namespace {

using testing::ContainsRegex;

class Teams : public ClusterTest {
 protected:
  /// `api` asks for two cores and uses half of one.
  void SetUp() override {
    ClusterTest::SetUp();
    deploy({.containers = container("app", "requests: {cpu: 2, memory: 128Mi}")});
    set_usage({500, mebibytes(100)});
  }

  /// CPU is cut to 600m at once.
  static std::string resizing(const std::string& more = "") {
    return fmt::format(
        "resize: {{nodeRoom: Release, headroomPercent: 20, scaleDown: {{interval: 0s}}{}}}", more);
  }
  void create_policy(const std::string& name, const std::string& more) const {
    apply(
        fmt::format("{{apiVersion: autoscaling.plural.sh/v1alpha1, kind: NeuralAutoscalerPolicy, "
                    "metadata: {{name: {}}}, spec: {{namespaceSelector: {{matchLabels: "
                    "{{kubernetes.io/metadata.name: {}}}}}, {}}}}}",
                    name, ns, more));
  }
  std::string of_policy(const std::string& name, const std::string& path) const {
    return kubectl({"get", "nap", name, "-o=jsonpath={.status" + path + "}"});
  }
  model::Amount cpu() const { return in_force().cpu.request; }
};

TEST_F(Teams, DescribeSaysWhatChangedFromWhatAndWhy) {
  autoscale(resizing());
  start_operator();
  const std::string change =
      "container app's cpu request from 2 to 600m (the forecast peak plus a margin)";
  EVENTUALLY(kubectl({"describe", "pod", pods().at(0).name}).contains("Changed " + change));
  EVENTUALLY(kubectl({"describe", "deploy/api"}).contains(change));
  EVENTUALLY(status().request.starts_with("600m/"));
  EXPECT_THAT(kubectl({"get", "nas", "-o", "wide"}),
              ContainsRegex("MODE +REQUEST +SHORTFALL.*\n.* Resize +600m/1[0-9]+Mi"));
}

TEST_F(Teams, AnnotationsSetBoundsAndExcludeContainers) {
  const auto annotate = [&](const std::string& annotation) {
    kubectl({"annotate", "--overwrite", "deploy/api", "autoscaling.plural.sh/" + annotation});
  };
  annotate("min=cpu=1x");
  autoscale(resizing());
  start_operator();
  EVENTUALLY(figures().cpu.held_by == "InvalidAnnotation");
  EXPECT_THAT(condition("Ready").message, HasSubstr("autoscaling.plural.sh/min: "));
  EXPECT_EQ(cpu(), 2000);

  annotate("max=cpu=2500m");
  annotate("min=cpu=3");
  EVENTUALLY(condition("Ready").message.contains("is below the min"));
  pass_ticks();
  EXPECT_EQ(cpu(), 2000) << "neither bound counts";

  annotate("min=cpu=100m, app.cpu=900m");
  EVENTUALLY(cpu() == 900);
  annotate("min-");
  annotate("max=cpu=550m");
  EVENTUALLY(cpu() == 550);
  annotate("exclude-containers=app");
  EVENTUALLY(cpu() == 2000);
  annotate("exclude-containers=ap");
  EVENTUALLY(condition("Ready").message.contains("has no container \"ap\""));
  EXPECT_EQ(cpu(), 2000);
}

TEST_F(Teams, APauseOfCutsKeepsGrowthAndAPauseExpires) {
  autoscale(resizing());
  ASSERT_EQ(na({"pause", "-n", ns, "--cuts-only"}).exit_code, 0);
  start_operator();
  EVENTUALLY(figures().cpu.held_by == "CutsPaused");
  EXPECT_EQ(status().mode, "CutsPaused");
  EXPECT_EQ(cpu(), 2000);
  set_usage({2500, mebibytes(100)});
  EVENTUALLY(figures().cpu.new_pod_request == "3");
  kubectl({"scale", "deploy/api", "--replicas=2"});
  EVENTUALLY(all_request(3000, 2));
  EXPECT_THAT(kubectl({"describe", "pods"}),
              HasSubstr("changed container app's cpu request from 2 to 3"));

  const Finished paused = na({"pause", "-n", ns, "--for", "3s"});
  EXPECT_THAT(paused.err, AllOf(HasSubstr(" until 20"), HasSubstr("resume -n " + ns)));
  EVENTUALLY(kubectl({"get", "napause", "-o=jsonpath={..expired}"}) == "true");
  EVENTUALLY(status().mode == "CutsPaused") << "the earlier pause still stands";
  EVENTUALLY(metric("pauses") == 1);
}

TEST_F(Teams, AWindowRaisesPodsBeforeItOpens) {
  autoscale(resizing(
      fmt::format(", windows: [{{name: sale, start: \"{}\", duration: 1h, cpu: {{min: 3}}}}]",
                  format_rfc3339(wall_clock() + 20min))));
  start_operator();
  EVENTUALLY(cpu() == 3000);
  EVENTUALLY(status().window.starts_with("sale, until "));
  EXPECT_THAT(na({"explain", "api", "-n", ns}).out, HasSubstr("Window sale next opens at 20"));
  autoscale(
      resizing(", windows: [{name: sale, timeZone: Mars, start: \"2027-01-01\", duration: 1h}]"));
  EVENTUALLY(condition("Ready").message.starts_with("spec.resize.windows[0].timeZone: "));
}

TEST_F(Teams, ANamespacesAdminMayAutoscalePauseAndUndoOnlyThere) {
  const std::string role = must(
      box().helm({"template", sandbox::source_file("charts/neural-autoscaler"),
                  "--set=namespaceAdmins=true", "--show-only=templates/namespace-admins.yaml"}));
  ASSERT_THAT(role, HasSubstr("aggregate-to-admin"));
  apply(role);
  kubectl({"create", "rolebinding", "admin", "--clusterrole=admin",
           "--serviceaccount=" + ns + ":default"});
  const std::string admin =
      "--kubeconfig=" +
      must(box().plane().write_kubeconfig(
          ns, fmt::format("{{token: {}}}", trim(kubectl({"create", "token", "default"})))));
  EVENTUALLY(kubectl({"auth", "can-i", "--list", "--as=system:serviceaccount:" + ns + ":default"})
                 .contains("neuralautoscalernamespacepauses"));
  EXPECT_THAT(
      kubectl({"auth", "can-i", "create", "nas", "--as=system:serviceaccount:" + ns + ":default"}),
      HasSubstr("yes"));
  autoscale(resizing());
  start_operator();
  EVENTUALLY(cpu() == 600);

  EXPECT_EQ(na({"pause", admin}).exit_code, 1);
  EXPECT_EQ(na({"pause", "-n", "default", admin}).exit_code, 1);
  const Finished undone = na({"undo", "-n", ns, admin});
  EXPECT_EQ(undone.exit_code, 0) << undone.err;
  EXPECT_THAT(undone.err, HasSubstr("The operator has stopped"));
  EVENTUALLY(cpu() == 2000 && status().mode == "Paused");
  const Finished resumed = na({"resume", "-n", ns, admin});
  EXPECT_EQ(resumed.exit_code, 0) << resumed.err;
  EVENTUALLY(status().mode == "Resize");

  // A namespace's own pause cannot reach beyond it.
  const std::string other = new_namespace();
  must(box().plane().apply(
      fmt::format(
          "{{apiVersion: autoscaling.plural.sh/v1alpha1, kind: NeuralAutoscalerNamespacePause, "
          "metadata: {{name: a}}, spec: {{}}}}"),
      other));
  EVENTUALLY(metric("pauses") == 1);
  pass_ticks();
  EXPECT_EQ(status().mode, "Resize");
  EXPECT_THAT(na({"resume"}).err, HasSubstr("Resumed namespace " + other));
}

TEST_F(Teams, APolicyWithPriorityShadowsABroaderOneWhichSaysSo) {
  create_policy("broad", "template: {}");
  start_operator();
  EVENTUALLY(of_policy("broad", ".managed") == "1");
  create_policy("team", "priority: 10, template: {" + resizing() + "}");
  EVENTUALLY(cpu() == 600);
  EVENTUALLY(of_policy("broad", ".conditions").contains("1 workload goes to policy team"));
  EXPECT_EQ(of_policy("broad", ".shadowed"), "1");
  EXPECT_THAT(events(), Not(HasSubstr("EditReverted")));

  kubectl(
      {"patch", "nas/api-deployment", "--type=merge", R"(-p={"spec":{"resize":{"dryRun":true}}})"});
  EVENTUALLY(events().contains("Warning EditReverted policy team"));
}

TEST_F(Teams, SavingsCountOnlyWhatWouldBeAppliedAndGuaranteedIsNoAlert) {
  deploy({.name = "firm", .containers = container("app", "limits: {cpu: 1, memory: 256Mi}")});
  kubectl({"label", "namespace", ns, "team=shop"});
  kubectl({"label", "deploy/firm", "team=data"});
  create_policy("all", "template: {" + resizing() + "}");
  start_operator();
  EVENTUALLY(of_policy("all", ".totals.cpuRequested") == "1600m");
  EVENTUALLY(of_policy("all", ".totals.cpuApplicable") == "1600m");
  EXPECT_EQ(of_policy("all", ".totals.cpuBaseline"), "3");
  EXPECT_THAT(kubectl({"get", "nap", "all"}), ContainsRegex("Resize +2 +1600m +1600m "));
  EXPECT_EQ(of_policy("all", ".byTeam[*].name"), "data shop");
  EXPECT_EQ(of_policy("all", ".byTeam[*].totals.cpuBaseline"), "1 2");
  EXPECT_EQ(of_policy("all", ".byNamespace[0].totals.cpuBaseline"), "3");
  EXPECT_NE(of_policy("all", ".nodes"), "");

  const std::string labels = fmt::format(R"({{namespace="{}",autoscaler="api-deployment",)", ns);
  EXPECT_EQ(metric("workload_baseline" + labels + R"(resource="cpu")"), 2);
  EXPECT_EQ(metric("workload_info" + labels + R"(team="shop")"), 1);
  EXPECT_GT(metric("cluster_nodes"), 0);

  EVENTUALLY(condition("Resized", "firm-deployment").reason == "GuaranteedQoS");
  EXPECT_THAT(fetch(running->metrics_url + "/metrics"), Not(HasSubstr("GuaranteedQoS")));
  EXPECT_THAT(events(), Not(HasSubstr("GuaranteedQoS")));
}

}  // namespace
}  // namespace na::test
