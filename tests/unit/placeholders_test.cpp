#include "gpu/placeholders.h"

#include <gtest/gtest.h>

#include "api/core/objects.h"
#include "api/core/queueing.h"
#include "support/results.h"

namespace na::test {
namespace {

using podgroups::PodPointer;

struct Members {
  int count = 1;
  std::string subgroup;
  std::string spec;  ///< Further entries of the pods' spec.
  std::string annotations = "gpu-fraction: '0.5'";
};

/// Pods of one core and 1Gi, in KAI's groups and queues.
class QueuedPods : public testing::Test {
 protected:
  void queue(const std::string& name, const std::string& spec, const std::string& status = "") {
    queues_.push_back(api::decode_queue(
        yaml(fmt::format("{{metadata: {{name: {}}}, spec: {{{}}}, status: {{{}}}}}", name, spec,
                         status))
            .root()));
  }

  void group(const std::string& spec, const std::vector<Members>& members,
             const std::string& status = "") {
    const std::string name = fmt::format("group-{:03}", groups_.size());
    groups_[name] = std::make_shared<model::GroupSpec>(api::decode_pod_group(
        yaml(fmt::format("{{spec: {{{}}}, status: {{{}}}}}", spec, status)).root()));
    for (const Members& some : members) {
      const json::Document pod = yaml(fmt::format(
          "{{metadata: {{annotations: {{pod-group-name: {}, {}}}, labels: "
          "{{kai.scheduler/subgroup-name: '{}'}}}}, "
          "spec: {{containers: [{{resources: {{requests: {{cpu: '1', memory: 1Gi}}}}}}], {}}}, "
          "status: {{phase: Pending, conditions: [{{type: PodScheduled, status: 'False', reason: "
          "Unschedulable}}]}}}}",
          name, some.annotations, some.subgroup, some.spec));
      for (int i = 0; i < some.count; ++i)
        pods_.push_back(std::make_shared<model::Pod>(api::decode_pod(pod.root())));
    }
  }

