#include "api/core/objects.h"
#include "cluster/fixture.h"

namespace na::test {
namespace {

class Jobs : public ClusterTest {
 protected:
  static std::string job_spec(const std::string& resources, const std::string& runs_for) {
    return fmt::format(
        "{{template: {{metadata: {{labels: {{app: api}}, annotations: {{runs-for: {}}}}}, "
        "spec: {{restartPolicy: Never, containers: [{}]}}}}}}",
        runs_for, container("app", resources));
  }

  void make_cron_job(const std::string& resources, const std::string& runs_for,
                     const std::string& resize = "") {
    apply(
        fmt::format("{{apiVersion: batch/v1, kind: CronJob, metadata: {{name: api}}, spec: "
                    "{{schedule: 0 0 1 1 *, "
                    "successfulJobsHistoryLimit: 50, jobTemplate: {{spec: {}}}}}}}",
                    job_spec(resources, runs_for)));
    start_operator();
    autoscale("resize: {" + resize + "}", {"CronJob"});
    EVENTUALLY(condition("MetricsReady").reason == "NoRunningPods");
  }

  void run(int count) {
    for (int i = 0; i < count; ++i)
      kubectl({"create", "job", fmt::format("run-{}", ++runs_), "--from=cronjob/api"});
    EVENTUALLY(status().runs.value_or(api::RunsStatus()).ended == runs_);
  }

  /// In any phase.
  std::vector<model::Pod> all_pods() const {
    const json::Document list = must(client().get(kube::kPods.in(ns)));
    auto all = list["items"].items() | std::views::transform(api::decode_pod) |
               std::ranges::to<std::vector>();
    std::ranges::stable_sort(all, {}, &model::Pod::created_at);
    return all;
  }

  /// What the webhook gives the next run.
  Size next(model::Resource resource) const {
    const model::NewPodSizes sizes = status().stored.new_pods;
    const model::NewPodSize* entry = find_size(sizes, "app", resource, "");
    return entry != nullptr ? entry->size : Size();
  }

  /// What another pod of the first Job would be admitted with.
  model::Amount cpu_at_birth() const {
    const std::string pod = fmt::format(
        "{{metadata: {{name: next, ownerReferences: [{{apiVersion: batch/v1, kind: Job, name: "
        "run-1, controller: true, uid: '{}'}}]}}, spec: {{restartPolicy: Never, containers: "
        "[{}]}}}}",
        kubectl({"get", "job/run-1", "-o=jsonpath={.metadata.uid}"}),
        container("app", "requests: {cpu: 2, memory: 1Gi}"));
    const json::Document created = must(
        client().send({"POST", kube::kPods.in(ns), {{"dryRun", "All"}}, yaml(pod).root().dump()}));
    return api::decode_pod(created.root()).containers.at(0).spec.cpu.request;
  }

