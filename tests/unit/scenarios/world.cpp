#include "unit/scenarios/world.h"

#include "api/codec/codec.h"
#include "api/core/containers.h"
#include "api/core/hpa.h"
#include "api/core/objects.h"
#include "api/crd/autoscaler.h"
#include "controllers/autoscaler/recommendations.h"
#include "support/results.h"
#include "support/traces.h"

namespace na::test {
namespace {

using model::Container;
using model::Resource;

constexpr Duration kTick = 1min;

model::Settings settings_with(json::View resize) {
  const auto spec = must(json::Document::parse(
      fmt::format(R"({{"metrics": {{"type": "MetricsServer"}}, "resize": {}}})",
                  resize ? resize.dump() : "{}")));
  return must(api::settings_of(must(api::decode<api::Spec>(spec.root(), "spec"))));
}

/// Through the wire format, as the next tick and the webhook get it.
model::StoredState published(const model::StoredState& stored) {
  return must(api::decode<model::StoredState>(
      must(json::Document::parse(api::encode(stored))).root(), "status"));
}

void add_sizes(World::Facts& facts, const std::string& prefix,
               const std::vector<Container>& containers) {
  for (const Container& container : containers) {
    for (const Resource resource : model::kResources) {
      const std::string name = fmt::format("{}{}.{}", prefix, container.name, name_of(resource));
      facts.emplace(name, format(resource, container.spec[resource].request));
      facts.emplace(name + ".limit", format(resource, container.spec[resource].limit));
      facts.emplace(name + ".go", format_binary(container.runtime.go[resource]));
    }
  }
}

void add_pod_level(World::Facts& facts, const std::string& prefix, const model::Pod& pod) {
  if (!pod.resources) return;
  add_sizes(facts, prefix, {{.name = "pod", .spec = pod.resources->pod_level}});
}

void add_reasons(World::Facts& facts, const std::string& prefix, const sizing::PodPlan& plan) {
  for (const sizing::ResourcePlan& item : plan.items) {
    const std::string name =
        fmt::format("{}{}.{}", prefix, item.container->name, name_of(item.resource));
    facts.emplace(name + ".reason", name_of(item.decision.reason));
    facts.emplace(name + ".by", item.bound_by);
    facts.emplace(name + ".recommended", format(item.resource, item.decision.recommended.request));
    facts.emplace(name + ".shortfall", format(item.resource, item.shortfall()));
    facts.emplace(name + ".rule", name_of(item.decision.recommended.reason));
  }
}

void add_memory_status(World::Facts& facts, const api::ContainerStatus& container, Instant now) {
  if (!container.memory) return;
  const auto add = [&](const char* name, std::string value) {
    facts.emplace(fmt::format("{}.memory.{}", container.name, name), std::move(value));
  };
  const api::Recommendation& memory = *container.memory;
  const api::Leak leak = memory.leak.value_or(api::Leak());
  add("ownMargin", memory.own_margin.empty() ? "None" : memory.own_margin);
  add("daysShort", fmt::format("{}", memory.days_short_percent.value_or(-1)));
  add("leak", format(Resource::kMemory, leak.growth_per_day));
  add("hoursToMax", std::to_string((leak.ceiling_at.value_or(now) - now) / 1h));
}

std::string node_name(size_t index) { return fmt::format("node-{}", index); }

simulator::KubeletFault fault_named(std::string_view name) {
  using enum simulator::KubeletFault;
  const std::map<std::string_view, simulator::KubeletFault> faults{
      {"works", kNone},   {"defers", kDefers},       {"refuses", kInfeasible},
      {"swaps", kSwap},   {"caches", kFileCache},    {"hangs", kHangs},
      {"fails", kErrors}, {"pretends", kKeepsCgroup}};
  return faults.at(name);
}

}  // namespace

World::World(json::View scenario)
    : now_(kMonday),
      autoscaler_(simulation_.add({.spec = {.name = "api"}}, settings_with(scenario["resize"]))) {
  const std::int64_t minor = scenario["kubernetes"].integer().value_or(34);
  cluster_.support = model::ResizeSupport::of_version(minor);
  node_.node.kubelet_minor =
      static_cast<std::uint8_t>(scenario["kubelets"].integer().value_or(minor));
  if (scenario["node"]) node_.node.allocatable = api::decode_amounts(scenario["node"]);
  cluster_.largest_node = scenario["largestNode"] ? api::decode_amounts(scenario["largestNode"])
                                                  : node_.node.allocatable;
  add_objects(scenario["objects"]);
  set_workload(scenario["workload"]);
  const Duration age = must(parse_duration(scenario["age"] ? scenario["age"].text() : "0"));
  for (simulator::Replica& replica : workload_.replicas) {
    model::Pod pod = *replica.pod;
    for (Container& container : pod.containers) *container.started_at -= age;
    cluster_.update_pod(replica, pod);
  }
}

void World::add_objects(json::View objects) {
  for (const json::View object : objects.items()) {
    const std::string_view kind = object["kind"].text();
    if (kind == "LimitRange") cluster_.limit_ranges.push_back(api::decode_limit_range(object));
    if (kind == "ResourceQuota") cluster_.quotas.push_back(api::decode_quota(object));
    if (kind == "HorizontalPodAutoscaler") workload_.spec.hpas = {api::decode_hpa(object)};
    if (kind != "VerticalPodAutoscaler") continue;
    for (const Container& container : workload_.spec.template_containers) {
      if (api::decode_vpa(object).boosts(container.name))
        workload_.spec.boosted_by_vpa.push_back(container.name);
    }
  }
}

void World::set_workload(json::View workload) {
  model::Target& spec = workload_.spec;
  spec.kind = api::decode_workload_name(workload).value_or(model::WorkloadName{}).kind;
  spec.template_containers = api::decode_containers(workload);
  workload_.pod_level = api::decode_pod_level(workload);
  spec.update.kind = model::Update::Kind::kRolling;
  spec.update.surge = spec.has_size_groups() ? 0 : 1;
  const auto count = static_cast<size_t>(workload["replicas"].integer().value_or(1));
  while (workload_.replicas.size() > count)
    cluster_.remove_replica(workload_, workload_.replicas.back().key);
  for (size_t i = 0; i < count; ++i) {
    simulator::Node& node = cluster_.nodes[node_name(i)] = node_;
    node.node.name = node.node.pool = node_name(i);
    replace(i);
  }
}

model::Pod World::new_pod(size_t index) const {
  return cluster_.new_pod(workload_, std::to_string(index), node_name(index), now_);
}

void World::replace(size_t index) {
  cluster_.start_pod(workload_, std::to_string(index), new_pod(index));
}

void World::configure(json::View step) {
  for (const auto& [name, usage] : step["usage"].members()) usage_[std::string(name)] = usage;
  if (step["resize"]) autoscaler_.engine.reconfigure(settings_with(step["resize"]));
  if (step["neighbours"]) node_.others = api::decode_amounts(step["neighbours"]);
  if (step["kubelet"]) node_.fault = fault_named(step["kubelet"].text());
  if (const json::View above = step["aboveRequests"])
    node_.above_requests = api::decode_amount(Resource::kMemory, above);
  for (auto& [name, node] : cluster_.nodes) {
    node = {node.node, node_.others, node_.fault, node_.above_requests};
    if (step["event"].text() == "memory-pressure") node.node.short_of_memory_at = now_;
  }
  if (step["jvmHeap"])
    workload_.spec.jvms = {{"app", api::decode_amount(Resource::kMemory, step["jvmHeap"]).value()}};
  if (const json::View probe = step["probe"])
    workload_.is_ready = [this, probe](const simulator::Replica& replica) {
      return passes(probe, replica);
    };
  if (step["pressure"]) pressure_ = step["pressure"];
  if (const std::string_view check = step["healthCheck"].text(); !check.empty()) {
    using enum model::HealthCheck::State;
    workload_.spec.health_check = {check == "passing" ? kPassing : kMissing};
    if (check == "failing") workload_.spec.health_check = {kFailing};
  }
  if (step["source"]) source_ = step["source"].text() == "up";
  add_objects(step["objects"]);
  for (const auto& [name, request] : step["raise"].members()) {
    const Resource resource = name == "cpu" ? Resource::kCpu : Resource::kMemory;
    model::Pod pod = *workload_.replicas.front().pod;
    Container& container = pod.containers.front();
    container.spec[resource].request = api::decode_amount(resource, request).value();
    container.resized_by_others_at[resource] = now_;
    container.resized_by_us[resource] = false;
    cluster_.update_pod(workload_.replicas.front(), pod);
  }
  if (step["workload"]) set_workload(step["workload"]);
  if (step["release"]) {
    workload_.spec.template_containers = api::decode_containers(step["release"]);
    workload_.spec.update.restart_stamp = "release";
  }
  handle(step["event"].text());
}

void World::handle(std::string_view event) {
  if (event == "miss-one") {
    simulation_.serve_webhook(false);
    replace(0);
    simulation_.serve_webhook(true);
  }
  if (event == "webhook-down" || event == "webhook-up")
    simulation_.serve_webhook(event == "webhook-up");
  if (event == "replace-last") replace(workload_.replicas.size() - 1);
  if (event == "crash") crash(workload_.replicas.front());
  if (event == "second-revision" || event == "one-revision")
    workload_.spec.has_two_revisions = event != "one-revision";
  if (event == "strip") workload_.spec.update.restart_stamp.clear();
  for (size_t i = 0; event == "replace" && i < workload_.replicas.size(); ++i) replace(i);
  if (event != "restart-operator") return;
  autoscaler_.engine = engine::Engine(autoscaler_.engine.settings());
  autoscaler_.engine.recall(autoscaler_.stored);
}

void World::run(json::View step) {
  configure(step);
  autoscaler_.counts = {};
  workload_.kills = 0;
  const auto usage = [&](const simulator::Replica& replica, const Container& container) {
    return model::PerResource<double>{demand(replica, container, Resource::kCpu),
                                      demand(replica, container, Resource::kMemory)};
  };
  for (const Instant end = now_ + must(parse_duration(step["for"].text())); now_ < end;
       now_ += kTick) {
    cluster_.run_controllers(now_);
    history::Frame frame = cluster_.run_pods(workload_, usage, now_);
    add_file_cache(frame);
    add_pressure(frame);
    if (source_) simulation_.observe(autoscaler_, frame);
    autoscaler_.health = {now_ - 2 * kTick, source_, now_ - 10min};
    simulation_.reconcile(now_);
    if (autoscaler_.stored == autoscaler_.snapshot.cluster.stored) continue;
    ASSERT_EQ(published(autoscaler_.stored), autoscaler_.stored);
  }
}

void World::crash(simulator::Replica& replica) {
  model::Pod pod = *replica.pod;
  pod.containers.front().started_at = now_;
  ++pod.containers.front().restarts;
  cluster_.update_pod(replica, pod);
}

/// Whether `condition` holds for this pod: `pods` lists it, and its request is `below` some size.
bool World::applies(json::View condition, const simulator::Replica& replica) {
  const model::Sizes sizes = *replica.pod->containers.front().in_force;
  const auto below = api::decode_amounts(condition["below"]);
  return condition && (!condition["pods"] || condition["pods"].dump().contains(replica.key)) &&
         (!condition["below"] || sizes.cpu.request < below.cpu ||
          sizes.memory.request < below.memory);
}

bool World::passes(json::View probe, const simulator::Replica& replica) const {
  const Duration start = probe["start"] ? must(parse_duration(probe["start"].text())) : 0s;
  return now_ - *replica.pod->containers.front().started_at >= start &&
         !applies(probe["fails"], replica);
}

void World::add_pressure(history::Frame& frame) const {
  for (history::Reading& reading : frame.readings) {
    const auto replica = std::ranges::find(workload_.replicas, reading.pod,
                                           [](const auto& one) { return one.pod->name; });
    const auto share = [&](const char* name) {
      return static_cast<float>(pressure_[name].number().value_or(0));
    };
    reading.pressure = applies(pressure_, *replica)
                           ? history::Pressure{share("throttled"), {share("cpu"), share("memory")}}
                           : history::Pressure{0, {share("others"), 0}};
  }
}

/// The cache takes what the limit leaves, and is never the cause of a kill.
void World::add_file_cache(history::Frame& frame) const {
  for (history::Reading& reading : frame.readings) {
    const auto usage = usage_.find(reading.container);
    if (usage == usage_.end() || !usage->second["cache"]) continue;
    const auto replica = std::ranges::find(workload_.replicas, reading.pod,
                                           [](const auto& one) { return one.pod->name; });
    const model::Amount limit = find_container(replica->pod->containers, reading.container)
                                    ->granted(Resource::kMemory)
                                    .limit;
    if (!usage->second["unsplit"]) reading.unreclaimable = reading.usage.memory;
    reading.usage.memory +=
        static_cast<double>(api::decode_amount(Resource::kMemory, usage->second["cache"]).value());
    if (limit > 0)
      reading.usage.memory = std::min(reading.usage.memory, static_cast<double>(limit));
  }
}

double World::demand(const simulator::Replica& replica, const Container& container,
                     Resource resource) const {
  auto found = usage_.find(fmt::format("{}.{}", replica.key, container.name));
  if (found == usage_.end()) found = usage_.find(container.name);
  if (found == usage_.end()) return history::kGap;
  json::View usage = found->second[name_of(resource)];
  if (usage.text() == "GOMEMLIMIT") return static_cast<double>(container.runtime.go.memory);
  if (usage.text() == "HEAP") {
    const Container& at_start = *find_container(replica.at_start, container.name);
    return static_cast<double>(at_start.spec.memory.limit) * container.runtime.heap_percent / 100 +
           150.0 * model::kMi;
  }
  double leaked = 0;
  if (usage.is_object()) {
    leaked = static_cast<double>(api::decode_amount(resource, usage["perHour"]).value_or(0)) *
             seconds(now_ - *container.started_at) / seconds(1h);
    const Duration since_monday = (now_ - kMonday) % (7 * kDay);
    const bool by_day = since_monday % kDay >= 9h && since_monday % kDay < 17h;
    const bool starting = now_ - *container.started_at < kTick;
    if (starting && usage["start"]) {
      usage = usage["start"];
    } else if (usage["weekly"] && since_monday >= 2h && since_monday < 4h) {
      usage = usage["weekly"];
    } else if (by_day && usage["weekdays"] && since_monday < 5 * kDay) {
      usage = usage["weekdays"];
    } else {
      usage = usage[by_day && usage["days"] ? "days" : "otherwise"];
    }
  }
  return leaked + static_cast<double>(api::decode_amount(resource, usage).value());
}

World::Facts World::facts() const {
  const rollout::RolloutPlan& rollout = autoscaler_.decision.rollout;
  Facts facts{{"resizes", std::to_string(autoscaler_.counts.resizes)},
              {"rises", std::to_string(autoscaler_.counts.rises)},
              {"rollouts", std::to_string(autoscaler_.counts.rollouts)},
              {"kills", std::to_string(workload_.kills)}};
  facts.emplace("rollout", rollout.state ? name_of(*rollout.state) : "None");
  facts.emplace("revertedCuts", std::to_string(autoscaler_.stored.cut_floors.size()));
  for (const model::StartUpCpu& start : autoscaler_.stored.start_ups)
    facts.emplace(start.container + ".startUp", format(Resource::kCpu, start.limit));
  facts.emplace("bound", rollout.bound ? rollout.bound->name : "None");
  for (const api::ContainerStatus& container :
       controllers::recommendations_of(autoscaler_.snapshot, autoscaler_.decision, now_))
    add_memory_status(facts, container, now_);
  add_sizes(facts, "new.", new_pod(0).containers);
  add_pod_level(facts, "new.", new_pod(0));
  for (size_t i = 0; i < workload_.replicas.size(); ++i) {
    const model::Pod& pod = *workload_.find(std::to_string(i))->pod;
    add_sizes(facts, fmt::format("new{}.", i), new_pod(i).containers);
    for (const std::string& prefix : {std::string(), fmt::format("{}.", i)}) {
      add_sizes(facts, prefix, pod.containers);
      add_pod_level(facts, prefix, pod);
      for (const sizing::PodPlan& plan : autoscaler_.decision.resizes) {
        if (plan.pod->uid == pod.uid) add_reasons(facts, prefix, plan);
      }
    }
  }
  return facts;
}

}  // namespace na::test
