#include "api/crd/gated_group.h"
#include "cluster/fixture.h"
#include "controllers/podgroups/controller.h"

namespace na::test {
namespace {

class Gates : public ClusterTest {
 protected:
  void SetUp() override {
    ClusterTest::SetUp();
    start_operator();
    EVENTUALLY(
        create("probe", "", true).dump().contains(R"({"name":"autoscaling.plural.sh/pod-group"})"));
  }

  void create_group(int min_member) const {
    apply(
        fmt::format("{{apiVersion: {}, kind: GatedPodGroup, metadata: {{name: train}}, spec: "
                    "{{minMember: {}}}}}",
                    api::kApiVersion, min_member));
  }
  /// Returns its spec as stored.
  json::View create(const std::string& name, const std::string& more = "", bool dry_run = false) {
    kube::Call call{
        "POST",
        kube::kPods.in(ns),
        {},
        yaml(fmt::format("{{metadata: {{name: {}, labels: {{autoscaling.plural.sh/pod-group: "
                         "train}}}}, spec: {{containers: [{}], {}}}}}",
                         name, Workload().containers, more))
            .root()
            .dump()};
    if (dry_run) call.parameters["dryRun"] = "All";
    return last_.emplace(must(client().send(call)))["spec"];
  }
  void create_gated(const std::string& name) {
    create(name, "schedulingGates: [{name: example.com/data}]");
  }
  void lift(const std::string& name) const {
    kubectl({"patch", "pod", name, "-p",
             R"({"spec":{"schedulingGates":[{"$patch":"delete","name":"example.com/data"}]}})"});
  }
  /// The names of the pods that kube-scheduler has bound, run together.
  std::string placed() const {
    const json::Document list = must(client().get(kube::kPods.in(ns)));
    std::string names;
    for (const json::View pod : list["items"].items()) {
      if (pod["spec"]["nodeName"]) names += pod["metadata"]["name"].text();
    }
    return names;
  }
  api::GatedGroupStatus group_status() const {
    return api::decode_gated_group(
               must(client().get(controllers::kGatedGroups.named(ns, "train"))).root())
        .status;
  }

 private:
  std::optional<json::Document> last_;
};

TEST_F(Gates, FourPodsOfWhichOneIsGatedStayPending) {
  create_group(4);
  for (const char* name : {"a", "b", "c"}) create(name);
  create_gated("d");
  EVENTUALLY(group_status().members == 4 &&
             events().contains(
                 "3 of the 4 members needed are ungated; d waits on the gate example.com/data"));
  pass_ticks();
  EXPECT_EQ(placed(), "");
  EXPECT_EQ(group_status().conditions.at(0).reason, "WaitingForMembers");

  lift("d");
  EVENTUALLY(placed() == "abcd" && group_status().conditions.at(0).status == "True");
  EXPECT_EQ(metric("gates_lifted_total"), 4);
}

TEST_F(Gates, OfSixWithTwoGatedFourAreScheduledAndTheOthersFollow) {
  create_gated("e");
  create_group(4);
  create_gated("f");
  for (const char* name : {"a", "b", "c", "d"}) create(name);
  EVENTUALLY(placed() == "abcd");
  lift("f");
  EVENTUALLY(placed() == "abcdf");
  EXPECT_THAT(kubectl({"get", "pod/e", "-o=jsonpath={.spec.schedulingGates}"}),
              HasSubstr("example.com/data"));
  lift("e");
  EVENTUALLY(placed() == "abcdef");
}

TEST_F(Gates, FinishedMembersDoNotCount) {
  create_group(2);
  create("a", "nodeName: nowhere");
  kubectl({"patch", "pod/a", "--subresource=status", "-p", R"({"status":{"phase":"Succeeded"}})"});
  create("b");
  EVENTUALLY(events().contains("1 pod must still be created"));
  pass_ticks();
  EXPECT_EQ(placed(), "a");
}

TEST_F(Gates, DeletingTheGroupReleasesItsPodsButNotFromOtherGates) {
  create_group(4);
  create("a");
  create_gated("b");
  EVENTUALLY(group_status().members == 2);
  kubectl({"delete", "gatedpodgroup", "train"});
  EVENTUALLY(placed() == "a" &&
             kubectl({"get", "pod/b", "-o=jsonpath={.spec.schedulingGates[*].name}"}) ==
                 "example.com/data");
  create("c");
  EVENTUALLY(placed() == "ac" && events().contains("Warning PodGroupMissing"));
}

TEST_F(Gates, AnotherSchedulersPodIsNeverGated) {
  create_group(4);
  EXPECT_FALSE(create("a", "schedulerName: kai-scheduler")["schedulingGates"]);
  EXPECT_FALSE(create("b", "nodeName: node-1")["schedulingGates"]);
  EXPECT_THAT(
      error_of(box().plane().apply(fmt::format("{{apiVersion: {}, kind: GatedPodGroup, metadata: "
                                               "{{name: bad}}, spec: {{minMember: 0}}}}",
                                               api::kApiVersion),
                                   ns)),
      HasSubstr("minMember"));
}

}  // namespace
}  // namespace na::test
