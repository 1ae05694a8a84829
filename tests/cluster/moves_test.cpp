#include "cluster/node_pool_fixture.h"
#include "controllers/moves/held_room.h"

namespace na::test {
namespace {

/// Four pods fill one node, and then need 2500m each. The cloud has no other node until a test says
/// so.
class Moves : public NodePoolTest {
 protected:
  void run_short(std::string_view budget, const std::vector<std::string>& flags = {},
                 const std::string& more = "") {
    use_cpu(2500);
    deploy_on_pool(4, "1900m", more);
    pool->set_out_of_capacity(true);
    before = pod_names();
    apply(
        fmt::format("{{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {{name: api}}, "
                    "spec: {{selector: {{matchLabels: {{app: api}}}}, {}}}}}",
                    budget));
    EVENTUALLY(kubectl({"get", "pdb/api", "-o=jsonpath={.status.currentHealthy}"}) == "4");
    autoscale_quickly("strategy: InPlaceOrMove");
    start_operator(flags);
  }

  void expect_one_move_to_mend_it() {
    EVENTUALLY(all_have(4, 2500) && !status().stored.moving() && held_for_moves() == 0);
    const std::set<std::string> after = pod_names();
    EXPECT_EQ(std::ranges::count_if(before,
                                    [&](const std::string& name) { return !after.contains(name); }),
              1);
    EXPECT_EQ(status().stored.moves->count, 1);
    EXPECT_EQ(pool->nodes(), 2);
  }

