#pragma once

#include "cluster/fixture.h"

namespace na::test {

/// A cluster of its own, on which a test installs an older chart and upgrades it.
class UpgradeTest : public ClusterTest {
 protected:
  void TearDown() override {}

  /// Runs the release's operator, with its rights, for an autoscaler of Pod `api` whose maximum is
  /// 550m.
  void expect_the_release_to_resize_a_pod() {
    must(own->adopt_release());
    own->nodes().set_demand("default", [](auto&&...) { return Usage{500, mebibytes(100)}; });
    must(own->plane().apply(fmt::format(
        "{{apiVersion: v1, kind: Pod, metadata: {{name: api}}, spec: {{containers: [{}]}}}}",
        Workload().containers)));
    running = must(own->run_operator({"--sample-interval=100ms"}));
    EVENTUALLY(must(own->plane().kubectl(
                   {"get", "pod/api", "-o=jsonpath={.spec..requests.cpu}"})) == "550m");
  }

  const std::string chart = sandbox::source_file("charts/neural-autoscaler");
  std::unique_ptr<sandbox::Sandbox> own = must(sandbox::Sandbox::start_bare());
};

}  // namespace na::test
