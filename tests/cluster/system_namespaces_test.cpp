#include "cluster/fixture.h"

namespace na::test {
namespace {

using SystemNamespaces = ClusterTest;

TEST_F(SystemNamespaces, APolicyLeavesOutOpenShiftsOwn) {
  for (const char* name : {"openshift-ingress", "openshifty"}) {
    ns = name;
    apply(fmt::format(
        "{{apiVersion: v1, kind: Namespace, metadata: {{name: {}, labels: {{tested: system}}}}}}",
        ns));
    deploy();
  }
  start_operator();
  apply(
      R"({apiVersion: autoscaling.plural.sh/v1alpha1, kind: NeuralAutoscalerPolicy, metadata: {name: fleet},
            spec: {namespaceSelector: {matchLabels: {tested: system}}}})");
  const auto managed = [] {
    return must(box().plane().kubectl(
        {"get", "nas", "--all-namespaces", "-o=jsonpath={.items[*].metadata.namespace}"}));
  };
  EVENTUALLY(managed().contains("openshifty"));
  pass_ticks();
  EXPECT_EQ(managed(), "openshifty");
  must(box().plane().kubectl({"delete", "deploy/api", "--namespace=openshift-ingress"}));
}

}  // namespace
}  // namespace na::test
