#include "sandbox/fleet.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>
#include <set>

#include "json/yaml.h"

namespace na::sandbox {
namespace {

constexpr std::array kNamespaces{"shop", "payments", "search", "media", "platform"};
constexpr std::array kNames{"api", "web", "worker", "indexer", "gateway", "cache", "mailer"};

constexpr std::string_view kDeployment = R"(
metadata: {{name: {0}}}
spec:
  replicas: {1}
  selector: {{matchLabels: {{app: {0}}}}}
  template:
    metadata: {{labels: {{app: {0}}}}}
    spec:
      containers:
        - name: app
          image: example.invalid/simulated
          resources: {{requests: {{cpu: {2}m, memory: {3}Mi}}, limits: {{memory: {4}Mi}}}}
        - name: proxy
          image: example.invalid/simulated
          resources: {{requests: {{cpu: 100m, memory: 128Mi}}}}
)";

/// What sets one container's usage apart.
struct Character {
  Character(const std::string& workload, const std::string& container)
      : random(std::hash<std::string>()(workload + container)) {
    const double size = container == "app" ? 1 : 0.12;
    cores = size * between(0.08, 0.7);
    bytes = size * between(200, 700) * model::kMi;
    swing = between(0.1, 0.8);
    roughness = between(0.05, 0.3);
  }

  double between(double low, double high) {
    return std::uniform_real_distribution(low, high)(random);
  }

  std::mt19937_64 random;
  double cores = 0;
  double bytes = 0;
  double swing = 0;
  double roughness = 0;
};

bool is_of_fleet(const PodUsage& pod) {
  return pod.containers.size() == 2 && std::ranges::contains(kNamespaces, pod.ns);
}

}  // namespace

std::vector<TimeSeries> history_of(const PodUsage& pod, const std::string& container, Instant from,
                                   Instant until) {
  Character character(pod.ns + pod.owner_name, container);
  const auto series = [&](const char* metric) {
    return TimeSeries{
        {{"__name__", metric}, {"namespace", pod.ns}, {"pod", pod.name}, {"container", container}}};
  };
  std::vector both{series("container_cpu_usage_seconds_total"),
                   series("container_memory_working_set_bytes")};
  std::mt19937_64 random(std::hash<std::string>()(pod.name + container));
  std::normal_distribution noise;
  double total = 0;
  double drift = 0;
  double burst = 0;
  for (Instant at = from; at <= until; at += 1min) {
    const double day = unix_seconds(at) / seconds(kDay);
    const double weekday = static_cast<int>(day + 3) % 7 < 5 ? 1 : 0.4;
    const double load =
        1 - character.swing * (1 - weekday * (1 - std::cos(2 * std::numbers::pi * day)) / 2);
    drift = 0.995 * drift + 0.008 * noise(random);
    burst = character.between(0, 1) < 0.0003 ? character.between(0.3, 1) : 0.95 * burst;
    total += 60 * character.cores * (load + burst) *
             std::exp(drift + character.roughness * noise(random));
    both[0].samples.emplace_back(at, total);
    both[1].samples.emplace_back(
        at, std::round(character.bytes * (0.8 + 0.2 * load + 0.2 * drift + 0.1 * burst)));
  }
  return both;
}

TimeSeries ownership(const std::string& owned, const std::string& ns, const std::string& name,
                     const std::string& owner_kind, const std::string& owner, Instant from,
                     Instant until) {
  TimeSeries series{{{"__name__", "kube_" + owned + "_owner"},
                     {"namespace", ns},
                     {owned == "job" ? "job_name" : owned, name},
                     {"owner_kind", owner_kind},
                     {"owner_name", owner}}};
  for (Instant at = from; at <= until; at += 1min) series.samples.emplace_back(at, 1);
  return series;
}

Result<> deploy_fleet(ControlPlane& plane, const Nodes& nodes, FleetShape shape) {
  for (const char* ns : kNamespaces)
    NA_TRY(plane.apply(
        fmt::format("{{apiVersion: v1, kind: Namespace, metadata: {{name: {}}}}}", ns)));
  for (int i = 0; i < shape.workloads; ++i) {
    const size_t round = i / (kNames.size() * kNamespaces.size());
    const std::string name =
        fmt::format("{}{}", kNames.at(i % kNames.size()), round > 0 ? std::to_string(round) : "");
    const int memory = 512 << (i % 3);
    const auto object = NA_TRY(json::parse_yaml(
        fmt::format(kDeployment, name, shape.replicas, 250 << (i % 4), memory, 2 * memory)));
    NA_TRY(plane.client().send({.method = "POST",
                                .path = kube::Kind{"/apis/apps/v1", "deployments"}.in(
                                    kNamespaces.at(i % kNamespaces.size())),
                                .body = object.front().root().dump()}));
  }
  const auto all_run = [&] {
    return std::ranges::count_if(nodes.usage(), is_of_fleet) >=
           1L * shape.workloads * shape.replicas;
  };
  return wait_until(all_run, 10min) ? Result<>() : fail("the fleet's pods did not start");
}

Result<> backfill_fleet(Prometheus& prometheus, const Nodes& nodes, Instant until) {
  const Instant from = until - 14 * kDay;
  std::set<std::pair<std::string, std::string>> sets;
  for (const PodUsage& pod : nodes.usage()) {
    if (!is_of_fleet(pod)) continue;
    const std::string& set = pod.owner_name;
    std::vector series{ownership("pod", pod.ns, pod.name, "ReplicaSet", set, from, until)};
    if (sets.emplace(pod.ns, set).second) {
      series.push_back(ownership("replicaset", pod.ns, set, "Deployment",
                                 set.substr(0, set.rfind('-')), from, until));
    }
    for (const ContainerUsage& container : pod.containers)
      series.append_range(history_of(pod, container.name, from, until));
    NA_TRY(prometheus.backfill(series));
  }
  return {};
}

}  // namespace na::sandbox
