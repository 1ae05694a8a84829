#include "controllers/actuation/queue.h"

#include <ranges>

namespace na::controllers {

using nodes::Priority;

ActuationQueue::ActuationQueue(size_t workers) : worker_count_(workers) {
  while (workers_.size() < workers)
    workers_.emplace_back([this](const std::stop_token& stop) { work(stop); });
}

void ActuationQueue::stop() {
  for (std::jthread& worker : workers_) worker.request_stop();
  workers_.clear();
}

void ActuationQueue::add(const std::string& key, Priority priority, Job job, Duration delay) {
  const std::scoped_lock lock(mutex_);
  const Duration due = uptime() + delay;
  Items& line = line_of(priority);
  if (const auto known = waiting_.find(key); known == waiting_.end()) {
    const auto item = line.emplace(line.end(), key, std::move(job), due, priority);
    waiting_.emplace(item->key, item);
  } else {
    Item& item = *known->second;
    item.job = std::move(job);
    item.due = std::min(item.due, due);
    if (rank_of(priority) < rank_of(item.priority))
      line.splice(line.end(), line_of(std::exchange(item.priority, priority)), known->second);
  }
  ++changes_;
  changed_.notify_one();
}

std::optional<ActuationQueue::Items::iterator> ActuationQueue::next_runnable(Duration& wake_at) {
  const auto running = [&](Priority priority) {
    return static_cast<size_t>(std::ranges::count(running_ | std::views::values, priority));
  };
  const Duration now = uptime();
  for (const Priority priority : nodes::kWriteOrder) {
    if (priority != Priority::kRescue &&
        running_.size() - running(Priority::kRescue) + 1 >= worker_count_)
      break;
    if (priority == Priority::kRoutine && running(priority) + 2 >= worker_count_) break;
    Items& line = line_of(priority);
    for (auto item = line.begin(); item != line.end(); ++item) {
      if (item->due > now) wake_at = std::min(wake_at, item->due);
      if (item->due <= now && !running_.contains(item->key)) return item;
    }
  }
  return std::nullopt;
}

void ActuationQueue::work(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested()) {
    Duration wake_at = uptime() + 1h;
    const auto next = next_runnable(wake_at);
    if (!next) {
      changed_.wait_for(lock, stop, wake_at - uptime(),
                        [&, seen = changes_] { return changes_ != seen; });
      continue;
    }
    waiting_.erase((*next)->key);
    Item item = std::move(**next);
    line_of(item.priority).erase(*next);
    running_.emplace(item.key, item.priority);
    // This worker may have been the one to wait for a delayed job.
    ++changes_;
    changed_.notify_one();

    lock.unlock();
    std::exchange(item.job, nullptr)(item.priority, stop);
    lock.lock();
    running_.erase(item.key);
  }
}

}  // namespace na::controllers
