#pragma once

#include <condition_variable>
#include <functional>
#include <list>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <stop_token>
#include <string>
#include <thread>
#include <unordered_map>
#include <vector>

#include "base/time.h"

namespace na::kube {

/// A pool of workers that never runs two jobs with one key at once. Jobs that wait on the same
/// server share a lane of bounded width, so that one slow server cannot occupy every worker.
///
/// Tenants take fair turns. None may fill a lane or have more than a third of the workers, and the
/// one whose waiting jobs have so far taken the least time goes next.
class WorkQueue {
 public:
  using Job = std::function<void(const std::stop_token&)>;

  WorkQueue(size_t workers, size_t lane_width);
  ~WorkQueue() { stop(); }

  /// Stops running jobs through their token and waits for them. No other job will run.
  void stop();

  /// A job that is still waiting under `key` is replaced, and keeps its place. One without a tenant
  /// is held to the width of its lane alone.
  void add(const std::string& key, const std::string& lane, Job job,
           const std::string& tenant = "");

 private:
  struct Item {
    std::string key;
    Job job;
  };

  /// One tenant's jobs in one lane.
  struct Line {
    std::list<Item> waiting;
    size_t running = 0;
    Duration time_taken{};
  };
  using Lines = std::map<std::pair<std::string, std::string>, Line>;
  struct Place {
    Lines::iterator line;
    std::list<Item>::iterator item;
  };

  void work(const std::stop_token& stop);
  std::optional<Place> next_runnable();

  size_t most_per_tenant_;
  size_t lane_width_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  Lines lines_;                                          ///< By lane and tenant.
  std::unordered_map<std::string_view, Place> waiting_;  ///< By the items' own keys.
  std::set<std::string> running_keys_;
  std::vector<std::jthread> workers_;
};

}  // namespace na::kube
