#include "cli/run.h"

#include <array>
#include <cmath>
#include <random>
#include <set>

#include <unistd.h>

#include "base/shutdown.h"
#include "base/system.h"
#include "controllers/autoscaler/controller.h"
#include "controllers/pause/controller.h"
#include "controllers/policy/controller.h"
#include "controllers/replicas/min_replicas.h"
#include "controllers/scheduling_loop.h"
#include "controllers/ticker.h"
#include "controllers/webhook/admission_handler.h"
#include "controllers/webhook/server.h"
#include "forecast/chronos/model_clients.h"
#include "kube/leader_elector.h"

namespace na::cli {
namespace {

using Route = std::function<http::Response()>;

std::string replica_identity() {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  return fmt::format("{}_{:08x}", host.data(), std::random_device()());
}

int model_threads(const RunOptions& options) {
  return std::min(static_cast<int>(std::ceil(options.model_cpu_budget)), usable_cores());
}

std::string own_namespace(const RunOptions& options, const kube::Config& config) {
  if (!options.ns.empty()) return options.ns;
  return config.pod_namespace.empty() ? "neural-autoscaler-system" : config.pod_namespace;
}

kube::LeaderElector::Options election_options(const RunOptions& options,
                                              const kube::Config& config) {
  kube::LeaderElector::Options election{own_namespace(options, config), "neural-autoscaler",
                                        replica_identity(), options.lease};
  // The original project acts on the same autoscalers. Its Lease counts only in these namespaces,
  // or any team could stop us by making one in its own.
  std::set<std::string> namespaces{election.ns, "neural-autoscaler-system"};
  namespaces.insert_range(options.original_namespaces);
  for (const std::string& ns : namespaces)
    election.yields_to.emplace_back(ns, "d90e9ec2.plural.sh");
  return election;
}

controllers::Options controller_options(const RunOptions& options, const kube::Config& config) {
  controllers::Options controller = options.controller;
  controller.ns = own_namespace(options, config);
  controller.placeholder_image = options.placeholders.image;
  return controller;
}

std::optional<controllers::PlaceholderOptions> placeholder_options(const RunOptions& options,
                                                                   const kube::Config& config) {
  if (!options.gpu_placeholders) return std::nullopt;
  controllers::PlaceholderOptions placeholders = options.placeholders;
  if (placeholders.ns.empty()) placeholders.ns = own_namespace(options, config);
  return placeholders;
}

Result<std::optional<http::Server>> serve(std::string_view what,
                                          const std::optional<http::ListenAddress>& address,
                                          std::map<std::string, Route> routes) {
  if (!address) return std::nullopt;
  http::Server server = NA_TRY(within(
      what,
      http::Server::start({*address}, [table = std::move(routes)](const http::Incoming& request) {
        const auto route = table.find(request.path);
        return route == table.end() ? http::Response{404, "not found\n"} : route->second();
      })));
  log::info("listening", {{"for", std::string(what)}, {"port", std::to_string(server.port())}});
  return server;
}

/// Every part of the operator, in the order in which they must start.
class Operator {
 public:
  Operator(const RunOptions& options, const kube::Config& config,
           const std::optional<chronos::Model>& model)
      : model_client_(
            model ? std::make_unique<chronos::BackgroundModelClient>(
                        *model,
                        chronos::BackgroundModelClient::Options{
                            options.model_cpu_budget, model_threads(options),
                            std::bind_front(&controllers::Telemetry::count_inference, &telemetry_)})
                  : nullptr),
        elector_(options.leader_elect ? std::make_unique<kube::LeaderElector>(
                                            config, election_options(options, config))
                                      : nullptr),
        kube_(config, {options.kube_api_qps, [this] { return leading(); },
                       std::bind_front(&controllers::Telemetry::count_api_call, &telemetry_),
                       options.watch_timeout}),
        context_{controller_options(options, config),
                 cluster_,
                 kube_,
                 {http_, options.controller.prometheus_identities},
                 telemetry_,
                 model_client_.get(),
                 std::bind_front(&Operator::webhook_serves, this),
                 [this] { return leading(); }},
        admission_handler_(context_.options, cluster_, telemetry_),
        scheduling_(context_, placeholder_options(options, config), [this] { return acting(); }),
        pauses_(context_),
        minimums_(context_) {
    for (const cluster::ApiResource& resource : options.owner_resources)
      cluster_.add_owner_resource(resource);
    cluster_.watch(kube_);
    const auto acts = [this] { return acting(); };
    tickers_.push_back(controllers::start_ticking(context_.options.quick_interval(), acts,
                                                  [this](const std::stop_token& stop) {
                                                    // First, so that a pause is acknowledged with
                                                    // the minimums back.
                                                    minimums_.tick(stop);
                                                    pauses_.tick(stop);
                                                  }));
    tickers_.push_back(controllers::start_ticking(context_.options.quick_interval(), acts,
                                                  [this](const std::stop_token& stop) {
                                                    telemetry_.set_cluster(cluster_.nodes->all());
                                                    context_.change_events.flush(kube_, stop);
                                                  }));
    if (!context_.options.policies) return;
    policies_.emplace(context_);
    tickers_.push_back(controllers::start_ticking(
        std::min<Duration>(context_.options.sample_interval, 10s), acts,
        std::bind_front(&controllers::PolicyController::tick, &*policies_)));
  }

