// The real API server judges a sample of the situations that tests/unit/safety_test.cpp draws.

#include "api/core/admission.h"
#include "api/core/patches.h"
#include "base/system.h"
#include "base/text.h"
#include "cluster/fixture.h"
#include "support/situations.h"

namespace na::test {
namespace {

using json::Value;

constexpr kube::Kind kQuotas{"/api/v1", "resourcequotas"};

class DryRuns : public ClusterTest {
 protected:
  static Result<json::Document> dry_run(kube::Call call) {
    call.parameters["dryRun"] = "All";
    Result<json::Document> reply = client().send(call);
    // Admission's own cache may not have the new quota's status yet.
    comes_true([&] {
      return reply || !reply.error().message.contains("status unknown") ||
             (reply = client().send(call));
    });
    return reply;
  }

  Result<json::Document> create(const kube::Kind& kind, const Value& object) const {
    return client().send({.method = "POST", .path = kind.in(ns), .body = object.dump()});
  }

  /// No scheduler and no kubelet takes these pods, so they keep the status that they are given.
  void store_and_decide(DrawnSituation& drawn) const {
    std::vector<model::Pod> stored;
    for (const Value& pod : drawn.pods) {
      const std::string name = pod["metadata"]["name"];
      must(create(kube::kPods, {{"metadata", {{"name", name}}}, {"spec", pod["spec"]}}));
      stored.push_back(api::decode_pod(must(client().send({"PATCH",
                                                           kube::kPods.named(ns, name) + "/status",
                                                           {},
                                                           Value{{"status", pod["status"]}}.dump(),
                                                           kube::kMergePatch}))
                                           .root()));
    }
    std::vector<model::LimitRange> ranges;
    if (drawn.limit_range) {
      if (const auto range = create({"/api/v1", "limitranges"}, *drawn.limit_range))
        ranges.push_back(api::decode_limit_range(range->root()));
    }
    std::vector<model::Quota> quotas;
    if (drawn.quota_room && !drawn.quota_for(stored)["spec"]["hard"].empty()) {
      must(create(kQuotas, drawn.quota_for(stored)));
      EVENTUALLY(
          static_cast<bool>(must(client().get(kQuotas.named(ns, "quota")))["status"]["used"]));
      quotas.push_back(api::decode_quota(must(client().get(kQuotas.named(ns, "quota"))).root()));
    }
    drawn.decide(std::move(stored), std::move(ranges), std::move(quotas));
  }

  void try_birth(const DrawnSituation& drawn) {
    const Value plain{{"metadata", {{"name", "new"}}}, {"spec", drawn.pod_spec}};
    const auto unsized =
        dry_run({.method = "POST", .path = kube::kPods.in(ns), .body = plain.dump()});
    if (!unsized) return;  // It could not start without us either.
    const std::string patch =
        api::new_pod_patch(unsized->root(), drawn.size_new_pod(api::decode_pod(unsized->root())));
    if (patch.empty()) return;
    const std::string sized =
        Value::parse(unsized->root().dump()).patch(Value::parse(patch)).dump();
    EXPECT_EQ(error_of(dry_run({.method = "POST", .path = kube::kPods.in(ns), .body = sized})),
              "(no error)")
        << patch;
    ++births;
  }

  void try_resize(const sizing::PodPlan& plan) {
    if (!plan.changes()) return;
    const std::string patch = api::resize_patch(*plan.pod, plan.result());
    const auto reply = dry_run({"PATCH",
                                kube::kPods.named(ns, plan.pod->name) + "/resize",
                                {},
                                patch,
                                kube::kStrategicPatch});
    EXPECT_EQ(error_of(reply), "(no error)") << patch;
    ++resizes_tried;
  }

  int births = 0;
  int resizes_tried = 0;
};

TEST_F(DryRuns, NoDrawnBirthOrResizeIsRefused) {
  const auto count = static_cast<unsigned>(
      environment("DRY_RUN_SITUATIONS").and_then(parse_integer).value_or(120));
  for (unsigned seed = 0; seed < count; ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    DrawnSituation drawn(seed, wall_clock());
    store_and_decide(drawn);
    try_birth(drawn);
    for (const sizing::PodPlan& plan : drawn.plan) try_resize(plan);
    must(client().send({.method = "DELETE", .path = kube::kPods.in(ns)}));
    if (drawn.limit_range || drawn.quota_room) ns = new_namespace();
  }
  EXPECT_GE(births, 40);
  EXPECT_GE(resizes_tried, 60);
  std::cout << births << " births and " << resizes_tried << " resizes\n";
}

}  // namespace
}  // namespace na::test
