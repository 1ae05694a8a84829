#include "sandbox/demo/scenario.h"

#include <cmath>
#include <numbers>

#include "usage_files/usage_file.h"

namespace na::sandbox {
namespace {

constexpr auto kMi = static_cast<double>(model::kMi);

constexpr std::string_view kWorkload = R"(---
apiVersion: apps/v1
kind: {kind}
metadata: {{name: {name}}}
spec:
  replicas: {replicas}
  selector: {{matchLabels: {{app: {name}}}}}
  template:
    metadata: {{labels: {{app: {name}}}}}
    spec: {pod}
---
apiVersion: autoscaling.plural.sh/v1alpha1
kind: NeuralAutoscaler
metadata: {{name: {name}}}
spec:
  metrics: {{{source}targetRef: {{kind: {kind}, name: {name}}}}}}}
  forecast: {{horizon: 12, step: 1s}}
  resize:
    containerName: "*"
    # Far quicker than the defaults, so that there is something to watch.
    scaleDown: {{interval: 10s, maxPercent: 30, minHistory: 0s}}
)";

std::string workload(std::string_view kind, std::string_view name, int replicas,
                     std::string_view pod, const std::string& prometheus_url) {
  const std::string source =
      prometheus_url.empty()
          ? "type: MetricsServer, metricsServer: {"
          : fmt::format(
                R"(type: Prometheus, prometheus: {{url: "{}", lookback: 10m, step: 1s, window: 3s, )",
                prometheus_url);
  return fmt::format(kWorkload, fmt::arg("kind", kind), fmt::arg("name", name),
                     fmt::arg("replicas", replicas), fmt::arg("pod", pod),
                     fmt::arg("source", source));
}

std::string container(std::string_view name, std::string_view resources,
                      std::string_view more = "") {
  return fmt::format("{{name: {}, image: example.invalid/simulated, resources: {{{}}}{}}}", name,
                     resources, more);
}

Usage generated_usage(const std::string& pod, const std::string& name, double elapsed) {
  const double ripple = 1 + 0.03 * std::sin(elapsed * 0.9) + 0.02 * std::sin(elapsed * 2.3);
  const double swell = (1 - std::cos(elapsed * 2 * std::numbers::pi / 600)) / 2;
  if (name == "proxy") return {40 * ripple, 48 * kMi};
  if (pod.starts_with("web")) return {(200 + 1800 * swell) * ripple, (300 + 300 * swell) * kMi};
  if (pod == "db-0") return {1500 * ripple, 3000 * kMi};
  if (pod.starts_with("db")) return {250 * ripple, 1000 * kMi};
  return {900 * ripple, 150 * kMi};
}

}  // namespace

Scenario generated_scenario(const std::string& prometheus_url, Instant start) {
  const std::string web = fmt::format(
      "{{containers: [{}], initContainers: [{}]}}",
      container("app", "requests: {cpu: '2', memory: 1Gi}"),
      container("proxy", "requests: {cpu: 200m, memory: 128Mi}", ", restartPolicy: Always"));
  const std::string db =
      fmt::format("{{containers: [{}]}}", container("db", "requests: {cpu: '1', memory: 2Gi}"));
  const std::string batch = fmt::format("{{containers: [{}]}}",
                                        container("worker", "limits: {cpu: 300m, memory: 256Mi}"));
  return {
      "Usage is generated: web is oversized and gets busier, db-0 works harder than its\n"
      "siblings, and batch is throttled by its limit.",
      workload("Deployment", "web", 2, web, prometheus_url) +
          workload("StatefulSet", "db", 3, db, prometheus_url) +
          workload("Deployment", "batch", 1, batch, prometheus_url),
      [start](const std::string& pod, const std::string& name, Instant at) {
        return generated_usage(pod, name, seconds(at - start));
      }};
}

Result<Scenario> trace_scenario(const std::string& path, Duration row_time,
                                const std::string& prometheus_url, Instant start) {
  const auto file =
      std::make_shared<const history::Trace>(NA_TRY(usage_files::read_usage_file(path)).front());
  const std::string pod =
      fmt::format("{{containers: [{}]}}", container("app", "requests: {cpu: 100m, memory: 128Mi}"));
  return Scenario{
      fmt::format("Usage is played from {}, one row every {}.", path, format_duration(row_time)),
      workload("Deployment", "trace", 1, pod, prometheus_url),
      [=](const std::string& /*pod*/, const std::string& /*container*/, Instant at) {
        const Usage usage = file->rows.at((at - start) / row_time % file->rows.size()).usage;
        return Usage{std::fmax(usage.cpu, 0), std::fmax(usage.memory, kMi)};
      }};
}

}  // namespace na::sandbox
