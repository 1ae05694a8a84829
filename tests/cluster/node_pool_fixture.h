#pragma once

#include "api/core/objects.h"
#include "api/core/placement.h"
#include "cluster/fixture.h"
#include "sandbox/node_autoscaler.h"

namespace na::test {

/// A pool of 8-core nodes that come and go, with the real scheduler and disruption controller.
class NodePoolTest : public ClusterTest {
 protected:
  void SetUp() override {
    ClusterTest::SetUp();
    pool.emplace(box().plane(), box().nodes(), sandbox::NodeAutoscaler::Options{ns});
  }
  void TearDown() override {
    ClusterTest::TearDown();
    pool.reset();
  }

  void deploy_on_pool(int replicas, std::string_view cpu, const std::string& more = "") const {
    deploy(
        {.replicas = replicas,
         .containers = container("app", fmt::format("requests: {{cpu: {}, memory: 128Mi}}", cpu)),
         .more = pool->placement() + ", " + more});
  }
  /// With steps and cuts quick enough to watch.
  void autoscale_quickly(std::string_view resize) const {
    autoscale(
        fmt::format("forecast: {{step: 200ms}}, resize: {{resources: {{cpu: {{}}}}, scaleDown: "
                    "{{interval: 0s}}, {}}}",
                    resize));
  }
  void use_cpu(double millicores) const { set_usage({millicores, mebibytes(100)}); }

  /// Whether `count` pods run, and each has been granted CPU within this range.
  bool all_have(size_t count, model::Amount least,
                model::Amount most = model::kLargestAmount) const {
    const std::vector<model::Pod> all = pods();
    return all.size() == count && std::ranges::all_of(all, [&](const model::Pod& pod) {
             const model::Amount cpu = pod.containers[0].granted(model::Resource::kCpu).request;
             return cpu >= least && cpu <= most;
           });
  }
  std::set<std::string> pod_names() const {
    return pods() | std::views::transform(&model::Pod::name) | std::ranges::to<std::set>();
  }
  /// Of this kind, in the operator's namespace.
  static size_t held_for_moves(const kube::Kind& kind = kube::kPods) {
    return must(client().send(
        {.path = kind.in(sandbox::kOperatorNamespace),
         .parameters = {{"labelSelector", std::string(api::kMoveLabel)}}}))["items"]
        .items()
        .size();
  }

  std::optional<sandbox::NodeAutoscaler> pool;
};

}  // namespace na::test
