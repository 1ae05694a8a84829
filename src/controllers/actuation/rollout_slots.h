#pragma once

#include <mutex>
#include <set>
#include <string>
#include <unordered_set>

namespace na::controllers {

/// The autoscalers, by UID, that have a rollout under way. Safe to share between threads.
class RolloutSlots {
 public:
  /// Fails if `most` others are under way.
  bool try_take(const std::string& uid, size_t most) {
    const std::scoped_lock lock(mutex_);
    if (!holders_.contains(uid) && holders_.size() >= most) return false;
    holders_.insert(uid);
    return true;
  }

  /// For a rollout that is a fact, whatever the cap.
  void set(const std::string& uid, bool rolling) {
    const std::scoped_lock lock(mutex_);
    rolling ? (void)holders_.insert(uid) : (void)holders_.erase(uid);
  }

  void keep_only(const std::unordered_set<std::string_view>& uids) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(holders_, [&](const std::string& uid) { return !uids.contains(uid); });
  }

 private:
  std::mutex mutex_;
  std::set<std::string> holders_;
};

}  // namespace na::controllers
