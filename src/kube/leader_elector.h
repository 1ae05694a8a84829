#pragma once

#include <atomic>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

#include "base/time.h"
#include "kube/client.h"

namespace na::kube {

/// Competes for a Lease on its own thread, and hands it back when destroyed.
class LeaderElector {
 public:
  struct LeaseName {
    std::string ns;
    std::string name;
  };

  struct Options {
    std::string ns;
    std::string name;
    std::string identity;
    Duration lease = 15s;
    /// Of other programs that do the same work. We do not lead while one of these is held.
    std::vector<LeaseName> yields_to;
  };

  /// It has a client of its own, so that renewals never queue behind other calls.
  LeaderElector(const Config& config, Options options);

  /// Turns false by the clock alone, well before another replica may take over, so a process
  /// that was frozen wakes up as a follower.
  bool leading() const { return uptime() < leading_until_.load(); }

  /// Differs after anyone else has held the Lease, and is 0 while they do.
  std::uint64_t term() const { return term_; }

 private:
  /// Expiry is timed from when we saw the Lease change, so the holder's clock need not agree.
  struct Observation {
    std::string version;
    Duration at{};

    bool held_by_another(json::View lease, std::string_view identity);
  };

  struct Rival {
    LeaseName lease;
    Observation seen;
    bool held = false;
  };

  void campaign(const std::stop_token& stop);
  Result<> acquire_or_renew(const std::stop_token& stop);
  void look_at(Rival& rival, const std::stop_token& stop);
  Result<> release();
  Call call(std::string method) const;

  Options options_;
  Client client_;
  Observation seen_;
  std::atomic<Duration> leading_until_;
  std::uint64_t terms_ = 0;
  std::atomic<std::uint64_t> term_ = 0;
  std::jthread thread_;
};

}  // namespace na::kube