  Result<> start_webhook(const RunOptions& options, const kube::Config& config) {
    if (!options.webhook_url && options.webhook_service.empty()) return {};
    const controllers::WebhookAddress address{own_namespace(options, config),
                                              options.webhook_service, options.webhook_url};
    const auto usual = address.url ? http::ListenAddress{address.host(), address.url->port}
                                   : http::ListenAddress{"", 9443};
    webhook_ = NA_TRY(controllers::Webhook::start(
        config,
        {address, options.webhook_address.value_or(usual), options.webhook_certificate_lifetime,
         std::min<Duration>(2 * options.controller.sample_interval, 10s),
         [this] { return leading(); }},
        std::bind_front(&controllers::AdmissionHandler::answer, &admission_handler_)));
    return {};
  }

  void run(const std::stop_token& stop, Duration shutdown_timeout) {
    constexpr Duration kStandbyPoll = 100ms;
    const Duration interval = context_.options.sample_interval;
    for (Duration pause{}; sleep_for(pause, stop);) {
      const Duration started = uptime();
      follow_term();
      const bool acts = controller_ && acting();
      telemetry_.set_stale(cluster_.stale_kind().has_value());
      telemetry_.set_leader(leading());
      if (acts) controller_->tick(stop);
      pause = acts ? interval - (uptime() - started) % interval : kStandbyPoll;
    }
    log::info("stopping");
    if (controller_) controller_->shut_down(shutdown_timeout);
  }

  http::Response metrics() const {
    return {200,
            "",
            {{"Content-Type", "text/plain; version=0.0.4"}},
            std::bind_front(&controllers::Telemetry::render, &telemetry_)};
  }

  http::Response readiness() const {
    return cluster_.synced() && (!webhook_ || webhook_->settled())
               ? http::Response{200, "ok\n"}
               : http::Response{503, "reading the cluster\n"};
  }

 private:
  /// Whatever was learned before another replica led is dropped, before anything may be written.
  void follow_term() {
    const std::uint64_t term = elector_ ? elector_->term() : 1;
    if (term == term_) return;
    controller_.reset();
    if (term != 0) controller_.emplace(context_);
    term_ = term;
  }

  bool leading() const { return !elector_ || (elector_->leading() && elector_->term() == term_); }

  bool acting() const { return leading() && cluster_.synced(); }

  Result<> webhook_serves(const std::string& ns, const std::stop_token& stop) const {
    return webhook_ ? webhook_->serves(ns, stop)
                    : fail("the operator runs with neither --webhook-service nor --webhook-url");
  }

  std::atomic<std::uint64_t> term_ = 0;
  controllers::Telemetry telemetry_;
  std::unique_ptr<chronos::BackgroundModelClient> model_client_;
  std::unique_ptr<kube::LeaderElector> elector_;  // Outlives every writer.
  kube::Client kube_;
  http::Client http_;
  cluster::Cluster cluster_;
  controllers::Context context_;
  controllers::AdmissionHandler admission_handler_;
  std::unique_ptr<controllers::Webhook> webhook_;
  std::optional<controllers::AutoscalerController> controller_;
  controllers::SchedulingLoop scheduling_;
  controllers::PauseController pauses_;
  controllers::MinimumRestorer minimums_;
  std::optional<controllers::PolicyController> policies_;
  std::vector<std::jthread> tickers_;
};

}  // namespace

Result<> run_operator(const RunOptions& options) {
  keep_heap_compact();
  const ShutdownSignal shutdown;
  log::configure(options.log_level, options.log_format);
  ModelFlags model_flags = options.model;
  model_flags.options.threads = model_threads(options);
  const auto model = NA_TRY(load_model(model_flags, model::ForecastModel::kAuto));
  const kube::Config config =
      NA_TRY(kube::find_config(options.cluster.kubeconfig, options.cluster.context));
  log::info("starting", {{"version", std::string(version())},
                         {"server", config.server.text()},
                         {"model", model ? model->name() : "none"}});

  Operator running(options, config, model);
  NA_TRY(within("webhook", running.start_webhook(options, config)));
  const auto metrics = NA_TRY(
      serve("metrics", options.metrics_address, {{"/metrics", [&] { return running.metrics(); }}}));
  const auto probes = NA_TRY(serve("probes", options.health_address,
                                   {{"/healthz", [] { return http::Response{200, "ok\n"}; }},
                                    {"/readyz", [&] { return running.readiness(); }}}));
  running.run(shutdown.token(), options.shutdown_timeout);
  return {};
}

}  // namespace na::cli
