#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/process.h"
#include "http/client.h"
#include "http/server.h"
#include "sandbox/host.h"
#include "sandbox/nodes.h"
#include "sandbox/remote_write.h"

namespace na::sandbox {

/// A real Prometheus on loopback.
class Prometheus {
 public:
  static Result<std::unique_ptr<Prometheus>> start(const std::vector<std::string>& flags = {});

  const std::string& url() const { return url_; }

  /// Samples may be up to 15 days old, but each series must come in order of time.
  Result<> backfill(const std::vector<TimeSeries>& series);

  /// From now on, scrapes the nodes every second, as it would cAdvisor and kube-state-metrics.
  /// `more` gives further lines for each scrape.
  Result<> scrape(const Nodes& nodes, const std::function<std::string()>& more = {});

  /// `config` is the whole configuration file.
  Result<> reconfigure(const std::string& config);

 private:
  Prometheus() = default;

  Scratch files_;
  std::string url_;
  http::Client http_;
  std::optional<http::Server> exporter_;
  std::optional<Process> process_;
};

}  // namespace na::sandbox
