#include "cluster/upgrade_fixture.h"

namespace na::test {
namespace {

/// By path and type, the values that each field allows; none where it allows any.
using CrdFields = std::map<std::string, std::set<std::string>>;

void add_fields(json::View schema, const std::string& path, CrdFields& fields) {
  if (!schema) return;
  std::set<std::string>& allowed = fields[fmt::format("{}: {}", path, schema["type"].text())];
  for (const json::View value : schema["enum"].items()) allowed.insert(value.string());
  for (const auto& [name, member] : schema["properties"].members())
    add_fields(member, fmt::format("{}.{}", path, name), fields);
  add_fields(schema["items"], path + "[]", fields);
  if (schema["additionalProperties"].is_object())
    add_fields(schema["additionalProperties"], path + ".*", fields);
}

/// It starts with the chart of this release.
class Upgrade : public UpgradeTest, public testing::WithParamInterface<const char*> {
 protected:
  void SetUp() override {
    must(own->helm({"install", "neural-autoscaler", "--create-namespace",
                    sandbox::source_file(fmt::format(
                        "tests/data/released-charts/neural-autoscaler-{}.tgz", GetParam())),
                    "--set=replicaCount=2,gpuPlaceholders.enabled=true"}));
  }

  std::string get(const std::string& objects, const std::string& fields) const {
    return must(own->plane().kubectl({"get", objects, "-A", "-o=jsonpath=" + fields}));
  }

  CrdFields crd_fields() const {
    const json::Document list = must(own->plane().client().send(
        {.path = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"}));
    CrdFields fields;
    for (const json::View crd : list["items"].items()) {
      for (const json::View version : crd["spec"]["versions"].items()) {
        add_fields(version["schema"]["openAPIV3Schema"],
                   fmt::format("{}/{}", crd["metadata"]["name"].text(), version["name"].text()),
                   fields);
      }
    }
    return fields;
  }
};

TEST_P(Upgrade, KeepsFieldsValuesAndAutoscalersAndGrantsWhatTheOperatorNeeds) {
  must(own->plane().apply(R"(
apiVersion: autoscaling.plural.sh/v1alpha1
kind: NeuralAutoscaler
metadata: {name: api}
spec:
  metrics: {type: MetricsServer, metricsServer: {targetRef: {kind: Pod, name: api}}}
  resize: {resources: {cpu: {max: 550m}}})"));
  const CrdFields released = crd_fields();
  ASSERT_THAT(released,
              testing::Contains(testing::Pair(testing::EndsWith("spec.resize.strategy: string"),
                                              testing::Contains("InPlace"))));

  must(
      own->plane().kubectl({"apply", "--server-side", "--force-conflicts", "-f", chart + "/crds"}));
  const CrdFields now = crd_fields();
  for (const auto& [field, allowed] : released) {
    ASSERT_TRUE(now.contains(field)) << field;
    const std::set<std::string>& allowed_now = now.at(field);
    EXPECT_TRUE(allowed_now.empty() ||
                (!allowed.empty() && std::ranges::includes(allowed_now, allowed)))
        << field << " allows fewer values";
  }

  // With --reuse-values the templates get only the old chart's values, and none of the new
  // defaults.
  const auto upgraded_with = [&](const std::string& flag) {
    must(own->helm({"upgrade", "neural-autoscaler", chart, flag}));
    return get("deploy", "{..containers}") +
           must(own->plane().kubectl(
               {"get", "clusterrole/neural-autoscaler", "-o=jsonpath={.rules}"}));
  };
  const std::string reused = upgraded_with("--reuse-values");
  EXPECT_EQ(upgraded_with("--reset-then-reuse-values"), reused);
  EXPECT_EQ(get("deploy", "{.items[0].spec.replicas}"), "2");

  expect_the_release_to_resize_a_pod();
}

INSTANTIATE_TEST_SUITE_P(From, Upgrade, testing::Values("0.1.0"));

}  // namespace
}  // namespace na::test
