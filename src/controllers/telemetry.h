#pragma once

#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <unordered_set>

#include "api/crd/autoscaler.h"
#include "base/time.h"
#include "http/message.h"

namespace na::controllers {

/// The operator's own Prometheus metrics. Safe to share between threads.
class Telemetry {
 public:
  Telemetry();
  ~Telemetry();

  void count_api_call(std::string_view method, int status);
  void count_resize(std::string_view outcome);
  void count_rollout(std::string_view outcome);
  void count_move(std::string_view outcome);
  void set_nodes(std::int64_t planned, std::int64_t short_of_room);
  void set_cluster(const std::vector<std::shared_ptr<const model::Node>>& nodes);
  /// By namespace, for workloads that have no team label of their own.
  void set_teams(std::map<std::string, std::string> teams);
  void count_admission(std::string_view outcome);
  void count_gate_lifted();
  void count_placeholder(std::string_view event);
  void set_gpus(std::int64_t needed, std::int64_t asked);
  void count_source_failure(std::string_view source);
  void count_inference(size_t answered, size_t failed, double cpu_seconds);
  void count_checkpoint(std::string_view outcome);
  void count_postponement();
  void count_clock_jump();
  void set_stale(bool stale);
  void time_tick(Duration took);
  void count_tick(std::string_view outcome);
  void set_leader(bool leading);
  void set_pauses(size_t count);

  /// Exposes one autoscaler's figures until it is left out of `keep_only`.
  void report(const api::Autoscaler& autoscaler, const api::Status& status,
              const std::set<std::string>& problems);
  /// For an autoscaler whose turn could not be taken. Its other figures stay as they were.
  void report_not_ready(const std::string& uid);
  void keep_only(const std::unordered_set<std::string_view>& uids);

  /// In Prometheus's text format, piece by piece: a large cluster's is 20 MB.
  void render(const http::Writer& write) const;

 private:
  struct Metrics;
  std::unique_ptr<Metrics> metrics_;
};

}  // namespace na::controllers