  /// How many pods get a GPU. It forgets the groups and their pods.
  size_t served() {
    const gpu::Pool pool{"pool", {16'000}, {model::kLargestAmount, model::kLargestAmount}};
    const gpu::Demand demand = gpu::demand_of(
        {.pods = pods_,
         .queues = queues_,
         .group = [&](const podgroups::GroupName& name) { return groups_.at(name.name); },
         .pool_of = [&](const model::Pod&) { return &pool; },
         .priority_classes = classes,
         .card_on = [](const std::string&) { return 16'000; }});
    size_t count = 0;
    for (const auto& all : demand.by_pool) {
      for (const gpu::Wanted& wanted : all) count += wanted.pods.size();
    }
    reason = demand.notices.empty() ? "" : demand.notices.front().message;
    pods_.clear();
    groups_.clear();
    return count;
  }

  size_t served_of_eight(const std::string& spec) {
    for (int i = 0; i < 8; ++i) group(spec, {Members{}});
    return served();
  }

  std::vector<model::PriorityClass> classes{{"train", 99}, {"build", 100}};
  std::string reason;

 private:
  std::vector<model::KaiQueue> queues_;
  std::map<std::string, std::shared_ptr<const model::GroupSpec>> groups_;
  std::vector<PodPointer> pods_;
};

TEST_F(QueuedPods, LimitsAreInGpusMillicoresAndMegabytes) {
  queue("gpu", "resources: {gpu: {limit: 2.5}}", "allocated: {nvidia.com/gpu: 1500m}");
  queue("cpu", "resources: {cpu: {limit: 5000}}", "allocated: {cpu: '2'}");
  queue("memory", "resources: {memory: {limit: 5120}}", "allocated: {memory: 1Gi}");
  queue("open", "resources: {gpu: {limit: -1}, memory: {limit: 1000000000000000000}}");
  queue("zero", "resources: {gpu: {quota: 8}}");
  EXPECT_EQ(served_of_eight("queue: gpu"), 2);
  EXPECT_EQ(served_of_eight("queue: cpu"), 3);
  EXPECT_EQ(served_of_eight("queue: memory"), 3);
  EXPECT_THAT(reason, HasSubstr("memory limit"));
  EXPECT_EQ(served_of_eight("queue: open"), 8);
  EXPECT_EQ(served_of_eight("queue: zero"), 0);
}

TEST_F(QueuedPods, QuotaBindsOnlyThoseThatCannotBePreempted) {
  queue("q", "resources: {gpu: {quota: 2, limit: -1}}",
        "allocated: {nvidia.com/gpu: '9'}, allocatedNonPreemptible: {nvidia.com/gpu: '1'}");
  EXPECT_EQ(served_of_eight("queue: q, priorityClassName: build"), 2);
  EXPECT_EQ(served_of_eight("queue: q, priorityClassName: train"), 8);
  EXPECT_EQ(served_of_eight("queue: q, priorityClassName: build, preemptibility: preemptible"), 8);
  EXPECT_EQ(served_of_eight("queue: q, priorityClassName: train, preemptibility: non-preemptible"),
            2);
  group("queue: q, minMember: 2, preemptibility: semi-preemptible", {{5}});
  group("queue: q, minMember: 2, preemptibility: semi-preemptible", {{3}});
  EXPECT_EQ(served(), 5);
  EXPECT_EQ(served_of_eight("queue: q, priorityClassName: unknown"), 8);
  classes.emplace_back("usual", 1000, true);
  EXPECT_EQ(served_of_eight("queue: q, priorityClassName: unknown"), 2);
}

TEST_F(QueuedPods, SiblingsShareWhatTheirAncestorsLeave) {
  queue("top", "resources: {cpu: {quota: 3000, limit: -1}}");
  queue("middle", "parentQueue: top");
  queue("a", "parentQueue: middle");
  queue("b", "parentQueue: middle");
  group("queue: a, priorityClassName: build", {{2}});
  group("queue: b, priorityClassName: build", {{2}});
  EXPECT_EQ(served(), 3);
  EXPECT_THAT(reason, HasSubstr(R"("top" would exceed its CPU quota)"));
}

TEST_F(QueuedPods, NoneInAQueueThatKaiPassesOver) {
  EXPECT_EQ(served_of_eight("queue: missing"), 0);
  queue("orphan", "parentQueue: missing");
  queue("parent", "");
  queue("leaf", "parentQueue: parent");
  queue("loop", "parentQueue: loop");
  queue("below", "parentQueue: loop");
  for (const std::string name : {"orphan", "parent", "loop", "below"})
    EXPECT_EQ(served_of_eight("queue: " + name), 0) << name;
  EXPECT_EQ(served_of_eight("queue: leaf"), 8);
}

TEST_F(QueuedPods, BoundOnesCountOnceWhetherOrNotTheStatusShowsThem) {
  queue("behind", "resources: {gpu: {limit: 2}}");
  queue("current", "resources: {gpu: {limit: 2}}", "allocated: {nvidia.com/gpu: '1'}");
  for (const std::string name : {"behind", "current"}) {
    group("queue: " + name,
          {{.spec = "nodeName: a"}, {.spec = "nodeName: a", .annotations = "gpu-memory: '8000'"}});
    EXPECT_EQ(served_of_eight("queue: " + name), 2) << name;
  }
}

TEST_F(QueuedPods, AGangFitsWholeOrLeavesTheRoomToOthers) {
  queue("q", "resources: {gpu: {limit: 2}, cpu: {limit: 5000}}");
  group("queue: q, minMember: 5", {{5}});
  group("queue: q, minMember: 2", {{3}});
  EXPECT_EQ(served(), 3);
  group("queue: q, minMember: 6", {{2}, {.count = 4, .annotations = ""}});
  EXPECT_EQ(served(), 0);
  group("queue: q, minMember: 3", {{2}, {.annotations = "gpu-memory: '99000'"}});
  EXPECT_EQ(served(), 0);
  group("queue: q, minMember: 2", {{2}});
  group("queue: q, minMember: 3, priorityClassName: train", {{3}});
  EXPECT_EQ(served(), 3);
}

TEST_F(QueuedPods, KaisRefusalStandsUntilAMemberIsBoundOrTheGroupMoves) {
  queue("q", "");
  const std::string refusal = "{nodePool: a, reasons: [{reason: OverLimit}]}";
  group("queue: q", {{2}}, "schedulingConditions: [" + refusal + "]");
  EXPECT_EQ(served(), 0);
  group("queue: q", {{2}, {.spec = "nodeName: a"}}, "schedulingConditions: [" + refusal + "]");
  EXPECT_EQ(served(), 2);
  group("queue: q", {{2}}, "schedulingConditions: [" + refusal + ", {nodePool: b}]");
  EXPECT_EQ(served(), 2);
}

TEST_F(QueuedPods, SubgroupsMayBeOptional) {
  const std::string two = "subGroups: [{name: a, minMember: 2}, {name: b, minMember: 2}]";
  group(two, {{3, "a"}, {1, "b"}});
  EXPECT_EQ(served(), 0);
  group(two + ", minSubGroup: 1", {{3, "a"}, {1, "b"}, {1, "stray"}});
  EXPECT_EQ(served(), 3);
  group("subGroups: [{name: a, minMember: 2}, {name: b, minMember: 0}, {name: c}]", {{2, "a"}});
  EXPECT_EQ(served(), 2);
  group("subGroups: [{name: ''}, {name: a, parent: a}, {name: b}, {name: b, parent: b}]",
        {{1, "b"}});
  EXPECT_EQ(served(), 1);
}

TEST_F(QueuedPods, ALeafNeedsNoMemberByDefault) {
  const std::string gated = "schedulingGates: [{name: other}]";
  // As in an elastic PyTorchJob whose workers are held back.
  group("subGroups: [{name: master, minMember: 1}, {name: worker}]",
        {{1, "master"}, {.count = 2, .subgroup = "worker", .spec = gated}});
  EXPECT_EQ(served(), 1);
  group("subGroups: [{name: a}, {name: b}]", {{2, "a"}});
  EXPECT_EQ(served(), 2);
  // As in an InOrder JobSet, whose second Job does not exist yet.
  group(
      "minSubGroup: 1, subGroups: [{name: first}, {name: second}, {name: a, parent: first, "
      "minMember: 2}, {name: b, parent: second, minMember: 2}]",
      {{2, "a"}});
  EXPECT_EQ(served(), 2);
}

/// A planner with a scheduler that binds placeholders to the idle GPUs of one unguarded node.
class PlannerLoop : public testing::Test {
 protected:
  void want(int count, const std::string& shape = "shape", bool gang = false) {
    demand_.by_pool.assign(1, {});
    for (int i = 0; i < count; ++i) {
      gpu::Wanted& wanted = demand_.by_pool[0].emplace_back(shape, "pool", 1);
      wanted.pods = {&waiting_};
      if (gang) wanted.gangs = {&waiting_};
    }
  }

  void run(Duration time) {
    for (const Instant end = now_ + time; now_ < end; now_ += 1s) {
      schedule();
      plan = planner.plan(demand_, pods_, now_, [&](const std::string&) { return idle; });
      for (const auto& [pod, why, needs_guard] : plan.remove) {
        if (needs_guard) add(gpu::guard_name(*pod), pod->scheduling->shape, true);
        erase(pod);
      }
      for (const model::Pod* guard : plan.remove_guards) erase(guard);
      for (const auto& [name, wanted] : plan.create) add(name, wanted->shape, false);
      created += std::ssize(plan.create);
    }
  }

  std::int64_t pending() const {
    return std::ranges::count(pods_, false,
                              [](const PodPointer& pod) { return pod->scheduling->bound; });
  }
  std::int64_t guards() const {
    return std::ranges::count_if(
        pods_, [](const PodPointer& pod) { return pod->name.starts_with("guard"); });
  }

  gpu::PlaceholderPlanner planner{gpu::PlaceholderRules{}};
  gpu::PlaceholderPlan plan;
  std::int64_t idle = 0;
  std::int64_t created = 0;

 private:
  void add(const std::string& name, const std::string& shape, bool bound) {
    pods_.push_back(std::make_shared<model::Pod>(
        model::Pod{.name = name,
                   .uid = std::to_string(++uids_),
                   .created_at = now_,
                   .scheduling = std::make_shared<model::Scheduling>(
                       model::Scheduling{.bound = bound, .shape = shape, .pool = "pool"})}));
  }
  void erase(const model::Pod* pod) {
    std::erase_if(pods_, [&](const PodPointer& one) { return one.get() == pod; });
  }
  void schedule() {
    if (guards() > 0) return;
    for (PodPointer& pod : pods_) {
      if (pod->scheduling->bound || std::ssize(pods_) - pending() >= idle) continue;
      model::Scheduling scheduling = *pod->scheduling;
      scheduling.bound = true;
      model::Pod bound = *pod;
      bound.scheduling = std::make_shared<model::Scheduling>(scheduling);
      pod = std::make_shared<model::Pod>(bound);
    }
  }

  model::Pod waiting_{.uid = "waiting"};
  gpu::Demand demand_;
  std::vector<PodPointer> pods_;
  Instant now_{1'800'000'000s};
  int uids_ = 0;
};

TEST_F(PlannerLoop, IdleGpusUseUpOnePlaceholderEachEvenAcrossARestart) {
  want(8);
  run(1min);
  idle = 3;
  run(30s);
  planner = gpu::PlaceholderPlanner({});
  run(30s);
  EXPECT_EQ(pending(), 5);
  EXPECT_EQ(plan.gpus_asked, 5);
  idle = 0;
  want(5);
  run(1s);
  EXPECT_EQ(guards(), 0);
  EXPECT_EQ(pending(), 5);
  EXPECT_EQ(created, 8);
}

TEST_F(PlannerLoop, AGpuThatAnotherTenantTakesIsAskedForAgain) {
  want(4);
  idle = 2;
  run(5s);
  idle = 1;
  run(5s);
  EXPECT_EQ(pending(), 2);
  run(10s);
  EXPECT_EQ(pending(), 3);
  EXPECT_EQ(guards(), 1);
}

TEST_F(PlannerLoop, PodsThatLeaveGpusIdleWaitLongerEachTimeAndThenAskForOne) {
  want(4);
  idle = 4;
  for (const Duration pause : {10min, 30min, 70min}) {
    run(10min);
    EXPECT_EQ(plan.notices.at(0).reason, "PlaceholderFutile");
    idle = 0;
    run(pause - 1min);
    EXPECT_EQ(pending() + guards(), 0);
    run(1min);
    EXPECT_EQ(pending(), 1);
    idle = 1;
  }
  idle = 0;
  want(5);
  run(1s);
  EXPECT_EQ(pending(), 5);
}

TEST_F(PlannerLoop, AGangAboveTheCapGetsItsGpusInTurns) {
  planner = gpu::PlaceholderPlanner({.most_gpus = 4});
  want(6, "shape", true);
  idle = 3;
  run(5min);
  EXPECT_EQ(pending(), 3);
  EXPECT_EQ(created, 6);
  EXPECT_TRUE(plan.notices.empty());
}

TEST_F(PlannerLoop, OutdatedPlaceholdersStayUntilTheirSuccessorsMayBeCreated) {
  want(4);
  idle = 1;
  run(3s);
  idle = 0;
  want(2, "repacked");
  run(1s);
  EXPECT_EQ(pending(), 2);
  EXPECT_EQ(created, 4);
  run(15s);
  EXPECT_EQ(pending(), 2);
  EXPECT_EQ(created, 6);
}

}  // namespace
}  // namespace na::test
