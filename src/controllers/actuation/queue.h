#pragma once

#include <condition_variable>
#include <functional>
#include <list>
#include <mutex>
#include <set>
#include <thread>
#include <unordered_map>

#include "nodes/priority.h"

namespace na::controllers {

/// The one queue for writes to workloads, across all of them, in the order of nodes::kWriteOrder.
///
/// It holds who wants to write, and not what: a job decides again when its turn comes. So nothing
/// that is written has gone stale in here, and ten thousand waiting workloads take little memory.
/// Two jobs with one key never run at once. Safe to share between threads.
class ActuationQueue {
 public:
  using Job = std::function<void(nodes::Priority granted, const std::stop_token&)>;

  /// One worker is kept for rescues, and another for what is not routine, so `workers` is at
  /// least 3.
  explicit ActuationQueue(size_t workers);
  ~ActuationQueue() { stop(); }

  /// Stops running jobs through their token and waits for them. No other job will run.
  void stop();

  /// A job that is still waiting under `key` is replaced. It keeps its place, unless `priority` or
  /// `delay` brings it forward.
  void add(const std::string& key, nodes::Priority priority, Job job, Duration delay = {});

 private:
  struct Item {
    std::string key;
    Job job;
    Duration due{};  ///< An uptime.
    nodes::Priority priority{};
  };
  using Items = std::list<Item>;

  void work(const std::stop_token& stop);
  /// Otherwise it lowers `wake_at` to when the first that is delayed will be due.
  std::optional<Items::iterator> next_runnable(Duration& wake_at);
  Items& line_of(nodes::Priority priority) { return lines_.at(rank_of(priority)); }

  size_t worker_count_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::uint64_t changes_ = 0;
  std::array<Items, nodes::kWriteOrder.size()> lines_;
  std::unordered_map<std::string_view, Items::iterator> waiting_;  ///< By the items' own keys.
  std::map<std::string, nodes::Priority> running_;
  std::vector<std::jthread> workers_;
};

}  // namespace na::controllers
