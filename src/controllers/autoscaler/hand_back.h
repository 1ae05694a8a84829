#pragma once

#include <map>
#include <mutex>
#include <stop_token>
#include <string>

#include "base/time.h"

namespace na::controllers {

struct Context;

/// Raises what we have cut from workloads that no autoscaler sizes any more. Safe to share between
/// threads.
class HandBacks {
 public:
  /// Makes a first try now. Call it before the last record of `workload`, a key, is removed, so
  /// that a crash repeats it. The autoscaler `leaving` does not count as sizing it.
  void start(Context& context, const std::string& workload, const std::string& leaving,
             const std::stop_token& stop);

  /// Leaves even the first try to `tick`.
  void add(const std::string& workload, const std::string& leaving);

  /// Tries again, for an hour: room may come, and a cut or a new pod may have been in flight.
  void tick(Context& context, const std::stop_token& stop);

 private:
  struct Job {
    std::string leaving;
    Duration added_at{};  ///< An uptime.
  };

  std::mutex mutex_;
  std::map<std::string, Job> jobs_;  ///< By workload.
};

}  // namespace na::controllers