 private:
  int runs_ = 0;
};

TEST_F(Jobs, TwoRunsAreEnoughToGrowAndTheScheduledOneIsBornWithThat) {
  set_usage({1000, mebibytes(500)});
  make_cron_job("requests: {cpu: 100m, memory: 128Mi}", "3s");
  run(1);
  EXPECT_EQ(all_pods().at(0).containers[0].spec.cpu.request, 1200) << "it grew while it ran";
  EXPECT_EQ(next(model::Resource::kCpu), Size());
  run(1);
  EVENTUALLY(status().recommendation == "1200m/600Mi" &&
             next(model::Resource::kMemory).request == 600 * kMi &&
             condition("Ready").status == "True");

  // A schedule that was missed starts at once.
  kubectl({"patch", "cronjob/api", "--subresource=status", "--type=merge", "-p",
           fmt::format(R"({{"status":{{"lastScheduleTime":"{}"}}}})",
                       format_rfc3339(wall_clock() - 2min))});
  kubectl({"patch", "cronjob/api", "-p", R"({"spec":{"schedule":"* * * * *"}})"});
  EVENTUALLY(all_pods().size() > 2);
  const model::Pod scheduled = all_pods().at(2);
  EXPECT_THAT(scheduled.name, testing::StartsWith("api-"));
  EXPECT_TRUE(scheduled.sized_at_creation);
  EXPECT_EQ(scheduled.containers[0].spec, (model::Sizes{{1200, 0}, {600 * kMi, 0}}));
}

TEST_F(Jobs, ACutNeedsMoreRunsAndNeverTouchesOneThatIsUnderWay) {
  set_usage({500, mebibytes(100)});
  make_cron_job("requests: {cpu: 2, memory: 1Gi}", "4s");
  run(7);
  EVENTUALLY(figures().cpu.held_by == "FewRuns" && next(model::Resource::kCpu).request == 2000);
  run(1);
  EVENTUALLY(next(model::Resource::kCpu).request == 600);
  EXPECT_EQ(next(model::Resource::kMemory).request, kGi) << "memory waits for a day of history too";
  EXPECT_EQ(resizes(), 0);

  // The record is in the checkpoint.
  stop_operator();
  start_operator();
  EVENTUALLY(cpu_at_birth() == 600) << "the API server has the webhook's new port";
  run(1);
  EXPECT_EQ(all_pods().back().containers[0].spec.cpu.request, 600);
  EXPECT_EQ(status().runs->sampled, 9);
}

TEST_F(Jobs, RunsTooShortToSampleCutNothing) {
  set_usage({500, mebibytes(100)});
  // The source has moved on by one sample at most in each run, as metrics-server's does.
  box().metrics().set_fault([](json::Value& list) {
    for (json::Value& item : list["items"])
      item["timestamp"] = format_rfc3339(align_down(wall_clock(), 3s));
    return std::nullopt;
  });
  make_cron_job("requests: {cpu: 2, memory: 1Gi}", "2s", "scaleDown: {minHistory: 0s}");
  run(12);
  EVENTUALLY(figures().memory.held_by == "ShortRuns");
  EXPECT_EQ(next(model::Resource::kCpu).request, 2000);
  EXPECT_EQ(next(model::Resource::kMemory).request, kGi);
}

TEST_F(Jobs, TheRetryOfAKilledRunGetsMore) {
  set_usage({100, mebibytes(280)});
  start_operator();
  autoscale("resize: {}", {"Job"});
  apply(
      fmt::format("{{apiVersion: batch/v1, kind: Job, metadata: {{name: api}}, spec: {}}}",
                  job_spec("requests: {cpu: 200m, memory: 100Mi}, limits: {memory: 200Mi}", "2s")));
  EVENTUALLY(kubectl({"get", "job/api", "-o=jsonpath={.status.succeeded}"}) == "1");
  const std::vector<model::Pod> tries = all_pods();
  ASSERT_EQ(tries.size(), 2);
  EXPECT_TRUE(tries[0].failed && tries[0].containers[0].oom_killed_at);
  EXPECT_TRUE(tries[1].sized_at_creation);
  EXPECT_GE(tries[1].containers[0].spec.memory.limit, 300 * kMi);
}

TEST_F(Jobs, RunnersThatAreDeletedAsTheyEndAreSizedBySelector) {
  set_usage({1000, mebibytes(500)});
  start_operator();
  create_autoscaler("api",
                    "metrics: {type: MetricsServer, metricsServer: {selector: {matchLabels: {app: "
                    "api}}}}, resize: {}");
  const auto start = [&](const std::string& name) {
    apply(fmt::format(
        "{{apiVersion: v1, kind: Pod, metadata: {{name: {}, labels: {{app: api}}}}, spec: "
        "{{restartPolicy: Never, containers: [{}]}}}}",
        name, container("app", "requests: {cpu: 100m, memory: 128Mi}")));
  };
  for (const char* name : {"runner-a", "runner-b"}) {
    start(name);
    EVENTUALLY(in_force().cpu.request == 1200);
    kubectl({"delete", "pod", name});
  }
  EVENTUALLY(next(model::Resource::kCpu).request == 1200);
  start("runner-c");
  EXPECT_TRUE(all_pods().at(0).sized_at_creation);
  EXPECT_EQ(all_pods().at(0).containers[0].spec.memory.request, 600 * kMi);
}

TEST_F(Jobs, AWorkloadThatIsScaledToZeroComesBackAtItsRecommendation) {
  set_usage({500, mebibytes(200)});
  deploy();
  start_operator();
  autoscale();
  EVENTUALLY(status().recommendation == "600m/240Mi" && next(model::Resource::kCpu).request == 600);
  kubectl({"scale", "deploy/api", "--replicas=0"});
  EVENTUALLY(condition("MetricsReady").reason == "NoRunningPods");
  stop_operator();
  start_operator();
  pass_ticks();
  EXPECT_EQ(status().recommendation, "600m/240Mi");
  kubectl({"scale", "deploy/api", "--replicas=1"});
  EVENTUALLY(!pods().empty());
  EXPECT_TRUE(pods().at(0).sized_at_creation);
  EXPECT_EQ(pods().at(0).containers[0].spec, (model::Sizes{{600, 0}, {240 * kMi, 0}}));
}

}  // namespace
}  // namespace na::test
