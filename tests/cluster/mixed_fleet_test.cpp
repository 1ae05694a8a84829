#include "sandbox/mixed_fleet.h"

#include "api/core/objects.h"
#include "base/system.h"
#include "cluster/fixture.h"

namespace na::test {
namespace {

using MixedFleet = ClusterTest;

json::View row_of(const json::Document& report, std::string_view list, std::string_view workload) {
  for (const json::View row : report[list].items()) {
    if (row["workload"].text() == workload && row["container"].text() != "proxy") return row;
  }
  ADD_FAILURE() << list << " has no " << workload;
  return {};
}

TEST_F(MixedFleet, ScanManagesOverNineTenthsWithTheSettingsThatItSuggests) {
  const auto prometheus = must(sandbox::Prometheus::start());
  must(sandbox::deploy_mixed_fleet(box().plane(), box().nodes(), ns));
  must(sandbox::backfill_mixed_fleet(*prometheus, box().nodes(), ns, 3 * kDay));
  const auto scan = [&](std::vector<std::string> flags) {
    flags.insert(flags.begin(), {"scan", "-n", ns, "-p", prometheus->url(), "--simulated-pods=0"});
    const Finished finished = na(flags);
    EXPECT_EQ(finished.exit_code, 0) << finished.err;
    return finished.out;
  };

  const json::Document first = must(json::Document::parse(scan({"--output=json"})));
  const json::View suggested = first["managed"]["suggested"];
  ASSERT_EQ(suggested["flags"].items().size(), 1);
  const sandbox::Scratch files;
  const json::Document report =
      must(json::Document::parse(scan({"--output=json", suggested["flags"].items().front().string(),
                                       "--manifests", files / "all.yaml"})));
  for (const char* resource : {"cpu", "memory"}) {
    EXPECT_GT(report["managed"]["share"][resource].number(), 0.9) << report["managed"].dump();
    EXPECT_EQ(report["managed"]["share"][resource].number(), suggested["share"][resource].number());
    EXPECT_LT(first["managed"]["share"][resource].number(), 0.9);
  }

  // Every core is accounted for.
  model::Amount requested = 0;
  const json::Document all = must(client().get(kube::kPods.in(ns)));
  for (const json::View pod : all["items"].items())
    requested += pod_total(api::decode_pod(pod), model::Resource::kCpu).request;
  EXPECT_EQ(report["managed"]["requested"]["cores"].number(), static_cast<double>(requested) / 1e3);
  EXPECT_EQ(report["skipped"].items().size(), 2);
  EXPECT_EQ(row_of(report, "skipped", "Job/migrate")["gib"].number(), 4);
  EXPECT_EQ(row_of(report, "skipped", "Pod/debug")["cores"].number(), 0.5);
  EXPECT_EQ(row_of(report, "containers",
                   "Cluster.postgresql.cnpg.io/orders")["memory"]["heldBy"]["reason"]
                .text(),
            "DatabaseMemory");

  // Each of these needs the history of pods that have gone.
  for (const char* workload :
       {"CronJob/backup", "CronJob/report", "Selector/actions.github.com/scale-set-name=linux"}) {
    const json::View ours = row_of(report, "containers", workload)["cpu"]["rules"]["ours"];
    EXPECT_LT(ours["request"].number(), 1) << workload;
    EXPECT_LT(ours["meanRequest"].number(), 1.9) << workload;
  }
  const json::View jvm = row_of(report, "containers", "Deployment/jvm-ledger");
  EXPECT_EQ(jvm["startUp"]["seconds"].number(), 120);
  EXPECT_GT(jvm["startUp"]["cpuLimit"].number(), 1);
  EXPECT_THAT(report["notes"].dump(), Not(HasSubstr("recognised by name")));

  EXPECT_THAT(scan({}), AllOf(HasSubstr("With --limits Follow"), HasSubstr("Not managed:")));
  // What it wrote names the same workloads to the operator.
  apply(must(read_file(files / "all.yaml")));
  start_operator({"--dry-run"});
  for (const char* name :
       {"checkout-rollout-resize", "orders-cluster-resize", "report-cronjob-resize"})
    EVENTUALLY(condition("MetricsReady", name).status == "True") << name;
}

}  // namespace
}  // namespace na::test
