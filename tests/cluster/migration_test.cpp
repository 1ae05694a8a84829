#include "base/system.h"
#include "cluster/upgrade_fixture.h"
#include "kube/leader_elector.h"

namespace na::test {
namespace {

/// It starts with a stand-in for the original project's chart.
class Migration : public UpgradeTest {
 protected:
  void SetUp() override {
    must(own->helm(
        {"install", "neural-autoscaler", original, "--create-namespace",
         // As Helm 3 does it.
         "--server-side=false",
         "--set=sample.enabled=true,image.tag=0.6.0,modelPath=/models/chronos-2-onnx/model.onnx"}));
  }

  std::string get(const std::string& object, const std::string& fields) const {
    return must(own->plane().kubectl(
        {"get", object, "-n", std::string(sandbox::kOperatorNamespace), "-o=jsonpath=" + fields}));
  }

  std::string upgrade(std::vector<std::string> flags) const {
    flags.insert(flags.begin(), {"upgrade", "neural-autoscaler", chart});
    return must(own->helm(flags));
  }

  std::string manager(const std::string& field) const {
    return get("deploy/neural-autoscaler", "{.spec.template.spec.containers[0]." + field + '}');
  }

  Finished doctor() const { return na({"doctor", "--kubeconfig=" + own->plane().kubeconfig()}); }

  const std::string original = sandbox::source_file("tests/data/original-chart");
};

TEST_F(Migration, AnUpgradeTakesOverTheOriginalsReleaseAndAutoscalers) {
  const std::string with_blanks = R"(
apiVersion: autoscaling.plural.sh/v1alpha1
kind: NeuralAutoscaler
metadata: {name: api}
spec:
  metrics: {type: MetricsServer, metricsServer: {targetRef: {kind: Pod, name: api}, resources: [cpu]}}
  forecast: {step: ""}
  resize: {resources: {cpu: {min: "", max: 550m}}})";
  must(own->plane().apply(with_blanks));
  const std::string sample = get("neuralautoscaler/neural-autoscaler-sample", "{.metadata.uid}");
  EXPECT_THAT(doctor().out, HasSubstr("runs as neural-autoscaler-system/neural-autoscaler"));

  EXPECT_THAT(upgrade({"--reuse-values"}), HasSubstr("still has the original project's CRD"));
  EXPECT_THAT(manager("args"), HasSubstr("--dry-run"));
  must(
      own->plane().kubectl({"apply", "--server-side", "--force-conflicts", "-f", chart + "/crds"}));
  EXPECT_THAT(upgrade({"--reuse-values"}), Not(HasSubstr("WARNING")));
  EXPECT_THAT(manager("image"), testing::StartsWith("localhost/neural-autoscaler:"));
  EXPECT_THAT(manager("image"), Not(HasSubstr("0.6.0")));
  EXPECT_EQ(manager("command") + manager("env"), "");
  EXPECT_EQ(get("neuralautoscaler/neural-autoscaler-sample", "{.metadata.uid}"), sample);
  EXPECT_THAT(doctor().out, Not(HasSubstr("Original operator")));

  // The defaults that the templates fall back on are those of values.yaml.
  const std::string features =
      "--set=gpuPlaceholders.enabled=true,moves.enabled=true,metrics.dashboard.enabled=true";
  upgrade({"--reuse-values", features});
  const auto granted = [&] {
    return manager("args") + get("clusterrole/neural-autoscaler", "{.rules}");
  };
  const std::string reused = granted();
  upgrade({"--reset-values", "--values", original + "/values.yaml", features});
  EXPECT_EQ(granted(), reused);

  expect_the_release_to_resize_a_pod();
  must(own->plane().apply(with_blanks, std::string(sandbox::kOperatorNamespace)));
}

class BesideTheOriginal : public ClusterTest {
 protected:
  /// It leads as the original does, by the same kind of Lease.
  static std::unique_ptr<kube::LeaderElector> start_original(const std::string& in) {
    auto elector = std::make_unique<kube::LeaderElector>(
        must(kube::load_kubeconfig({box().plane().kubeconfig()}, "")),
        kube::LeaderElector::Options{in, "d90e9ec2.plural.sh", "original", 3s});
    EXPECT_TRUE(comes_true([&] { return elector->leading(); }));
    return elector;
  }
};

TEST_F(BesideTheOriginal, TheOperatorStandsByWhileItLeads) {
  const std::string listed = new_namespace();
  const auto in_a_teams_namespace = start_original(ns);
  auto original = start_original(std::string(sandbox::kOperatorNamespace));
  set_usage({500, mebibytes(100)});
  deploy();
  autoscale();
  start_operator({"--original-namespace=" + listed, "--leader-elect-lease-duration=3s"});
  EVENTUALLY(must(read_file(running->log)).contains("another operator holds its lease"));
  EXPECT_EQ(metric("leader"), 0);
  EXPECT_EQ(in_force().cpu.request, 100);

  original.reset();
  EVENTUALLY(in_force().cpu.request == 600);

  // The original does not hand its Lease back when it stops, so this one has to run out.
  must(box().plane().apply(
      fmt::format("{{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {{name: "
                  "d90e9ec2.plural.sh}}, "
                  "spec: {{holderIdentity: gone, leaseDurationSeconds: 3, renewTime: '{}'}}}}",
                  format_rfc3339_micro(wall_clock())),
      listed));
  EVENTUALLY(metric("leader") == 0);
  EVENTUALLY(metric("leader") == 1);
}

}  // namespace
}  // namespace na::test
