#include "sandbox/mixed_fleet.h"

#include <set>

#include "sandbox/fleet.h"
#include "sandbox/stand_in.h"

namespace na::sandbox {
namespace {

constexpr std::string_view kRunnerLabel = "actions.github.com/scale-set-name";

/// Manifests, and how many pods they make.
class Manifests {
 public:
  /// A pod's spec: `app` with this size, and perhaps a sidecar.
  static std::string pod(std::string_view app, std::string_view proxy = "",
                         std::string_view more = "") {
    constexpr std::string_view kContainer = "{{name: {}, image: example.invalid/simulated, {}}}";
    return fmt::format("{{containers: [{}, {}], {}}}", fmt::format(kContainer, "app", app),
                       proxy.empty() ? "" : fmt::format(kContainer, "proxy", proxy), more);
  }

  /// `owner` is an owner reference.
  void add(std::string_view version, std::string_view kind, const std::string& name,
           const std::string& spec, int pods, const std::string& owner = "",
           std::string_view labels = "") {
    text += fmt::format(
        "---\n{{apiVersion: {}, kind: {}, metadata: {{name: {}, labels: {{{}}}, ownerReferences: "
        "[{}]}}, spec: {}}}\n",
        version, kind, name, labels, owner, spec);
    pod_count += pods;
  }

  void add_replicated(std::string_view kind, const std::string& name, int replicas,
                      const std::string& spec, const std::string& owner = "") {
    add("apps/v1", kind, name,
        fmt::format("{{{0} selector: {{matchLabels: {{app: {1}}}}}, template: {{metadata: "
                    "{{labels: {{app: {1}}}}}, spec: {2}}}}}",
                    kind == "DaemonSet" ? "" : fmt::format("replicas: {},", replicas), name, spec),
        replicas, owner);
  }

  void add_hpa(std::string_view version, std::string_view kind, const std::string& name,
               int least) {
    add("autoscaling/v2", "HorizontalPodAutoscaler", name,
        fmt::format("{{scaleTargetRef: {{apiVersion: {}, kind: {}, name: {}}}, minReplicas: {}, "
                    "maxReplicas: 30, "
                    "metrics: [{{type: Resource, resource: {{name: cpu, target: {{type: "
                    "Utilization, averageUtilization: 70}}}}}}]}}",
                    version, kind, name, least),
        0);
  }

