#include "base/text.h"
#include "cluster/fixture.h"

namespace na::test {
namespace {

/// The operator has cut CPU once, by half, and may not cut again for an hour.
class Checkpoints : public ClusterTest {
 protected:
  void SetUp() override {
    ClusterTest::SetUp();
    set_usage({500, mebibytes(100)});
    deploy({.containers = container("app", "requests: {cpu: 4, memory: 128Mi}")});
    autoscale("resize: {scaleDown: {interval: 1h, maxPercent: 50}}");
    name = "checkpoint-" + kubectl({"get", "nas/api", "-o=jsonpath={.metadata.uid}"});
  }

  void learn(const std::vector<std::string>& flags = {}) {
    start_operator(flags);
    EVENTUALLY(in_force().cpu.request == 2000);
  }
  /// Empty if there is none.
  std::string stored(const std::string& suffix = "") const {
    const auto map = client().get(kConfigMaps.named(sandbox::kOperatorNamespace, name + suffix));
    return map ? (*map)["binaryData"]["state"].string() : "";
  }
  void edit(const std::string& patch) const {
    must(client().send({"PATCH",
                        kConfigMaps.named(sandbox::kOperatorNamespace, name),
                        {},
                        patch,
                        kube::kMergePatch}));
  }
  /// From now on there is one sample, so whatever else the operator knows it has restored.
  static void freeze_samples() {
    box().metrics().set_fault([at = format_rfc3339_micro(wall_clock())](json::Value& list) {
      for (json::Value& pod : list["items"]) pod["timestamp"] = at;
      return std::nullopt;
    });
  }

  std::string name;
};

TEST_F(Checkpoints, AfterAnUpgradeItGrowsOnItsFirstSampleAndCutsNoSooner) {
  learn({"--checkpoint-interval=1h"});
  EXPECT_EQ(stored(), "");
  stop_operator();
  const std::string flushed = stored();
  must(box().helm({"upgrade", "neural-autoscaler", sandbox::source_file("charts/neural-autoscaler"),
                   "--reuse-values", "--set=podAnnotations.upgraded=yes"}));
  EXPECT_EQ(stored(), flushed);

  set_usage({500, mebibytes(400)});
  EVENTUALLY(std::ranges::any_of(box().nodes().usage(), [&](const auto& pod) {
    return pod.ns == ns && pod.containers.at(0).usage.memory == mebibytes(400);
  }));
  freeze_samples();
  start_operator();
  EVENTUALLY(in_force().memory.request >= 480 * kMi);
  pass_ticks();
  EXPECT_EQ(in_force().cpu.request, 2000);
  EXPECT_EQ(figures().cpu.held_by, "CoolingDown");
}

TEST_F(Checkpoints, ANewLeaderGoesOnFromThoseOfOneThatWasKilled) {
  learn({"--leader-elect-lease-duration=2s", "--checkpoint-interval=200ms"});
  const double written = metric(R"(checkpoints_total{outcome="written"})");
  EVENTUALLY(metric(R"(checkpoints_total{outcome="written"})") > written + 1);
  const sandbox::Operator first = std::move(*running);
  start_operator({"--leader-elect-lease-duration=2s"});
  freeze_samples();
  first.process.signal(SIGKILL);
  EVENTUALLY(metric("ready") == 1);
  pass_ticks();
  EXPECT_EQ(resizes(), 0);

  kubectl({"delete", "nas", "api"});
  EVENTUALLY(stored().empty());
}

TEST_F(Checkpoints, ACorruptOneIsReportedAndSetAside) {
  learn();
  stop_operator();
  std::string bytes = must(decode_base64(stored()));
  bytes[bytes.size() / 2] ^= 1;
  edit(fmt::format(R"({{"binaryData":{{"state":"{}"}}}})", encode_base64(bytes)));
  start_operator({"--checkpoint-interval=200ms"});
  EVENTUALLY(condition("Checkpointed").reason == "CheckpointCorrupt" &&
             events().contains("Warning CheckpointCorrupt"));
  EVENTUALLY(stored("-corrupt") == encode_base64(bytes) && stored() != encode_base64(bytes));
  EVENTUALLY(metric("ready") == 1);
  pass_ticks();
  EXPECT_EQ(resizes(), 0) << "the pod itself says when it was last resized";

  stop_operator();
  kubectl({"delete", "nas", "api"});
  start_operator();
  EVENTUALLY(stored().empty() && stored("-corrupt").empty());
}

TEST_F(Checkpoints, OneFromANewerReleaseIsLeftUntouched) {
  learn();
  stop_operator();
  edit(R"({"data":{"format":"1000"},"binaryData":{"state":"ZnV0dXJl"}})");
  start_operator({"--checkpoint-interval=200ms"});
  EVENTUALLY(condition("Checkpointed").reason == "CheckpointNewer" && metric("ready") == 1);
  stop_operator();
  EXPECT_EQ(stored(), "ZnV0dXJl");
  EXPECT_EQ(stored("-corrupt"), "");
}

TEST_F(Checkpoints, OneThatIsDeletedIsWrittenAgainThoughThereAreNoPods) {
  learn({"--checkpoint-interval=200ms"});
  kubectl({"scale", "deploy/api", "--replicas=0"});
  EVENTUALLY(condition("MetricsReady").reason == "NoRunningPods" && !stored().empty());
  // The first time, its last samples may not have been saved yet.
  for (int time = 0; time < 2; ++time) {
    must(client().send({"DELETE", kConfigMaps.named(sandbox::kOperatorNamespace, name)}));
    EVENTUALLY(!stored().empty());
  }
}

}  // namespace
}  // namespace na::test
