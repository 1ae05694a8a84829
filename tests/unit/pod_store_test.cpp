#include "cluster/pod_store.h"

#include "api/core/objects.h"
#include "support/printers.h"
#include "support/results.h"

namespace na::test {
namespace {

class PodStore : public testing::Test {
 protected:
  static json::Document pod(const std::string& name, const std::string& owner, int cpu,
                            const std::string& kind = "ReplicaSet") {
    return yaml(fmt::format(R"(
metadata: {{namespace: shop, name: {}, uid: u, creationTimestamp: "1969-01-01T00:00:00Z", ownerReferences: [{{controller: true, kind: {}, uid: {}}}]}}
spec: {{nodeName: n, containers: [{{name: app, env: [{{name: GOMAXPROCS, value: "4"}}], resources: {{requests: {{cpu: {}m}}}}}}]}}
status: {{phase: Running, containerStatuses: [{{name: app, resources: {{requests: {{cpu: 1m}}}}, state: {{running: {{startedAt: "2026-01-01T00:00:00Z"}}}}}}]}})",
                            name, kind, owner, cpu));
  }
  model::Amount in_namespace() const {
    return store.namespace_usage("shop").by_priority_class[""].staying.cpu.request;
  }

  cluster::PodStore store{api::decode_pod};
};

TEST_F(PodStore, GivesBackWhatWentIn) {
  const std::string name(200, 'a');
  const json::Document object = pod(name, "set", 250);
  store.put(object.root());
  model::Pod expected = api::decode_pod(object.root());
  expected.containers.at(0).image = 0;
  EXPECT_EQ(store.find("shop", name)->containers, expected.containers);
  EXPECT_EQ(store.find("shop", name)->created_at, expected.created_at);
  for (const std::string uid : {"0f9c1d2e-3a4b-4c5d-8e6f-a0b1c2d3e4f5",
                                "0F9C1D2E-3A4B-4C5D-8E6F-A0B1C2D3E4F5", "sixteen-letters!", ""}) {
    store.put(yaml(fmt::format("metadata: {{name: a, uid: '{}'}}", uid)).root());
    EXPECT_EQ(store.find("", "a")->uid, uid);
  }
  EXPECT_EQ(store.find("shop", name)->node, "n");
  EXPECT_EQ(store.find("other", name), nullptr);
}

TEST_F(PodStore, ItsSumsAndIndexesFollowUpdatesDeletionsAndRelists) {
  store.put(pod("api-a", "set", 100).root());
  store.put(pod("api-b", "set", 200).root());
  store.put(pod("agent", "agents", 50, "DaemonSet").root());
  store.put(pod("api-b", "adopter", 400).root());
  EXPECT_EQ(store.owned_by("shop", "set").size(), 1);
  EXPECT_THAT(store.names_beginning("shop", "api-"), ElementsAre("api-a", "api-b"));
  EXPECT_EQ(store.load_on("n", "").all.cpu, 550);
  EXPECT_EQ(store.load_on("n", "").of_daemons.cpu, 50);
  EXPECT_EQ(store.load_on("n", "agents").all.cpu, 500);

  store.erase(pod("api-a", "set", 999).root());
  EXPECT_EQ(in_namespace(), 450);
  store.begin_list();
  store.put(pod("api-b", "adopter", 400).root());
  store.end_list();
  EXPECT_EQ(in_namespace(), 400);
  EXPECT_EQ(store.load_on("n", "").of_daemons.cpu, 0);
  EXPECT_FALSE(store.has_any_of("shop", "agents"));
}

TEST_F(PodStore, ANodeRemembersAnEvictionOnceThePodHasGone) {
  store.put(pod("api-a", "set", 100).root());
  const json::Document evicted = yaml(R"(
metadata: {namespace: shop, name: hog, creationTimestamp: "2026-01-01T00:00:00Z"}
spec: {nodeName: n, containers: [{name: app}]}
status:
  {phase: Failed, reason: Evicted, message: "The node was low on resource: memory.",
   conditions: [{type: DisruptionTarget, lastTransitionTime: "2026-01-02T00:00:00Z"}]})");
  store.put(evicted.root());
  store.erase(evicted.root());
  EXPECT_EQ(format_rfc3339(store.load_on("n", "").evicted_at), "2026-01-02T00:00:00Z");
}

TEST(Node, MemoryPressureThatEndedIsToldFromANodeThatJoined) {
  const auto short_at = [](std::string_view changed) {
    const json::Document node = yaml(fmt::format(R"(
metadata: {{name: n, creationTimestamp: "2026-01-01T00:00:00Z"}}
status: {{conditions: [{{type: MemoryPressure, status: "False", lastTransitionTime: "{}"}}]}})",
                                                 changed));
    return api::decode_node(node.root()).short_of_memory_at;
  };
  EXPECT_EQ(format_rfc3339(short_at("2026-01-05T00:00:00Z")), "2026-01-05T00:00:00Z");
  EXPECT_EQ(short_at("2026-01-01T00:00:10Z"), Instant());
}

TEST_F(PodStore, RemembersAKilledPodThatARelistLacksButNotItsRoom) {
  store.put(yaml(R"(
metadata: {namespace: shop, name: api-a, uid: u, ownerReferences: [{controller: true, kind: ReplicaSet, uid: set}]}
spec: {nodeName: n, containers: [{name: app, resources: {requests: {cpu: 100m}}}]}
status: {phase: Running, containerStatuses: [{name: app, lastState: {terminated: {reason: OOMKilled, finishedAt: "2026-01-01T00:00:00Z"}}}]})")
                .root());
  store.begin_list();
  store.end_list();
  EXPECT_EQ(store.killed_and_gone("set").size(), 1);
  EXPECT_TRUE(store.has_any_of("shop", "set"));
  EXPECT_TRUE(store.owned_by("shop", "set").empty());
  EXPECT_EQ(store.load_on("n", "").all.cpu, 0);
}

}  // namespace
}  // namespace na::test
