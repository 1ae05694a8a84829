#pragma once

#include <string>
#include <vector>

#include "base/log.h"
#include "base/result.h"
#include "cli/cluster_flags.h"
#include "cli/model_flags.h"
#include "controllers/context.h"
#include "controllers/gpu/options.h"
#include "http/server.h"

namespace na::cli {

struct RunOptions {
  ClusterFlags cluster;
  std::string ns;
  controllers::Options controller;
  std::vector<cluster::ApiResource> owner_resources;
  double kube_api_qps = 50;
  ModelFlags model;
  double model_cpu_budget = 0.25;
  bool leader_elect = false;
  Duration lease = 15s;
  std::vector<std::string> original_namespaces;
  Duration watch_timeout = 1min;
  Duration shutdown_timeout = 20s;
  std::optional<http::ListenAddress> metrics_address = http::ListenAddress{"", 8080};
  std::optional<http::ListenAddress> health_address = http::ListenAddress{"", 8081};
  bool gpu_placeholders = false;
  controllers::PlaceholderOptions placeholders;
  std::string webhook_service;
  std::optional<http::Url> webhook_url;
  std::optional<http::ListenAddress> webhook_address;
  Duration webhook_certificate_lifetime = 30 * kDay;
  log::Level log_level = log::Level::kInfo;
  log::Format log_format = log::Format::kJson;
};

/// The operator. Returns when it is told to stop, or cannot start.
Result<> run_operator(const RunOptions& options);

}  // namespace na::cli