  std::string text;
  int pod_count = 0;
};

Result<std::string> add_owner(ControlPlane& plane, const std::string& ns, std::string_view version,
                              std::string_view kind, const std::string& name) {
  return apply_stand_in(
      plane,
      fmt::format("{{apiVersion: {}, kind: {}, metadata: {{name: {}}}}}", version, kind, name), ns);
}

Result<> add_services(ControlPlane& plane, const std::string& ns, Manifests& all) {
  constexpr std::string_view kProxy = "resources: {requests: {cpu: 100m, memory: 128Mi}}";
  const std::string service =
      Manifests::pod("resources: {requests: {cpu: 1, memory: 2Gi}, limits: {memory: 4Gi}}", kProxy);
  for (const std::string name : {"web", "search", "catalog"}) {
    all.add_replicated("Deployment", name, 8, service);
    all.add_hpa("apps/v1", "Deployment", name, 8);
  }
  for (const std::string name : {"mailer", "indexer"})
    all.add_replicated("Deployment", name, 4, service);
  for (const std::string name : {"checkout", "cart"})
    all.add_replicated("ReplicaSet", name + "-7c9d5b8f64", 6, service,
                       NA_TRY(add_owner(plane, ns, "argoproj.io/v1alpha1", "Rollout", name)));
  all.add_hpa("argoproj.io/v1alpha1", "Rollout", "checkout", 6);
  const std::string jvm = Manifests::pod(
      "resources: {limits: {cpu: 2, memory: 4Gi}}, env: [{name: JAVA_TOOL_OPTIONS, value: -Xmx1g}]",
      "resources: {limits: {cpu: 200m, memory: 256Mi}}");
  for (const std::string name : {"jvm-payments", "jvm-ledger", "jvm-pricing"})
    all.add_replicated("Deployment", name, 3, jvm);
  all.add_replicated(
      "DaemonSet", "agent", 2,
      Manifests::pod("resources: {requests: {cpu: 500m, memory: 1Gi}}", "",
                     "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "
                     "{nodeSelectorTerms: "
                     "[{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: "
                     "[node-1, node-2]}]}]}}}"));
  const std::string database =
      NA_TRY(add_owner(plane, ns, "postgresql.cnpg.io/v1", "Cluster", "orders"));
  for (int i = 1; i <= 3; ++i) {
    all.add("v1", "Pod", fmt::format("orders-{}", i),
            Manifests::pod("resources: {requests: {cpu: 2, memory: 4Gi}}"), 1, database);
  }
  return {};
}

Result<> add_runs(ControlPlane& plane, const std::string& ns, Manifests& all) {
  const std::string run =
      Manifests::pod("resources: {requests: {cpu: 2, memory: 4Gi}}", "", "restartPolicy: Never");
  for (const std::string name : {"report", "backup"}) {
    all.add("batch/v1", "CronJob", name,
            fmt::format("{{schedule: 0 */4 * * *, suspend: true, jobTemplate: {{spec: {{template: "
                        "{{spec: {}}}}}}}}}",
                        run),
            0);
  }
  for (int i = 0; i < 6; ++i) {
    const std::string name = fmt::format("runner-{}", i);
    all.add("v1", "Pod", name, run, 1,
            NA_TRY(add_owner(plane, ns, "actions.github.com/v1alpha1", "EphemeralRunner", name)),
            fmt::format("{}: linux", kRunnerLabel));
  }
  // Nothing can be learned of these two.
  all.add("batch/v1", "Job", "migrate", fmt::format("{{template: {{spec: {}}}}}", run), 1);
  all.add("v1", "Pod", "debug", Manifests::pod("resources: {requests: {cpu: 500m, memory: 512Mi}}"),
          1);
  return {};
}

TimeSeries constant(std::map<std::string, std::string> labels, const PodUsage& pod, double value,
                    Instant from, Instant until) {
  labels.insert({{"namespace", pod.ns}, {"pod", pod.name}});
  TimeSeries series{std::move(labels)};
  for (Instant at = from; at <= until; at += 1min) series.samples.emplace_back(at, value);
  return series;
}

/// A CronJob's run has a Job, and a runner has its label.
std::vector<TimeSeries> run_of(PodUsage pod, const std::string& cron_job, Instant from,
                               Instant until) {
  std::vector series{
      ownership("pod", pod.ns, pod.name, pod.owner_kind, pod.owner_name, from, until)};
  series.push_back(
      cron_job.empty()
          ? constant({{"__name__", "kube_pod_labels"},
                      {"label_actions_github_com_scale_set_name", "linux"}},
                     pod, 1, from, until)
          : ownership("job", pod.ns, pod.owner_name, "CronJob", cron_job, from, until));
  pod.owner_name = cron_job;
  series.append_range(history_of(pod, "app", from, until));
  return series;
}

std::vector<TimeSeries> past_runs(const std::string& ns, Instant from, Instant until) {
  std::vector<TimeSeries> series;
  for (Instant at = from; at < until - 2h; at += 4h) {
    const std::int64_t minute = at.time_since_epoch() / 1min;
    for (const std::string name : {"report", "backup"}) {
      const std::string job = fmt::format("{}-{}", name, minute);
      series.append_range(run_of({ns, job + "-x7k2p", "Job", job}, name, at, at + 40min));
    }
    const std::string runner = fmt::format("runner-{}", minute);
    series.append_range(run_of({ns, runner, "EphemeralRunner", runner}, "", at + 1h, at + 90min));
  }
  return series;
}

/// The pod came with a release at `began`, and its JVM took two cores for two minutes.
void add_jvm_start(const PodUsage& pod, Instant began, Instant until,
                   std::vector<TimeSeries>& series) {
  constexpr Duration kLength = 2min;
  for (TimeSeries& one : series) {
    if (one.labels["__name__"] != "container_cpu_usage_seconds_total" ||
        one.labels["container"] != "app")
      continue;
    const double steady = (one.samples[10].second - one.samples[0].second) / seconds(10min);
    for (auto& [at, total] : one.samples)
      total += (2 - steady) * seconds(std::min(at - began, kLength));
  }
  series.push_back(
      constant({{"__name__", "kube_pod_container_state_started"}, {"container", "app"}}, pod,
               unix_seconds(began), began, until));
  series.push_back(constant({{"__name__", "kube_pod_status_ready_time"}}, pod,
                            unix_seconds(began + kLength), began + kLength, until));
}

std::vector<TimeSeries> life_of(const PodUsage& pod, Instant from, Instant until) {
  std::vector series{
      ownership("pod", pod.ns, pod.name, pod.owner_kind, pod.owner_name, from, until)};
  for (const ContainerUsage& container : pod.containers)
    series.append_range(history_of(pod, container.name, from, until));
  return series;
}

std::vector<TimeSeries> history_with_a_release(const PodUsage& pod, Instant from, Instant until) {
  const Instant released = until - kDay;
  PodUsage earlier = pod;
  earlier.name += "-before";
  std::vector<TimeSeries> series = life_of(pod, released, until);
  add_jvm_start(pod, released, until, series);
  series.append_range(life_of(earlier, from, released));
  return series;
}

}  // namespace

Result<> deploy_mixed_fleet(ControlPlane& plane, const Nodes& nodes, const std::string& ns) {
  Manifests all;
  NA_TRY(add_services(plane, ns, all));
  NA_TRY(add_runs(plane, ns, all));
  NA_TRY(plane.apply(all.text, ns));
  NA_TRY(
      plane.kubectl({"create", "job", "report-now", "--from=cronjob/report", "--namespace", ns}));
  const auto all_run = [&] {
    return std::ranges::count_if(nodes.usage(), [&](const PodUsage& pod) {
             return pod.ns == ns && !pod.containers.empty();
           }) > all.pod_count;
  };
  return wait_until(all_run, 5min) ? Result<>() : fail("the fleet's pods did not start");
}

Result<> backfill_mixed_fleet(Prometheus& prometheus, const Nodes& nodes, const std::string& ns,
                              Duration length) {
  const Instant until = align_down(wall_clock(), 1s);
  const Instant from = until - length;
  NA_TRY(prometheus.backfill(past_runs(ns, from, until)));
  std::set<std::string> sets;
  for (const PodUsage& pod : nodes.usage()) {
    if (pod.ns != ns) continue;
    const std::string& owner = pod.owner_name;
    std::vector<TimeSeries> series;
    if (pod.owner_kind == "EphemeralRunner" || owner == "report-now") {
      series = run_of(pod, owner == "report-now" ? "report" : "", until - 20min, until);
    } else {
      series = pod.name.starts_with("jvm-") ? history_with_a_release(pod, from, until)
                                            : life_of(pod, from, until);
    }
    if (pod.owner_kind == "ReplicaSet" && sets.insert(owner).second) {
      series.push_back(ownership("replicaset", ns, owner,
                                 owner.ends_with("-7c9d5b8f64") ? "Rollout" : "Deployment",
                                 owner.substr(0, owner.rfind('-')), from, until));
    }
    NA_TRY(prometheus.backfill(series));
  }
  return {};
}

}  // namespace na::sandbox
