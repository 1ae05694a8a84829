#pragma once

#include <mutex>

#include "backtest/workload_backtest.h"
#include "cluster/cluster.h"
#include "http/server.h"
#include "report/fleet.h"
#include "sandbox/sandbox.h"

namespace na::sandbox {

/// Serves the HTML report on loopback, with the running operator's real requests as ours.
class LiveReport {
 public:
  static Result<std::unique_ptr<LiveReport>> start(Sandbox& sandbox);

  std::string url() const { return fmt::format("http://127.0.0.1:{}/", server_->port()); }

  /// Takes one sample.
  void update();

 private:
  explicit LiveReport(Sandbox& sandbox) : sandbox_(sandbox) {}

  http::Response answer(const http::Incoming& request);

  Sandbox& sandbox_;
  cluster::Cluster cluster_;
  std::map<std::string, backtest::WorkloadBacktest> backtests_;
  std::mutex mutex_;
  report::Fleet fleet_{.title = "Warming up", .live = true};
  std::optional<http::Server> server_;
};

}  // namespace na::sandbox
