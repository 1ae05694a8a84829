#include "scan/prometheus.h"

#include <fmt/ranges.h>

#include "base/system.h"
#include "base/text.h"
#include "kube/with_headers.h"
#include "scan/openshift.h"
#include "scan/retrying_transport.h"
#include "sources/prometheus/aws.h"

namespace na::scan {
namespace {

constexpr std::string_view kGiveUrl =
    "give --prometheus-url, for example of a `kubectl port-forward`";

/// The tenant is the one header that is known to be no secret, and so may go in a manifest.
bool names_only_a_tenant(const http::Headers& headers) {
  return headers.size() == headers.count("x-scope-orgid");
}

Result<std::shared_ptr<sources::Identity>> identity_for(const PrometheusFlags& flags,
                                                        const http::Url& url) {
  std::shared_ptr<sources::Identity> identity;
  if (!flags.token_file.empty()) {
    identity = sources::token_from_file(flags.token_file);
  } else if (!flags.token_command.empty()) {
    identity = sources::token_from_command(flags.token_command);
  } else if (!flags.sigv4_region.empty()) {
    identity = sources::aws_identity(flags.sigv4_region);
  } else if (const auto region = sources::aws_region_of(url)) {
    identity = sources::aws_identity(*region);
  }
  // Now, so that a login does not have to share the terminal with a progress bar.
  if (identity) NA_TRY(identity->credential(wall_clock()));
  return identity;
}

Result<Prometheus> at_url(const PrometheusFlags& flags, const http::Url& url, http::Client& http) {
  sources::Endpoint endpoint{url, flags.headers};
  if (!flags.ca_file.empty()) endpoint.tls.ca = NA_TRY(read_file(flags.ca_file));
  endpoint.identity = NA_TRY(identity_for(flags, url));
  if (endpoint.identity) endpoint.headers.erase("authorization");
  if (const auto sent = endpoint.headers.find("authorization"); sent != endpoint.headers.end())
    endpoint.secrets.emplace_back(split(sent->second, ' ').back());
  const bool open_to_pods = !url.is_loopback() && names_only_a_tenant(endpoint.headers) &&
                            endpoint.tls.ca.empty() && !endpoint.identity;
  return Prometheus{
      sources::PrometheusApi(with_retries(sources::direct_transport(http, endpoint, {})),
                             endpoint.secrets),
      flags.dialect,
      url.text(),
      open_to_pods ? url.text() : "",
      flags.delay,
      open_to_pods ? endpoint.headers : http::Headers()};
}

/// Reaches Services from outside their cluster.
class ServiceAccess {
 public:
  ServiceAccess(const PrometheusFlags& flags, kube::Client& kube, http::Client& http)
      : flags_(flags), kube_(kube), http_(http) {}

  Result<> check_headers() const {
    for (const auto& [name, value] : flags_.headers) {
      if (name == "authorization" || name == "host" || name.starts_with("impersonate-"))
        return fail("the API server does not pass on the header {}; {}", excerpt(name), kGiveUrl);
    }
    return {};
  }

  Result<sources::Transport> transport_to(const Service& service) const {
    if (service.is_openshift_monitoring()) return through_route(service);
    if (flags_.headers.empty()) return through_api_server(service, kube_, nullptr);
    const kube::Config config = NA_TRY(flags_.find_cluster());
    const auto own = std::make_shared<kube::Client>(
        config, kube::with_headers({100}, {flags_.headers.begin(), flags_.headers.end()}));
    return through_api_server(service, *own, own);
  }

  Prometheus at(const Service& service, sources::Transport transport) const {
    const bool open_to_pods =
        !service.tls && !service.is_openshift_monitoring() && names_only_a_tenant(flags_.headers);
    return {sources::PrometheusApi(with_retries(std::move(transport))),
            flags_.dialect,
            "Service " + service.text(),
            open_to_pods ? service.url_in_cluster() : "",
            flags_.delay,
            open_to_pods ? flags_.headers : http::Headers()};
  }

