#include "kube/work_queue.h"

#include <algorithm>
#include <utility>

#include <sys/resource.h>

namespace na::kube {

WorkQueue::WorkQueue(size_t workers, size_t lane_width)
    : most_per_tenant_(std::max<size_t>(workers / 3, 1)), lane_width_(lane_width) {
  while (workers_.size() < workers) {
    workers_.emplace_back([this](const std::stop_token& stop) { work(stop); });
  }
}

void WorkQueue::stop() {
  for (std::jthread& worker : workers_) worker.request_stop();
  workers_.clear();
}

void WorkQueue::add(const std::string& key, const std::string& lane, Job job,
                    const std::string& tenant) {
  const std::scoped_lock lock(mutex_);
  const auto into = lines_.try_emplace({lane, tenant}).first;
  std::list<Item>& items = into->second.waiting;
  if (const auto known = waiting_.find(key); known == waiting_.end()) {
    const auto item = items.emplace(items.end(), key, std::move(job));
    waiting_.emplace(item->key, Place{into, item});
  } else {
    Place& place = known->second;
    place.item->job = std::move(job);
    if (place.line != into) items.splice(items.end(), place.line->second.waiting, place.item);
    place.line = into;
  }
  changed_.notify_one();
}

std::optional<WorkQueue::Place> WorkQueue::next_runnable() {
  std::erase_if(lines_, [](const auto& entry) {
    return entry.second.running == 0 && entry.second.waiting.empty();
  });
  std::map<std::string_view, size_t> in_lane;
  std::map<std::string_view, size_t> of_tenant;
  for (const auto& [names, line] : lines_) {
    if (line.running == 0) continue;
    in_lane[names.first] += line.running;
    of_tenant[names.second] += line.running;
  }
  std::optional<Place> best;
  std::tuple<size_t, size_t, Duration> best_rank;
  for (auto line = lines_.begin(); line != lines_.end(); ++line) {
    const auto& [lane, tenant] = line->first;
    auto& [items, running, time_taken] = line->second;
    const bool has_its_share =
        !tenant.empty() &&
        (running >= std::max<size_t>(lane_width_ - 1, 1) || of_tenant[tenant] >= most_per_tenant_);
    const std::tuple rank(in_lane[lane], running, time_taken);
    if (has_its_share || in_lane[lane] >= lane_width_ || (best && rank >= best_rank)) continue;
    const auto item = std::ranges::find_if(
        items, [&](const Item& one) { return !running_keys_.contains(one.key); });
    if (item == items.end()) continue;
    best = {line, item};
    best_rank = rank;
  }
  return best;
}

void WorkQueue::work(const std::stop_token& stop) {
  // On Linux this lowers the one thread, so that whoever waits on an answer goes first.
  setpriority(PRIO_PROCESS, 0, 5);
  std::unique_lock lock(mutex_);
  std::optional<Place> next;
  while (changed_.wait(lock, stop, [&] { return (next = next_runnable()).has_value(); }) &&
         !stop.stop_requested()) {
    Line& line = next->line->second;
    waiting_.erase(next->item->key);
    Item item = std::move(*next->item);
    line.waiting.erase(next->item);
    running_keys_.insert(item.key);
    ++line.running;

    lock.unlock();
    const Duration started = uptime();
    std::exchange(item.job, nullptr)(stop);
    lock.lock();

    running_keys_.erase(item.key);
    --line.running;
    line.time_taken += uptime() - started;
    changed_.notify_all();  // Freeing a key, a lane and a share can release several jobs.
  }
}

}  // namespace na::kube
