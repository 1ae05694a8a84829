#include "scan/prometheus.h"

#include <fmt/ranges.h>

#include "base/system.h"
#include "base/text.h"
#include "scan/retrying_transport.h"

namespace na::scan {
namespace {

constexpr std::string_view kGiveUrl =
    "give --prometheus-url, for example of a `kubectl port-forward`";

/// By GET, since through the proxy a POST would take the right to create.
sources::Transport through_api_server(kube::Client& kube, const Service& service) {
  auto get = [&kube, base = service.proxy_path()](
                 std::string_view path,
                 const http::Parameters& parameters) -> Result<http::Response> {
    http::Response response = NA_TRY(
        kube.relay({.path = base + std::string(path), .parameters = parameters, .timeout = 1min}));
    if (response.status != kube::kForbidden) return response;
    return fail("you may not get services/proxy there (HTTP 403)");
  };
  return sources::with_thanos_parameters(std::move(get));
}

Prometheus at_service(const PrometheusFlags& flags, kube::Client& kube, const Service& service) {
  return {sources::PrometheusApi(with_retries(through_api_server(kube, service))), flags.dialect,
          "Service " + service.text(), service.tls ? "" : service.url_in_cluster(), flags.delay};
}

Result<Prometheus> at_url(const PrometheusFlags& flags, http::Client& http) {
  sources::Endpoint endpoint{*flags.url, flags.headers};
  if (!flags.ca_file.empty()) endpoint.tls.ca = NA_TRY(read_file(flags.ca_file));
  if (!flags.token_file.empty()) {
    const std::string token(trim(NA_TRY(read_file(flags.token_file))));
    endpoint.headers["authorization"] =
        lower_case(token).starts_with("bearer ") ? token : "Bearer " + token;
  }
  if (const auto sent = endpoint.headers.find("authorization"); sent != endpoint.headers.end())
    endpoint.secrets.emplace_back(split(sent->second, ' ').back());
  const bool open_to_pods =
      !endpoint.url.is_loopback() && endpoint.headers.empty() && endpoint.tls.ca.empty();
  return Prometheus{
      sources::PrometheusApi(with_retries(sources::direct_transport(http, endpoint, {})),
                             endpoint.secrets),
      flags.dialect, endpoint.url.text(), open_to_pods ? endpoint.url.text() : "", flags.delay};
}

/// The first that has containers' usage, or failing that the first that answers.
Result<Prometheus> discover(const PrometheusFlags& flags, kube::Client& kube) {
  constexpr size_t kMostTried = 8;
  const auto services = find_services(kube);
  if (!services)
    return fail("cannot look for a Prometheus: {}; {}", services.error().message, kGiveUrl);
  // Over a window, as a bare selector finds nothing if samples are five minutes late.
  const std::string query =
      fmt::format("count(count_over_time({}[15m]))",
                  sources::all_containers(sources::kUsageMetrics.memory, flags.dialect));
  std::optional<Service> answering;
  std::vector<std::string> failures;
  for (const Service& service : *services | std::views::take(kMostTried)) {
    const auto answer = sources::PrometheusApi(through_api_server(kube, service))
                            .instant(query, wall_clock() - flags.delay.value_or(0s));
    if (answer && !answer->empty()) return at_service(flags, kube, service);
    // Only a server that has the series can find them too many.
    if (!answer && sources::failure_of(answer.error()) == sources::Failure::kTooLarge)
      return at_service(flags, kube, service);
    if (answer && !answering) answering = service;
    if (!answer) failures.push_back(fmt::format("{}: {}", service.text(), answer.error().message));
  }
  if (answering) return at_service(flags, kube, *answering);
  if (failures.empty())
    return fail("no Service in the cluster looks like a Prometheus; {}", kGiveUrl);
  return fail("no Prometheus answers through the API server ({}); {}", fmt::join(failures, "; "),
              kGiveUrl);
}

}  // namespace

Result<Prometheus> open_prometheus(const PrometheusFlags& flags, kube::Client& kube,
                                   http::Client& http) {
  if (flags.url) return at_url(flags, http);
  return flags.service ? at_service(flags, kube, *flags.service) : discover(flags, kube);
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
