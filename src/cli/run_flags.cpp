#include "cli/run_flags.h"

#include "api/crd/policy.h"
#include "cli/run.h"
#include "cli/shared_flags.h"

namespace na::cli {
namespace {

using model::Resource;

Result<std::optional<http::ListenAddress>> parse_bind_address(const std::string& text) {
  if (text == "0") return std::nullopt;
  return http::ListenAddress::parse(text);
}

Result<std::vector<http::Url>> parse_urls(const std::string& list) {
  std::vector<http::Url> urls;
  for (const std::string_view text : split(list, ','))
    urls.push_back(NA_TRY(http::Url::parse(trim(text))));
  return urls;
}

Result<double> parse_cores(const std::string& text) {
  const double cores = NA_TRY(Quantity::parse(text)).real();
  if (cores < 0.001 || cores > 1024) return fail("must be from 1m to 1024");
  return cores;
}

Result<http::Url> parse_webhook_url(const std::string& text) {
  http::Url url = NA_TRY(http::Url::parse(text));
  if (url.scheme != "https") return fail("must begin with https://");
  return url;
}

void add_logging(Flags& flags, RunOptions& options) {
  const auto level = [](const std::string& text) {
    return number_within(0, 100)(text).transform(
        [](int number) { return number > 0 ? log::Level::kDebug : log::Level::kInfo; });
  };
  flags.add("-v,--verbose", "LEVEL", options.log_level, level, "Add debug logs; -v 0 does not")
      .implying("1");
  static constexpr auto kFormats = std::to_array<EnumName<log::Format>>({
      {log::Format::kJson, "json"},
      {log::Format::kText, "text"},
  });
  flags.add("--log-format", "FORMAT", options.log_format, one_of(kFormats),
            "json (the default) or text");
}

void add_replacement(Flags& flags, RunOptions& options) {
  controllers::Options& controller = options.controller;
  flags.add_text("--webhook-service", "NAME", options.webhook_service,
                 "Serve and register the webhook, behind port 443 of this Service");
  flags.add("--webhook-url", "URL", options.webhook_url, parse_webhook_url,
            "The same outside a cluster, at https://HOST:PORT");
  flags.add("--webhook-bind-address", "ADDRESS", options.webhook_address,
            http::ListenAddress::parse, "Default: the URL's host and port, else :9443");
  flags.add("--webhook-certificate-lifetime", "DURATION", options.webhook_certificate_lifetime,
            duration_of_at_least(2s), "It is renewed at half of this. Default: 30d");
  flags.add("--max-concurrent-rollouts", "N", controller.max_concurrent_rollouts,
            number_within(0, 100'000), "In the whole cluster; 0 allows none. Default: 3");
  flags.add("--max-concurrent-moves", "N", controller.max_concurrent_moves,
            number_within(0, 100'000),
            "The workloads whose pods may be moving at once; 0 allows no eviction. Default: 10");
  flags.add("--move-timeout", "DURATION", controller.move_timeout, duration_of_at_least(1s),
            "How long a move may wait for room. Default: 10m");
  flags.add("--resize-timeout", "DURATION", controller.resize_timeout, duration_of_at_least(100ms),
            "How long a pod may wait for a size in place. Default: 5m");
  flags.add("--rollout-timeout", "DURATION", controller.rollout_timeout, duration_of_at_least(1s),
            "How long a StatefulSet's or DaemonSet's rollout may make no progress. Default: 10m");
}

void add_scheduling(Flags& flags, RunOptions& options) {
  controllers::PlaceholderOptions& own = options.placeholders;
  const auto memory = amount_above_zero(Resource::kMemory);
  flags.add_switch("--pod-groups", options.controller.pod_groups,
                   "Gate and release the members of GatedPodGroups. On unless =false");
  flags.add_switch("--gpu-placeholders", options.gpu_placeholders,
                   "Show node autoscalers the demand of pods that share GPUs");
  flags.add_text("--placeholder-namespace", "NAME", own.ns, "Default: the operator's own");
  flags.add_text("--scheduler-name", "NAME", own.scheduler,
                 "The scheduler of pods that share GPUs. Default: " + own.scheduler);
  flags.add_text("--placeholder-image", "IMAGE", own.image, "A pause image. Default: " + own.image);
  flags.add("--placeholder-max-gpus", "N", own.rules.most_gpus, number_within(0, 100'000),
            "The most GPUs asked for at once. Default: 64");
  flags.add("--placeholder-timeout", "DURATION", own.rules.timeout, duration_of_at_least(1s),
            "How long a placeholder waits for a node. Default: 20m");
  flags.add("--placeholder-settle-time", "DURATION", own.rules.settle_time,
            duration_of_at_least(100ms),
            "How long the scheduler gets to use a freed GPU. Default: 10s");
  flags.add("--placeholder-gpu-memory", "SIZE", own.card, memory,
            "A card's size where no node shows it. Default: 16Gi");
  flags.add("--placeholder-node-cpu", "CORES", own.node.cpu, amount_above_zero(Resource::kCpu),
            "A GPU node's room where none shows it. Default: 15");
  flags.add("--placeholder-node-memory", "SIZE", own.node.memory, memory,
            "The same for memory. Default: 56Gi");
}

void add_process(Flags& flags, RunOptions& options) {
  flags.add("--kube-api-qps", "N", options.kube_api_qps, number_within(0.1, 1e6),
            "The most calls a second to the API server. Default: 50");
  flags.add("--watch-timeout", "DURATION", options.watch_timeout, duration_of_at_least(1s),
            "How long each watch lasts; three times this in silence is stale. Default: 1m");
  flags.add(
      "--checkpoint-interval", "DURATION", options.controller.checkpoint_interval,
      duration_of_at_least(0s),
      "How often each autoscaler's state is saved; 0 for never. Default: 30 sample intervals");
  flags.add("--shutdown-timeout", "DURATION", options.shutdown_timeout, duration_of_at_least(0s),
            "How long to go on saving state after SIGTERM. Default: 20s");
  flags.add_switch("--leader-elect", options.leader_elect, "Act only while holding a Lease");
  flags.add("--leader-elect-lease-duration", "DURATION", options.lease, duration_of_at_least(1s),
            "How long a silent leader keeps the Lease. Default: 15s");
  flags.add_repeated(
      "--original-namespace", "NAME",
      [&into = options.original_namespaces](const std::string& text) -> Result<> {
        into.push_back(NA_TRY(parse_namespace(text)));
        return {};
      },
      "Stand by while pluralsh/neural-autoscaler leads there, as in our own namespace");
  flags.add("--metrics-bind-address", "ADDRESS", options.metrics_address, parse_bind_address,
            "For /metrics; 0 for none. Default: :8080");
  flags.add("--health-probe-bind-address", "ADDRESS", options.health_address, parse_bind_address,
            "For /healthz and /readyz; 0 for none. Default: :8081");
}

}  // namespace

Action define_run(Flags& flags) {
  const auto options = std::make_shared<RunOptions>();
  controllers::Options& controller = options->controller;
  add_cluster(flags, options->cluster);
  flags.add("--namespace", "NAME", options->ns, parse_namespace,
            "The operator's own. Default: the pod's, else neural-autoscaler-system");
  flags.add("--sample-interval", "DURATION", controller.sample_interval, duration_of_at_least(10ms),
            "The time between ticks. Default: 20s");
  flags.add_switch("--dry-run", controller.dry_run, "Recommend only, whatever the autoscalers say");
  flags.add_switch("--policies", controller.policies,
                   "Keep the autoscalers of NeuralAutoscalerPolicies. On unless =false");
  flags.add_switch(
      "--start-up-boost", controller.start_up_boost,
      "Give starting containers more CPU, which takes the right to patch pods. On unless =false");
  flags.add_switch("--patch-min-replicas", controller.patch_min_replicas,
                   "Let replicasAhead raise the minReplicas of an HPA that is not KEDA's");
  flags.add("--team-label", "LABEL", controller.team_label, api::parse_label_key,
            "The label of a workload or its namespace that names its team. Default: team");
  flags.add_switch("--allow-cross-namespace", controller.allow_cross_namespace,
                   "Let an autoscaler read and resize a workload in another namespace");
  flags.add("--allowed-prometheus-urls", "URLS", controller.allowed_prometheus_urls, parse_urls,
            "Comma-separated base URLs that autoscalers may query. Default: any");
  flags.add_repeated(
      "--prometheus-identity", "url=URL,...",
      [&into = controller.prometheus_identities](const std::string& text) -> Result<> {
        sources::ListedServer server = NA_TRY(sources::ListedServer::parse(text));
        if (find_listed(into, server.url) != nullptr)
          return fail("{} is listed twice", server.url.text());
        into.push_back(std::move(server));
        return {};
      },
      "Sign in to exactly this URL as the operator, by sigv4-region= or token-file=. It also "
      "takes ca-file= and tenant=");
  flags.add_repeated(
      "--owner-resource", "GROUP/VERSION/PLURAL",
      [&into = options->owner_resources](const std::string& text) -> Result<> {
        into.push_back(NA_TRY(cluster::ApiResource::parse(text)));
        return {};
      },
      "Watch a custom kind that stands between a targetRef and its pods");
  add_process(flags, *options);
  add_replacement(flags, *options);
  add_scheduling(flags, *options);
  add_model(flags, options->model);
  flags.add("--model-cpu-budget", "CORES", options->model_cpu_budget, parse_cores,
            "The cores that the neural model may use on average. Default: 250m");
  add_logging(flags, *options);
  flags.set_example("run --context staging --dry-run --log-format text");
  return [options] { return run_operator(*options); };
}

}  // namespace na::cli