  std::set<std::string> before;
};

TEST_F(Moves, RoomComesFirstAndThenOnePodGoesWithinItsBudget) {
  run_short("maxUnavailable: 1");
  EVENTUALLY(held_for_moves() == 1);
  pass_ticks();
  EXPECT_EQ(pod_names(), before) << "nothing is evicted while there is no room";

  pool->set_out_of_capacity(false);
  expect_one_move_to_mend_it();
  EXPECT_EQ(metric(R"(moves_total{outcome="evicted"})"), 1);
  EXPECT_THAT(events(), HasSubstr("Normal Moved pod api-"));
  EXPECT_EQ(condition("Movable").status, "True");
}

TEST_F(Moves, ABudgetThatForbidsItCostsNoNodeAndIsReported) {
  run_short("maxUnavailable: 0");
  pool->set_out_of_capacity(false);
  EVENTUALLY(condition("Movable").message.contains("disruption budget"));
  EXPECT_EQ(condition("Movable").reason, "EvictionRefused");
  EVENTUALLY(condition("Resized").reason == "NodeFull");
  pass_ticks();
  EXPECT_EQ(pod_names(), before);
  EXPECT_EQ(held_for_moves(), 0);
  EXPECT_EQ(pool->nodes(), 1);
  EXPECT_THAT(na({"doctor", "-n", ns}).out, HasSubstr("the pods of 1 workload cannot be moved"));

  kubectl({"patch", "pdb/api", "-p", R"({"spec":{"maxUnavailable":1}})"});
  expect_one_move_to_mend_it();
}

TEST_F(Moves, ABudgetThatTightensInMidMoveEndsItAndFreesTheRoom) {
  run_short("maxUnavailable: 1");
  EVENTUALLY(held_for_moves() == 1);
  kubectl({"patch", "pdb/api", "-p", R"({"spec":{"maxUnavailable":0}})"});
  pool->set_out_of_capacity(false);
  EVENTUALLY(condition("Movable").reason == "EvictionRefused" && held_for_moves() == 0 &&
             pool->nodes() == 1);
  EXPECT_EQ(pod_names(), before);
  EXPECT_EQ(status().stored.moves->count, 0);
}

TEST_F(Moves, ANewLeaderFinishesTheMoveOfOneThatWasKilled) {
  run_short("maxUnavailable: 1", {"--leader-elect-lease-duration=2s"});
  EVENTUALLY(held_for_moves() == 1);
  stop_operator(SIGKILL);
  pool->set_out_of_capacity(false);
  EVENTUALLY(pool->nodes() == 2);
  EXPECT_EQ(pod_names(), before);

  start_operator({"--leader-elect-lease-duration=2s"});
  expect_one_move_to_mend_it();
}

TEST_F(Moves, RoomThatADeadLeaderHeldForADeletedAutoscalerIsReleased) {
  run_short("maxUnavailable: 1", {"--leader-elect-lease-duration=2s"});
  EVENTUALLY(held_for_moves() == 1);
  stop_operator(SIGKILL);
  kubectl({"delete", "nas/api"});
  start_operator({"--leader-elect-lease-duration=2s"});
  EVENTUALLY(held_for_moves() == 0);
  EXPECT_EQ(pod_names(), before);
}

TEST_F(Moves, WithNoRoomInTimeNothingIsEvicted) {
  run_short("maxUnavailable: 1", {"--move-timeout=2s"});
  EVENTUALLY(condition("Movable").reason == "NoRoom" && held_for_moves() == 0);
  EXPECT_EQ(pod_names(), before);
  EXPECT_GE(metric(R"(moves_total{outcome="timed_out"})"), 1);
}

TEST_F(Moves, APodWhoseVolumeIsOnItsNodeStays) {
  apply(fmt::format(R"(
{{apiVersion: v1, kind: PersistentVolume, metadata: {{name: {0}}}, spec: {{capacity: {{storage: 1Gi}}, accessModes: [ReadWriteOnce], local: {{path: /data}},
  nodeAffinity: {{required: {{nodeSelectorTerms: [{{matchExpressions: [{{key: pool, operator: Exists}}]}}]}}}}}}}}
---
{{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {{name: data}}, spec: {{volumeName: {0}, accessModes: [ReadWriteOnce], resources: {{requests: {{storage: 1Gi}}}}}}}})",
                    ns));
  run_short("maxUnavailable: 1", {},
            "volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]");
  EVENTUALLY(condition("Movable").message.contains("its volume data is on node"));
  EXPECT_EQ(held_for_moves(), 0);
}

/// The test plays Karpenter's part on a stand-in for its CRD.
TEST_F(Moves, ACapacityBufferHoldsTheRoomWhereOneIsAnswered) {
  using controllers::kCapacityBuffers;
  apply_foreign(
      "{apiVersion: autoscaling.x-k8s.io/v1beta1, kind: CapacityBuffer, metadata: {name: other}}");
  run_short("maxUnavailable: 1");
  EVENTUALLY(held_for_moves(kCapacityBuffers) == 1);
  const std::string name = controllers::HeldRoom::name_for(status().stored.moves->pods.at(0).uid);
  const auto answer = [&](std::string_view reason) {
    must(client().send(
        {"PATCH",
         kCapacityBuffers.named(sandbox::kOperatorNamespace, name),
         {},
         fmt::format(R"({{"status":{{"conditions":[{{"type":"Provisioning","reason":"{}"}}]}}}})",
                     reason),
         kube::kMergePatch}));
  };
  answer("RequiresNewCapacity");
  const json::Document shape =
      must(client().get(controllers::kPodTemplates.named(sandbox::kOperatorNamespace, name)));
  EXPECT_EQ(shape["template"]["spec"]["nodeSelector"]["pool"].text(), ns);
  EXPECT_GT(api::decode_pod(shape["template"]).containers.at(0).spec.cpu.request, 2500);
  pass_ticks();
  EXPECT_EQ(pod_names(), before);
  EXPECT_EQ(held_for_moves(), 0);

  pool->set_out_of_capacity(false);
  answer("FitsExistingCapacity");
  expect_one_move_to_mend_it();
  EVENTUALLY(held_for_moves(kCapacityBuffers) == 0 &&
             held_for_moves(controllers::kPodTemplates) == 0);

  // With the feature off, nothing answers.
  pool->set_out_of_capacity(true);
  use_cpu(3500);
  EVENTUALLY(held_for_moves() == 1 && held_for_moves(kCapacityBuffers) == 0);
  kubectl({"delete", "nas/api"});
  EVENTUALLY(held_for_moves() == 0);
  kubectl({"delete", "crd/capacitybuffers.autoscaling.x-k8s.io"});
}

}  // namespace
}  // namespace na::test
