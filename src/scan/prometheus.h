#pragma once

#include "scan/discovery.h"
#include "sources/prometheus/api.h"
#include "sources/prometheus/promql.h"

// How a command reaches a Prometheus.
namespace na::scan {

struct PrometheusFlags {
  std::optional<http::Url> url;
  std::optional<Service> service;  ///< With neither, one is looked for.
  http::Headers headers;
  std::string token_file;
  std::string ca_file;
  sources::Dialect dialect{.matchers_setting = "--prometheus-matcher NAME=VALUE"};
  std::optional<Duration> delay;
  std::string token_command;
  std::string sigv4_region;
  /// The command's kubeconfig, for a connection with other headers or to an OpenShift Route.
  std::function<Result<kube::Config>()> find_cluster;

  bool given() const { return url || service; }
};

struct Prometheus {
  sources::PrometheusApi api;
  sources::Dialect dialect;
  std::string name;
  std::string url_for_operator;  ///< Empty unless a pod could reach it as we do.
  std::optional<Duration> delay;
  http::Headers headers_for_operator;
};

/// The clients must outlive the result.
Result<Prometheus> open_prometheus(const PrometheusFlags& flags, kube::Client& kube,
                                   http::Client& http);

/// How much of the containers' history a server has.
struct Coverage {
  Duration reach{};  ///< It has at least this much, and perhaps up to twice that.
  Duration scrape_interval{};
};

/// From a few instant queries. Nothing if it has no container's usage at all.
Result<std::optional<Coverage>> measure_coverage(const Prometheus& prometheus, Duration wanted,
                                                 Instant now);

}  // namespace na::scan
