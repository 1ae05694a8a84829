// Rules 1 and 2 of docs/safety.md, on drawn workloads and settings, with the real operator.

#include <ranges>

#include "cluster/fixture.h"
#include "support/drawn_objects.h"

namespace na::test {
namespace {

using json::Value;

/// Each is the reason that the `Resized` condition gives.
constexpr std::array<std::string_view, 4> kHolds{"RecommendOnly", "DryRun", "SizingPaused",
                                                 "VerticalPodAutoscaler"};
constexpr unsigned kWorkloads = 16;

class RecommendOnly : public ClusterTest {
 protected:
  static std::string name_of(unsigned seed) { return fmt::format("drawn-{}", seed); }
  static std::string_view hold_of(unsigned seed) { return kHolds.at(seed % kHolds.size()); }

  void deploy_drawn(const std::string& name, Value pod_spec) const {
    pod_spec.erase("schedulerName");
    pod_spec["nodeName"] = ns;
    const Value labels{{"app", name}};
    const Value spec{{"selector", {{"matchLabels", labels}}},
                     {"template", {{"metadata", {{"labels", labels}}}, {"spec", pod_spec}}}};
    must(client().send({.method = "POST",
                        .path = kube::Kind{"/apis/apps/v1", "deployments"}.in(ns),
                        .body = Value{{"metadata", {{"name", name}}}, {"spec", spec}}.dump()}));
  }

  void hold(unsigned seed, Value resize) const {
    const std::string name = name_of(seed);
    if (hold_of(seed) == "DryRun") resize["dryRun"] = true;
    if (hold_of(seed) == "SizingPaused")
      apply(
          fmt::format("{{apiVersion: {0}, kind: NeuralAutoscalerPause, metadata: {{name: {1}}}, "
                      "spec: {{namespace: {2}, workload: Deployment/{1}}}}}",
                      api::kApiVersion, name, ns));
    if (hold_of(seed) == "VerticalPodAutoscaler")
      apply_foreign(fmt::format(
          "{{apiVersion: autoscaling.k8s.io/v1, kind: VerticalPodAutoscaler, metadata: {{name: "
          "{0}}}, spec: {{targetRef: {{kind: Deployment, name: {0}}}}}}}",
          name));
    autoscale(hold_of(seed) == "RecommendOnly" ? "" : "resize: " + resize.dump(), {.name = name});
  }

  /// Whether it was sized at birth or in place.
  bool is_sized(unsigned seed) const {
    return std::ranges::any_of(pods(name_of(seed)), [](const model::Pod& pod) {
      return pod.sized_at_creation || pod.resized_at;
    });
  }
};

TEST_F(RecommendOnly, NoDrawnWorkloadIsChangedUntilItsHoldIsLifted) {
  must(box().nodes().add(ns, {1'000'000, 1000 * kGi}, true));
  set_usage({700, mebibytes(20)});
  std::vector<Value> resizes_drawn;
  for (unsigned seed = 0; seed < kWorkloads; ++seed) {
    const DrawnObjects drawn(seed, wall_clock());
    deploy_drawn(name_of(seed), drawn.pod_spec);
    hold(seed, resizes_drawn.emplace_back(drawn.resize));
  }
  start_operator();
  for (unsigned seed = 0; seed < kWorkloads; ++seed) {
    EVENTUALLY(condition("Ready", name_of(seed)).status == "True" &&
               condition("Resized", name_of(seed)).reason == hold_of(seed));
  }
  kubectl({"scale", "deployments", "--all", "--replicas=2"});
  for (unsigned seed = 0; seed < kWorkloads; ++seed) EVENTUALLY(pods(name_of(seed)).size() == 2);
  pass_ticks();
  for (unsigned seed = 0; seed < kWorkloads; ++seed) EXPECT_FALSE(is_sized(seed)) << seed;
  EXPECT_EQ(metric("resizes_total") + metric("rollouts_total"), 0);

  // Each kind of hold was what kept some workload as it was.
  kubectl({"delete", "verticalpodautoscalers,neuralautoscalerpauses", "--all"});
  for (unsigned seed = 0; seed < kWorkloads; ++seed)
    autoscale("resize: " + resizes_drawn[seed].dump(), {.name = name_of(seed)});
  for (const std::string_view reason : kHolds) {
    EVENTUALLY(std::ranges::any_of(std::views::iota(0U, kWorkloads), [&](unsigned seed) {
      return hold_of(seed) == reason && is_sized(seed);
    }));
  }
}

}  // namespace
}  // namespace na::test
