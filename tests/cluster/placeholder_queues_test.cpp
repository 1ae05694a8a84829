// Placeholders for pods that KAI's queues and groups govern.

#include "cluster/placeholders_fixture.h"

namespace na::test {
namespace {

class PlaceholderQueues : public Placeholders {
 protected:
  void TearDown() override {
    Placeholders::TearDown();
    (void)client().send({.method = "DELETE", .path = "/apis/scheduling.run.ai/v2/queues"});
  }

  /// `rest` is flow YAML for all but the metadata.
  void create_kai(const std::string& kind, const std::string& name, const std::string& rest) {
    const bool is_queue = kind == "Queue";
    const std::string manifest =
        fmt::format("{{apiVersion: scheduling.run.ai/{}, kind: {}, metadata: {{name: {}}}, {}}}",
                    is_queue ? "v2" : "v2alpha2", kind, name, rest);
    if (kinds_.insert(kind).second) {
      apply_foreign(manifest, !is_queue);
      return;
    }
    const std::string path =
        is_queue ? "/apis/scheduling.run.ai/v2/queues"
                 : kube::Kind{"/apis/scheduling.run.ai/v2alpha2", "podgroups"}.in(ns);
    must(client().send({.method = "POST", .path = path, .body = yaml(manifest).root().dump()}));
  }
  /// Half a GPU each, in the pool `-QUEUE`, with a group each as a Deployment's pods have.
  void create_in_queue(const std::string& queue, int count, const std::string& group_spec = "") {
    for (int i = 0; i < count; ++i) {
      const std::string group = fmt::format("pg-{}", groups_++);
      create_kai("PodGroup", group, fmt::format("spec: {{queue: {}, {}}}", queue, group_spec));
      create({.annotations = "gpu-fraction: '0.5', pod-group-name: " + group, .pool = "-" + queue});
    }
  }

 private:
  std::set<std::string> kinds_;
  int groups_ = 0;
};

TEST_F(PlaceholderQueues, HonourGroupsAndQueuesWhoseCrdsComeLater) {
  start_operator();
  const auto kai_group = [&](const std::string& name, const std::string& rest) {
    apply_foreign(fmt::format(
        "{{apiVersion: scheduling.run.ai/v2alpha2, kind: PodGroup, metadata: {{name: {}}}, {}}}",
        name, rest));
  };
  const std::string in_tree = "gpu-fraction: '0.5', pod-group-name: tree";
  create({.count = 3, .annotations = in_tree, .labels = "kai.scheduler/subgroup-name: workers"});
  create({.annotations = in_tree,
          .more = "schedulingGates: [{name: example.com/data}]",
          .labels = "kai.scheduler/subgroup-name: leader"});
  create({.pool = "-plugins", .labels = "scheduling.x-k8s.io/pod-group: pair"});
  create({.annotations = "gpu-fraction: '0.5', pod-group-name: over", .pool = "-quota"});
  create({.count = 10, .pool = "-queue", .labels = "kai.scheduler/queue: " + ns});
  EVENTUALLY(placeholders().size() == 2 && placeholders("-queue").size() == 5);

  kai_group("tree",
            "spec: {minMember: 1, subGroups: [{name: all, minMember: 9}, {name: leader, parent: "
            "all, minMember: 1}, {name: workers, parent: all, minMember: 2}]}");
  kai_group(
      "over",
      "spec: {minMember: 1}, status: {schedulingConditions: [{reasons: [{reason: OverLimit}]}]}");
  apply_foreign(
      "{apiVersion: scheduling.x-k8s.io/v1alpha1, kind: PodGroup, metadata: {name: pair}, spec: "
      "{minMember: 2}}");
  apply_foreign(fmt::format("{{apiVersion: scheduling.run.ai/v2, kind: Queue, metadata: {{name: "
                            "{}}}, spec: {{resources: {{gpu: {{limit: 1}}}}}}}}",
                            ns),
                false);
  EVENTUALLY(placeholders().empty() && placeholders("-plugins").empty() &&
             placeholders("-quota").empty() && shapes("-queue") == "1/2 ");

  kubectl({"patch", "pod", "3", "--type=json", "-p",
           R"([{"op":"remove","path":"/spec/schedulingGates"}])"});
  EVENTUALLY(shapes() == "1/2 1/2 ");
}

TEST_F(PlaceholderQueues, NoneForPodsThatTheirQueueWouldHoldBack) {
  apply(
      "{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: inference}, value: "
      "125}");
  const auto queue = [&](const std::string& name, const std::string& resources,
                         const std::string& more = "") {
    create_kai("Queue", name, fmt::format("spec: {{resources: {{{}}}, {}}}", resources, more));
  };
  queue("quota", "gpu: {quota: 1, limit: -1}");
  create_in_queue("quota", 8, "priorityClassName: inference");
  queue("borrows", "gpu: {quota: 1, limit: -1}");
  create_in_queue("borrows", 4, "priorityClassName: inference, preemptibility: preemptible");
  queue("cpu", "cpu: {quota: -1, limit: 2000}");
  create_in_queue("cpu", 6);
  queue("parent", "memory: {quota: -1, limit: 2200}");
  queue("child", "", "parentQueue: parent");
  create_in_queue("child", 4);
  create_in_queue("parent", 1);
  create_in_queue("missing", 1);
  queue("gang", "gpu: {quota: -1, limit: 2}");
  for (const std::string gang : {"first", "second"}) {
    create_kai("PodGroup", gang, "spec: {queue: gang, minMember: 3}");
    create({.count = 3,
            .annotations = "gpu-fraction: '0.5', pod-group-name: " + gang,
            .pool = "-gang"});
  }
  start_operator();
  EVENTUALLY(placeholders("-borrows").size() == 2);
  pass_ticks();
  EXPECT_EQ(shapes("-quota"), "1/2 ");
  EXPECT_EQ(shapes("-cpu"), "1/2 ");
  EXPECT_EQ(shapes("-child"), "1/2 ");
  EXPECT_EQ(shapes("-parent") + shapes("-missing"), "");
  ASSERT_EQ(shapes("-gang"), "1/1 1/2 ");
  EVENTUALLY(events().contains(
      R"(HeldByQueue no GPU is asked for it, as queue "quota" would exceed its GPU quota)"));

  // The queue's status does not show these two yet.
  add_full_node("-a", {16'000, 64 * kGi}, {});
  bind(0, "-a");
  bind(1, "-a");
  EVENTUALLY(placeholders("-quota").empty());
  kubectl({"patch", "queue", "quota", "--type=merge", "-p",
           R"({"spec":{"resources":{"gpu":{"quota":3}}}})"});
  EVENTUALLY(shapes("-quota") == "1/2 1/2 ");
}

}  // namespace
}  // namespace na::test
