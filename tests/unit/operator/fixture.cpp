#include "unit/operator/fixture.h"

#include "api/core/objects.h"
#include "base/log.h"
#include "base/text.h"

namespace na::test {

OperatorTest::OperatorTest()
    : kube({.server = must(http::Url::parse("http://127.0.0.1:1"))},
           {.calls_per_second = 1e9, .transport = std::bind_front(&SimulatedApi::answer, &api)}),
      context{.options = {.turn_length = 1h},
              .cluster = caches,
              .kube = kube,
              .http = http,
              .telemetry = telemetry,
              .webhook_serves = [](auto&&...) { return Result<>(); },
              .leading = [] { return true; },
              .clock = [this] { return now; }} {
  log::configure(log::Level::kError, log::Format::kText);
  world.nodes["node"] = {{"node", "node", {64'000, 256 * model::kGi}}};
  world.webhook = std::bind_front(&OperatorTest::admit, this);
  context.sharing.start([this](nodes::WorkloadId id, model::Resource resource) {
    return reconcilers.at(name_with(id)).peaks(resource, now);
  });
  context.sharing.set_may_give_back(true);
}

simulator::Workload OperatorTest::deployment(const std::string& name,
                                             std::vector<model::Container> containers) {
  return {{.ns = kNamespace,
           .name = name,
           .template_containers = std::move(containers),
           .uid = name,
           .update = {.kind = model::Update::Kind::kRolling, .surge = 1}}};
}

void OperatorTest::start_pods(simulator::Cluster& on, simulator::Workload& workload, int count) {
  for (int i = 0; i < count; ++i)
    on.start_pod(workload, std::to_string(i),
                 on.new_pod(workload, std::to_string(i), "node", kMonday));
}

simulator::Workload& OperatorTest::deploy(const std::string& name,
                                          std::vector<model::Container> containers, int replicas,
                                          const std::string& spec) {
  simulator::Workload& workload =
      world.workloads.emplace_back(deployment(name, std::move(containers)));
  start_pods(world, workload, replicas);
  api.autoscale(name, spec);
  reconcilers.try_emplace(name, context);
  return workload;
}

std::vector<model::Container> OperatorTest::admit(const simulator::Admission& admission) {
  refresh_caches();
  json::Value pod = SimulatedApi::encode(admission.workload, admission.pod);
  pod["spec"].erase("nodeName");
  const json::Value review{{"request",
                            {{"uid", "1"},
                             {"operation", "CREATE"},
                             {"kind", {{"kind", "Pod"}}},
                             {"namespace", kNamespace},
                             {"object", pod}}}};
  const json::Value answer =
      json::Value::parse(webhook_.answer({.body = review.dump()}).body)["response"];
  if (answer.contains("patch"))
    pod = pod.patch(json::Value::parse(must(decode_base64(answer["patch"].get<std::string>()))));
  return api::decode_pod(must(json::Document::parse(pod.dump())).root()).containers;
}

void OperatorTest::begin_tick(const Demand& demand, Duration step) {
  now += step;
  world.run_controllers(now);
  for (simulator::Workload& workload : world.workloads)
    api.usage[workload.spec.name] = world.run_pods(workload, demand, now);
  refresh_caches();
  // NOLINTNEXTLINE(modernize-make-shared): TickProgress cannot be moved into place.
  const std::shared_ptr<controllers::TickContext> shared(
      new controllers::TickContext{++ticks_, {telemetry, reconcilers.size()}});
  const auto finder = std::make_shared<cluster::TargetFinder>(caches);
  const controllers::SharedMetrics metrics = list_metrics(context, {kNamespace}, {}).at(kNamespace);
  for (auto& [name, reconciler] : reconcilers) {
    reconciler.assign({caches.autoscalers->find(kNamespace, name), shared, finder});
    reconciler.deliver(metrics);
  }
}

void OperatorTest::tick(const Demand& demand, Duration step) {
  begin_tick(demand, step);
  std::map<std::string, std::optional<nodes::Priority>> turns;
  for (const auto& [name, reconciler] : reconcilers) turns[name] = pass(name).write;
  for (const nodes::WorkloadId id : context.sharing.plan(now))
    turns[name_with(id)] = sooner_of(turns[name_with(id)], nodes::Priority::kGrowth);
  for (const auto& [name, turn] : turns) ASSERT_FALSE(turn && pass(name, turn).write);
}

const std::string& OperatorTest::name_with(nodes::WorkloadId id) const {
  return std::ranges::find(reconcilers, id, [](const auto& entry) { return entry.second.id(); })
      ->first;
}

api::Status OperatorTest::status(const std::string& name) {
  refresh_caches();
  return caches.autoscalers->find(kNamespace, name)->status.unpack();
}

}  // namespace na::test
