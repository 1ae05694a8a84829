#include "unit/scenarios/world.h"

#include "api/codec/codec.h"
#include "api/core/containers.h"
#include "api/core/objects.h"
#include "api/crd/autoscaler.h"
#include "new_pods/admission.h"
#include "support/results.h"
#include "support/traces.h"

namespace na::test {
namespace {

using model::Container;
using model::ResizeState;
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

}  // namespace

World::World(json::View scenario) : now_(kMonday), sizer_(settings_with(scenario["resize"])) {
  const std::int64_t minor = scenario["kubernetes"].integer().value_or(34);
  support_ = {.sidecars = minor >= 33, .lower_memory_limit = minor >= 34};
  if (scenario["node"]) allocatable_ = api::decode_amounts(scenario["node"]);
  target_.largest_node =
      scenario["largestNode"] ? api::decode_amounts(scenario["largestNode"]) : allocatable_;
  add_objects(scenario["objects"]);
  set_workload(scenario["workload"]);
  for (Instance& instance : instances_) {
    for (Container& container : instance.pod->containers) {
      *container.started_at -= must(parse_duration(scenario["age"] ? scenario["age"].text() : "0"));
    }
  }
}

void World::add_objects(json::View objects) {
  for (const json::View object : objects.items()) {
    const std::string_view kind = object["kind"].text();
    if (kind == "LimitRange") target_.limit_ranges.push_back(api::decode_limit_range(object));
    if (kind == "ResourceQuota") hard_quotas_.push_back(api::decode_quota(object));
    if (kind == "HorizontalPodAutoscaler")
      target_.utilisations = api::decode_horizontal_scaler(object).utilisations;
  }
}

void World::set_workload(json::View workload) {
  target_.kind = api::decode_workload_name(workload).value_or(model::WorkloadName{}).kind;
  target_.template_containers = api::decode_containers(workload);
  apply_defaults(target_.limit_ranges, target_.template_containers);
  target_.update.kind = model::Update::Kind::kRolling;
  target_.update.wanted = workload["replicas"].integer().value_or(1);
  target_.update.surge = target_.has_size_groups() ? 0 : 1;
  instances_.resize(target_.update.wanted);
  for (size_t i = 0; i < instances_.size(); ++i) instances_[i] = create_pod(i);
}

World::Instance World::create_pod(size_t index) const {
  const std::string uid = fmt::format("{}-{}", index, unix_seconds(now_));
  model::Pod pod{.name = target_.kind == model::kStatefulSet ? std::to_string(index) : uid,
                 .uid = uid,
                 .containers = target_.template_containers,
                 .running = true,
                 .ready = true,
                 .daemon = target_.kind == model::kDaemonSet,
                 .created_at = now_,
                 .node = fmt::format("node-{}", index),
                 .restart_stamp = target_.update.restart_stamp};
  if (webhook_)
    pod.containers = new_pods::size_new_pod(pod, {rollout_plan_.stored,
                                                  target_.size_group_of(pod),
                                                  {},
                                                  target_.limit_ranges,
                                                  {},
                                                  &sizer_.settings(),
                                                  pod.containers.front().name});
  pod.sized_at_creation = pod.containers != target_.template_containers;
  for (Container& container : pod.containers) {
    const Container& written = *find_container(target_.template_containers, container.name);
    if (container != written) container.original = written.spec;
    container.in_force = container.spec;
    container.running = true;
    container.started_at = now_;
  }
  return {std::make_shared<model::Pod>(pod), pod.containers};
}

void World::configure(json::View step) {
  for (const auto& [name, usage] : step["usage"].members()) usage_[std::string(name)] = usage;
  if (step["resize"]) sizer_.reconfigure(settings_with(step["resize"]));
  if (step["neighbours"]) neighbours_ = api::decode_amounts(step["neighbours"]);
  if (step["kubelet"]) kubelet_ = step["kubelet"].text();
  if (step["source"]) source_ = step["source"].text() == "up";
  add_objects(step["objects"]);
  for (const auto& [name, request] : step["raise"].members()) {
    const Resource resource = name == "cpu" ? Resource::kCpu : Resource::kMemory;
    Container& container = instances_.front().pod->containers.front();
    container.spec[resource].request = api::decode_amount(resource, request).value();
    container.resized_by_others_at[resource] = now_;
    container.resized_by_us[resource] = false;
  }
  if (step["workload"]) set_workload(step["workload"]);
  if (step["release"]) {
    target_.template_containers = api::decode_containers(step["release"]);
    target_.update.restart_stamp = "release";
  }
  const std::string_view event = step["event"].text();
  if (event == "miss-one") {
    webhook_ = false;
    instances_.front() = create_pod(0);
    webhook_ = true;
  }
  if (event == "webhook-down" || event == "webhook-up") webhook_ = event == "webhook-up";
  if (event == "strip") target_.update.restart_stamp.clear();
  for (size_t i = 0; event == "replace" && i < instances_.size(); ++i)
    instances_[i] = create_pod(i);
  if (event != "restart-operator") return;
  sizer_ = engine::Sizer(sizer_.settings());
  sizer_.recall(rollout_plan_.stored);
}

void World::run(json::View step) {
  configure(step);
  counts_ = {{"resizes", 0}, {"rollouts", 0}, {"kills", 0}, {"rises", 0}};
  for (const Instant end = now_ + must(parse_duration(step["for"].text())); now_ < end;
       now_ += kTick) {
    roll();
    for (const Instance& instance : instances_) grant(*instance.pod);
    const history::Frame frame = use();
    refresh_target();
    if (source_) sizer_.observe(frame, &target_);
    decide();
  }
}

void World::roll() {
  const auto old = std::ranges::find_if(instances_, [&](const Instance& instance) {
    return instance.pod->restart_stamp != target_.update.restart_stamp;
  });
  blocked_ = false;
  if (old == instances_.end()) return;
  Instance fresh = create_pod(old - instances_.begin());
  blocked_ = std::ranges::any_of(model::kResources, [&](Resource resource) {
    return total_of(fresh.pod->containers, resource).request > allocatable_[resource];
  });
  if (!blocked_) *old = std::move(fresh);
}

void World::grant(model::Pod& pod) const {
  pod.resize = ResizeState::kNone;
  if (std::ranges::all_of(pod.containers, [](const Container& c) { return c.in_force == c.spec; }))
    return;
  if (kubelet_ == "defers") pod.resize = ResizeState::kDeferred;
  if (kubelet_ == "refuses") pod.resize = ResizeState::kInfeasible;
  for (const Container& container : pod.containers) {
    const model::Size has = container.in_force->memory;
    if (kubelet_ == "swaps" && container.spec.memory.request != has.request)
      pod.resize = ResizeState::kInfeasible;
    if (kubelet_ == "caches" && container.spec.memory.limit < has.limit)
      pod.resize = ResizeState::kError;
  }
  if (kubelet_ == "hangs") pod.resize = ResizeState::kInProgress;
  if (kubelet_ == "fails") pod.resize = ResizeState::kError;
  if (pod.resize != ResizeState::kNone) return;
  for (Container& container : pod.containers) container.in_force = container.spec;
}

double World::demand(size_t index, const Container& container, Resource resource) const {
  auto found = usage_.find(fmt::format("{}.{}", index, container.name));
  if (found == usage_.end()) found = usage_.find(container.name);
  if (found == usage_.end()) return history::kGap;
  json::View usage = found->second[name_of(resource)];
  if (usage.text() == "GOMEMLIMIT") return static_cast<double>(container.runtime.go.memory);
  if (usage.text() == "HEAP") {
    const Container& at_start = *find_container(instances_[index].at_start, container.name);
    return static_cast<double>(at_start.spec.memory.limit) * container.runtime.heap_percent / 100 +
           150.0 * model::kMi;
  }
  if (usage.is_object()) {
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
  return static_cast<double>(api::decode_amount(resource, usage).value());
}

history::Frame World::use() {
  history::Frame frame{now_};
  for (size_t i = 0; i < instances_.size(); ++i) {
    model::Pod& pod = *instances_[i].pod;
    for (size_t c = 0; c < pod.containers.size(); ++c) {
      Container& container = pod.containers[c];
      const model::Sizes cgroup =
          kubelet_ == "pretends" ? instances_[i].at_start[c].spec : *container.in_force;
      if (!container.running) container.started_at = now_;
      model::PerResource<double> usage{demand(i, container, Resource::kCpu),
                                       demand(i, container, Resource::kMemory)};
      if (cgroup.cpu.limit > 0)
        usage.cpu = std::min(usage.cpu, static_cast<double>(cgroup.cpu.limit));
      container.running =
          cgroup.memory.limit == 0 || !(usage.memory > static_cast<double>(cgroup.memory.limit));
      if (container.running) {
        frame.readings.emplace_back(pod.name, container.name, usage);
      } else {
        container.oom_killed_at = now_;
        ++counts_["kills"];
      }
    }
    pod.ready = std::ranges::all_of(pod.containers, &Container::running);
    pod.starting = !pod.ready;
  }
  return frame;
}

void World::refresh_target() {
  model::Update& update = target_.update;
  update.observed_generation = update.generation;
  update.existing = update.wanted + (blocked_ ? 1 : 0);
  update.updated = update.available = 0;
  target_.pods.clear();
  target_.quotas = hard_quotas_;
  for (const Instance& instance : instances_) {
    const model::Pod& pod = *instance.pod;
    target_.pods.push_back(std::make_shared<model::Pod>(pod));
    update.updated += pod.restart_stamp == update.restart_stamp ? 1 : 0;
    update.available += pod.ready ? 1 : 0;
    model::NodeRoom& host =
        target_.nodes[pod.node] = {{pod.node, pod.node, allocatable_}, {}, allocatable_};
    for (const Resource resource : model::kResources) {
      host.free[resource] =
          allocatable_[resource] - neighbours_[resource] - held_by(pod, resource).request;
      for (model::Quota& quota : target_.quotas) {
        model::Amount& free = quota.free[resource].request;
        if (free < model::kLargestAmount) free -= held_by(pod, resource).request;
      }
    }
  }
  std::ranges::sort(target_.pods, {}, &model::Pod::name);
}

void World::decide() {
  sizer_.watch(target_, now_);
  plan_ = sizer_.plan(target_, {now_ - 2 * kTick, source_, now_ - 10min}, support_, now_);
  for (const sizing::PodPlan& plan : plan_) {
    sizer_.settle(plan, engine::ApplyResult::kApplied, now_);
    if (!plan.changes()) continue;
    ++counts_["resizes"];
    counts_["rises"] += std::ranges::any_of(plan.items, &sizing::ResourcePlan::grows) ? 1 : 0;
    model::Pod& pod = *std::ranges::find(instances_, plan.pod->uid, [](const Instance& one) {
                         return one.pod->uid;
                       })->pod;
    pod.containers = plan.result();
    pod.resized_at = now_;
    for (const sizing::ResourcePlan& item : plan.items) {
      if (!item.changes()) continue;
      Container& container = pod.containers.at(item.container - plan.pod->containers.data());
      container.resized_by_us[item.resource] = true;
      container.resized_by_others_at[item.resource].reset();
    }
  }
  sizer_.note_mins(plan_);
  const model::StoredState previous = rollout_plan_.stored;
  rollout_plan_ =
      rollout::plan_rollout(target_, plan_, sizer_.settings(), sizer_.events(), {previous}, now_);
  if (rollout_plan_.move == rollout::RolloutPlan::Move::kRestart) {
    rollout_plan_.note_restart();
    ++counts_["rollouts"];
  }
  if (rollout_plan_.move != rollout::RolloutPlan::Move::kNone) {
    const model::Rollout& rollout = *rollout_plan_.stored.rollout;
    target_.update.restart_stamp = rollout_plan_.move == rollout::RolloutPlan::Move::kRestart
                                       ? rollout.stamp
                                       : rollout.previous_stamp;
    ++target_.update.generation;
  }
  if (rollout_plan_.stored == previous) return;
  ASSERT_EQ(published(rollout_plan_.stored), rollout_plan_.stored);
}

World::Facts World::facts() const {
  Facts facts;
  for (const auto& [name, count] : counts_) facts.emplace(name, std::to_string(count));
  facts.emplace("rollout", rollout_plan_.state ? name_of(*rollout_plan_.state) : "None");
  facts.emplace("bound", rollout_plan_.bound ? rollout_plan_.bound->name : "None");
  add_sizes(facts, "new.", create_pod(0).pod->containers);
  for (size_t i = 0; i < instances_.size(); ++i) {
    const model::Pod& pod = *instances_[i].pod;
    add_sizes(facts, fmt::format("new{}.", i), create_pod(i).pod->containers);
    for (const std::string& prefix : {std::string(), fmt::format("{}.", i)}) {
      add_sizes(facts, prefix, pod.containers);
      for (const sizing::PodPlan& plan : plan_) {
        for (const sizing::ResourcePlan& item :
             plan.pod->uid == pod.uid ? plan.items : std::vector<sizing::ResourcePlan>()) {
          const std::string name =
              fmt::format("{}{}.{}", prefix, item.container->name, name_of(item.resource));
          facts.emplace(name + ".reason", name_of(item.decision.reason));
          facts.emplace(name + ".by", item.bound_by);
          facts.emplace(name + ".recommended",
                        format(item.resource, item.decision.recommended.request));
          facts.emplace(name + ".shortfall", format(item.resource, item.shortfall()));
        }
      }
    }
  }
  return facts;
}

}  // namespace na::test