 private:
  /// By GET, since through the proxy a POST would take the right to create. It keeps `owner` alive.
  static sources::Transport through_api_server(const Service& service, kube::Client& kube,
                                               std::shared_ptr<kube::Client> owner) {
    auto get = [&kube, kept = std::move(owner), base = service.proxy_path()](
                   std::string_view path,
                   const http::Parameters& parameters) -> Result<http::Response> {
      http::Response response = NA_TRY(kube.relay(
          {.path = base + std::string(path), .parameters = parameters, .timeout = 1min}));
      if (response.status != kube::kForbidden) return response;
      return fail("you may not get services/proxy there (HTTP 403)");
    };
    return sources::with_thanos_parameters(std::move(get));
  }

  Result<sources::Transport> through_route(const Service& service) const {
    sources::Endpoint endpoint =
        NA_TRY(openshift_route(service, kube_, NA_TRY(flags_.find_cluster()), http_));
    endpoint.headers = flags_.headers;
    return sources::direct_transport(http_, std::move(endpoint), {});
  }

  const PrometheusFlags& flags_;
  kube::Client& kube_;
  http::Client& http_;
};

/// The first that has containers' usage, or failing that the first that answers.
Result<Prometheus> discover(const PrometheusFlags& flags, kube::Client& kube,
                            const ServiceAccess& access) {
  constexpr size_t kMostTried = 8;
  const auto services = find_services(kube);
  if (!services)
    return fail("cannot look for a Prometheus: {}; {}", services.error().message, kGiveUrl);
  // Over a window, as a bare selector finds nothing if samples are five minutes late.
  const std::string query =
      fmt::format("count(count_over_time({}[15m]))",
                  sources::all_containers(sources::kUsageMetrics.memory, flags.dialect));
  std::optional<Prometheus> answering;
  std::vector<std::string> failures;
  for (const Service& service : *services | std::views::take(kMostTried)) {
    const auto transport = access.transport_to(service);
    const auto answer = transport.and_then([&](const sources::Transport& one) {
      return sources::PrometheusApi(one).instant(query, wall_clock() - flags.delay.value_or(0s));
    });
    if (answer && !answer->empty()) return access.at(service, *transport);
    // Only a server that has the series can find them too many.
    if (transport && !answer && sources::failure_of(answer.error()) == sources::Failure::kTooLarge)
      return access.at(service, *transport);
    if (answer && !answering) answering = access.at(service, *transport);
    if (!answer) failures.push_back(fmt::format("{}: {}", service.text(), answer.error().message));
  }
  if (answering) return *std::move(answering);
  if (failures.empty())
    return fail("no Service in the cluster looks like a Prometheus; {}", kGiveUrl);
  return fail("no Prometheus answers through the API server ({}); {}", fmt::join(failures, "; "),
              kGiveUrl);
}

}  // namespace

Result<Prometheus> open_prometheus(const PrometheusFlags& flags, kube::Client& kube,
                                   http::Client& http) {
  if (flags.url) return at_url(flags, *flags.url, http);
  const ServiceAccess access(flags, kube, http);
  NA_TRY(access.check_headers());
  if (!flags.service) return discover(flags, kube, access);
  return access.at(*flags.service,
                   NA_TRY(within(flags.service->text(), access.transport_to(*flags.service))));
}

Result<std::optional<Coverage>> measure_coverage(const Prometheus& prometheus, Duration wanted,
                                                 Instant now) {
  constexpr Duration kWindow = 30min;
  const std::string series =
      sources::all_containers(sources::kUsageMetrics.memory, prometheus.dialect);
  const auto samples_at = [&](Instant at) -> Result<double> {
    const auto found = NA_TRY(prometheus.api.instant(
        fmt::format("max(count_over_time({}[{}]))", series, format_duration(kWindow)), at));
    return found.empty() || found.front().points.empty() ? 0 : found.front().points.front().value;
  };
  std::optional<Coverage> coverage;
  double most_samples = 0;
  // One more probe follows the first hit, which may have caught only the beginning of a series.
  for (Duration age = wanted;; age = age > kWindow ? age / 2 : 0s) {
    const double samples = NA_TRY(samples_at(now - std::max<Duration>(age - age / 20, 0s)));
    most_samples = std::max(most_samples, samples);
    if (coverage) break;
    if (samples > 0) coverage = {age};
    if (age == 0s) break;
  }
  if (coverage && most_samples > 1) {
    coverage->scrape_interval = std::chrono::round<std::chrono::seconds>(kWindow / most_samples);
  }
  return coverage;
}

}  // namespace na::scan
