#include "bench/scale/fleet.h"

#include <random>

#include "api/crd/autoscaler.h"
#include "base/text.h"
#include "cluster/cluster.h"
#include "engine/checkpoint.h"
#include "sandbox/sandbox.h"

namespace na::bench {
namespace {

using model::kMi;

constexpr std::array<std::pair<const char*, sandbox::Usage>, 2> kUsage{
    {{"app", {400, 500.0 * kMi}}, {"istio-proxy", {40, 90.0 * kMi}}}};
constexpr model::Sizes kTemplate{{1000, 0}, {1024 * kMi, 2048 * kMi}};

std::string namespace_of(int index) {
  return fmt::format("team-{:02}", index % Fleet::kNamespaces);
}
std::string name_of(int index) { return fmt::format("checkout-service-{:05}", index); }
std::string node_of(int place) {
  return fmt::format("ip-10-0-{}-{}.eu-west-1.compute.internal", place / 250, place % 250);
}

std::string resources(model::Sizes sizes) {
  return fmt::format(R"({{"requests":{{"cpu":"{}m","memory":"{}"}},"limits":{{"memory":"{}"}}}})",
                     sizes.cpu.request, sizes.memory.request, sizes.memory.limit);
}

std::string containers(const std::function<model::Sizes(const std::string&)>& sizes) {
  std::vector<std::string> all;
  all.reserve(kUsage.size());
  for (const auto& [name, usage] : kUsage) {
    all.push_back(fmt::format(
        R"({{"name":"{0}","image":"example.invalid/shop/{0}:1.42.7","resources":{1},"ports":[{{"containerPort":8080,"protocol":"TCP"}}],)"
        R"("env":[{{"name":"LOG_LEVEL","value":"info"}},{{"name":"DATABASE_HOST","value":"postgres.databases.svc.cluster.local"}},)"
        R"({{"name":"POD_NAME","valueFrom":{{"fieldRef":{{"apiVersion":"v1","fieldPath":"metadata.name"}}}}}}],)"
        R"("readinessProbe":{{"httpGet":{{"path":"/ready","port":8080,"scheme":"HTTP"}},"timeoutSeconds":1,"periodSeconds":10}},)"
        R"("terminationMessagePath":"/dev/termination-log","terminationMessagePolicy":"File","imagePullPolicy":"IfNotPresent"}})",
        name, resources(sizes(name))));
  }
  return fmt::format("[{}]", fmt::join(all, ","));
}

std::string labels(int index) {
  return fmt::format(
      R"({{"app.kubernetes.io/name":"{}","app.kubernetes.io/part-of":"shop","pod-template-hash":"7d9c8b6f54"}})",
      name_of(index));
}

std::string owned_by(std::string_view kind, const std::string& name, const std::string& uid) {
  return fmt::format(
      R"("ownerReferences":[{{"apiVersion":"apps/v1","kind":"{}","name":"{}","uid":"{}","controller":true}}],)",
      kind, name, uid);
}

model::Target target_of(const std::vector<std::string>& names) {
  model::Target target{.name = "any"};
  for (const std::string& name : names) {
    model::Pod pod{.name = name, .running = true};
    for (const auto& [container, usage] : kUsage)
      pod.containers.push_back({container, {}, kTemplate});
    target.pods.push_back(std::make_shared<model::Pod>(std::move(pod)));
  }
  return target;
}

void feed(engine::Engine& learned, const std::vector<std::string>& pods, Instant at,
          double factor) {
  history::Frame frame{at};
  for (const std::string& pod : pods) {
    for (const auto& [name, usage] : kUsage)
      frame.readings.push_back(
          {pod, name, {usage.cpu * factor, usage.memory * (0.9 + factor / 10)}});
  }
  learned.observe(frame, nullptr);
}

}  // namespace

Fleet::Fleet(Store& store, int pods, int replicas)
    : store_(store), pods_(pods), replicas_(replicas) {
  engine::Engine learned({.container_name = "*"});
  std::mt19937 random(replicas);
  std::lognormal_distribution noise(0.0, 0.03);
  for (Instant at = started_at_ - 14 * kDay; at < started_at_ - 20min; at += 1min)
    feed(learned, {"gone"}, at, started_at_ - at < 12h ? 1 : noise(random));
  history_ = save_checkpoint(learned, 0, started_at_);

  learned =
      engine::load_checkpoint(checkpoint_for({"new"}, 0), forecast::without_model).value().engine;
  learned.reconfigure({.container_name = "*"});
  const sizing::Plan plan =
      decide(learned.snapshot({target_of({"new"})}, {}, started_at_), started_at_).resizes;
  for (const sizing::ResourcePlan& item : plan.at(0).items)
    sizes_[item.container->name][item.resource] = {item.decision.recommended.request,
                                                   kTemplate[item.resource].limit};
}

std::string Fleet::checkpoint_for(const std::vector<std::string>& pods,
                                  std::uint64_t source) const {
  engine::Engine learned =
      engine::load_checkpoint(history_, forecast::without_model).value().engine;
  for (Instant at = started_at_ - 20min; at < started_at_; at += 1min) feed(learned, pods, at, 1);
  learned.snapshot({target_of(pods)}, {}, started_at_);
  return save_checkpoint(learned, source, started_at_);
}

Object Fleet::pod(int index, const std::string& name, const std::string& set_uid, int place,
                  bool sized) const {
  const std::string since = format_rfc3339(started_at_ - 1h);
  std::vector<std::string> statuses;
  statuses.reserve(kUsage.size());
  for (const auto& [container, usage] : kUsage) {
    statuses.push_back(fmt::format(
        R"({{"name":"{0}","state":{{"running":{{"startedAt":"{1}"}}}},"ready":true,"restartCount":0,"started":true,"resources":{2},)"
        R"("image":"example.invalid/shop/{0}:1.42.7","imageID":"example.invalid/shop/{0}@sha256:{3:064}","containerID":"containerd://{3:064}"}})",
        container, since, resources(sizes_.at(container)), index));
  }
  std::vector<std::string> conditions;
  for (const char* type :
       {"PodReadyToStartContainers", "Initialized", "Ready", "ContainersReady", "PodScheduled"})
    conditions.emplace_back(
        fmt::format(R"({{"type":"{}","status":"True","lastTransitionTime":"{}"}})", type,
                    since));  // NOLINT(performance-inefficient-vector-operation)
  return {
      kube::kPods,
      namespace_of(index),
      name,
      fmt::format(R"("labels":{},{})", labels(index),
                  owned_by("ReplicaSet", name_of(index) + "-7d9c8b6f54", set_uid)),
      fmt::format(
          R"("spec":{{"nodeName":"{}","automountServiceAccountToken":false,"containers":{}}})",
          sized ? node_of(place) : "", containers([&](const std::string& container) {
            return sized ? sizes_.at(container) : kTemplate;
          })),
      fmt::format(
          R"({{"phase":"Running","qosClass":"Burstable","conditions":[{}],"containerStatuses":[{}]}})",
          fmt::join(conditions, ","), fmt::join(statuses, ","))};
}

Result<std::vector<Object>> Fleet::create_pods(int index, int revision) {
  std::unique_lock lock(mutex_);
  Workload workload{workloads_.at(index).set_uid};
  lock.unlock();
  std::vector<Object> made;
  for (int i = 0; i < replicas_; ++i) {
    const std::string& name = workload.pods.emplace_back(
        fmt::format("{}-7d9c8b6f54-{:03}{:02}", name_of(index), revision, i));
    made.push_back(
        pod(index, name, workload.set_uid, (index * replicas_ + i) % (pods_ / kPodsPerNode), true));
    NA_TRY(store_.create(made.back()));
  }
  lock.lock();
  workloads_[index] = std::move(workload);
  return made;
}

Result<std::vector<Object>> Fleet::create_workload(int index, bool with_history) {
  const std::string ns = namespace_of(index);
  const std::string name = name_of(index);
  const std::string labelled = fmt::format(R"("labels":{},)", labels(index));
  const std::string spec = fmt::format(
      R"("spec":{{"replicas":{0},"selector":{{"matchLabels":{1}}},"template":{{"metadata":{{"labels":{1}}},"spec":{{"containers":{2}}}}}}})",
      replicas_, labels(index), containers([](const std::string& /*name*/) { return kTemplate; }));
  const std::string status = fmt::format(
      R"({{"observedGeneration":1,"replicas":{0},"readyReplicas":{0},"availableReplicas":{0}}})",
      replicas_);
  std::vector<Object> made{
      {cluster::api_kind(model::kDeployment), ns, name, labelled, spec, status}};
  const std::string uid = NA_TRY(store_.create(made.back()));
  made.push_back({cluster::api_kind(model::kReplicaSet), ns, name + "-7d9c8b6f54",
                  labelled + owned_by("Deployment", name, uid), spec, status});
  std::string set_uid = NA_TRY(store_.create(made.back()));
  std::unique_lock lock(mutex_);
  workloads_[index].set_uid = std::move(set_uid);
  lock.unlock();
  const std::vector<Object> pods = NA_TRY(create_pods(index, 0));

  const Object autoscaler{
      cluster::kAutoscalers, ns, name, "",
      fmt::format(
          R"("apiVersion":"{}","kind":"NeuralAutoscaler","spec":{{"resize":{{"containerName":"*","minChangePercent":10}},"metrics":)"
          R"({{"type":"MetricsServer","metricsServer":{{"targetRef":{{"kind":"Deployment","name":"{}"}}}}}}}})",
          api::kApiVersion, name)};
  const std::string autoscaler_uid = NA_TRY(store_.create(autoscaler));
  made.push_back(autoscaler);
  made.append_range(pods);
  if (!with_history) return made;

  const auto written = NA_TRY(json::Document::parse(
      fmt::format(R"({{"metadata":{{"namespace":"{}"}},{}}})", ns, autoscaler.content)));
  const std::string state =
      checkpoint_for(pods | std::views::transform(&Object::name) | std::ranges::to<std::vector>(),
                     api::decode_autoscaler(written.root()).source_key);
  NA_TRY(store_.create({{"/api/v1", "configmaps"},
                        std::string(sandbox::kOperatorNamespace),
                        "checkpoint-" + autoscaler_uid,
                        R"("labels":{"autoscaling.plural.sh/checkpoint":"true"},)",
                        fmt::format(R"("data":{{"format":"{}"}},"binaryData":{{"state":"{}"}})",
                                    engine::kCheckpointFormat, encode_base64(state))}));
  return made;
}

Result<> Fleet::create_all() {
  for (int i = 0; i <= kNamespaces; ++i) {
    const std::string ns =
        i < kNamespaces ? namespace_of(i) : std::string(sandbox::kOperatorNamespace);
    NA_TRY(store_.create({{"/api/v1", "namespaces"}, "", ns, "", R"("spec":{})"}));
    NA_TRY(store_.create({{"/api/v1", "serviceaccounts"}, ns, "default", "", R"("secrets":[])"}));
  }
  for (int place = 0; place < pods_ / kPodsPerNode; ++place) {
    NA_TRY(store_.create({{"/api/v1", "nodes"},
                          "",
                          node_of(place),
                          R"("labels":{"node.kubernetes.io/instance-type":"m7i.8xlarge"},)",
                          R"("spec":{})",
                          R"({"allocatable":{"cpu":"32","memory":"128Gi"}})"}));
  }
  for (int index = 0; index < workloads(); ++index) NA_TRY(create_workload(index, true));
  return {};
}

void Fleet::forget(int index) {
  const std::scoped_lock lock(mutex_);
  workloads_.erase(index);
}

void Fleet::scale_load(int index, double factor) {
  const std::scoped_lock lock(mutex_);
  workloads_.at(index).load *= factor;
}

std::vector<sandbox::PodUsage> Fleet::usage() const {
  const std::scoped_lock lock(mutex_);
  sandbox::PodUsage each{.measured_at = wall_clock()};
  for (const auto& [name, usage] : kUsage) each.containers.emplace_back(name, usage);
  std::vector<sandbox::PodUsage> all;
  for (const auto& [index, workload] : workloads_) {
    each.ns = namespace_of(index);
    each.owner_name = name_of(index);
    each.containers.front().usage.cpu = kUsage.front().second.cpu * workload.load;
    for (const std::string& name : workload.pods) all.emplace_back(each).name = name;
  }
  return all;
}

std::string Fleet::review(int index) const {
  const std::scoped_lock lock(mutex_);
  const Object object = pod(index, "", workloads_.at(index).set_uid, 0, false);
  return fmt::format(
      R"({{"request":{{"uid":"1","kind":{{"kind":"Pod"}},"operation":"CREATE","namespace":"{}","object":{{"metadata":{{{}"name":""}},{}}}}}}})",
      object.ns, object.metadata, object.content);
}

}  // namespace na::bench
