#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "base/text.h"
#include "base/time.h"
#include "json/view.h"

namespace na::kube {

/// What a watch keeps up to date.
class Store {
 public:
  virtual ~Store() = default;

  /// Between these two calls every live object is `put`; whatever was not is gone.
  virtual void begin_list() = 0;
  virtual void end_list() = 0;

  virtual void put(json::View object) = 0;
  virtual void erase(json::View object) = 0;

  /// Whether a whole list has been read.
  bool synced() const { return synced_; }
  void mark_synced() { synced_ = true; }

  /// Whether its watch has been silent or failing for so long that it may be out of date.
  bool stale() const { return uptime() > trusted_until_.load(); }
  void trust_until(Duration uptime) { trusted_until_ = uptime; }

 private:
  std::atomic<bool> synced_ = false;
  std::atomic<Duration> trusted_until_ = Duration::max();
};

/// Objects decoded to small structs. Readers get immutable values, and may be on any thread.
/// A relist replaces entries one by one, and keeps those that have not changed, so there are never
/// two copies of the cluster even if readers hold on to the first.
template <class T>
class Cache final : public Store {
 public:
  using Pointer = std::shared_ptr<const T>;

  explicit Cache(std::function<T(json::View)> decode) : decode_(std::move(decode)) {}

  Pointer find(const std::string& ns, const std::string& name) const {
    const std::scoped_lock lock(mutex_);
    const auto found = entries_.find({ns, name});
    return found == entries_.end() ? nullptr : found->second.object;
  }

  /// In order of name.
  std::vector<Pointer> in(const std::string& ns) const {
    const std::scoped_lock lock(mutex_);
    std::vector<Pointer> objects;
    for (auto at = entries_.lower_bound({ns, ""}); at != entries_.end() && at->first.first == ns;
         ++at) {
      objects.push_back(at->second.object);
    }
    return objects;
  }

  std::vector<Pointer> all() const {
    return all([](const T& /*object*/) { return true; });
  }

  /// `keep` runs under the lock, so it must be quick.
  std::vector<Pointer> all(const auto& keep) const {
    const std::scoped_lock lock(mutex_);
    std::vector<Pointer> objects;
    for (const auto& [key, entry] : entries_) {
      if (keep(*entry.object)) objects.push_back(entry.object);
    }
    return objects;
  }

  void begin_list() override { ++list_; }

  void end_list() override {
    const std::scoped_lock lock(mutex_);
    std::erase_if(entries_, [&](const auto& entry) { return entry.second.list != list_; });
    mark_synced();
  }

  void put(json::View object) override {
    const json::View metadata = object["metadata"];
    const std::string_view version = metadata["resourceVersion"].text();
    const auto stamp =
        static_cast<std::uint32_t>(stable_hash(version, stable_hash(metadata["uid"].text())));
    // Only this thread writes, so it may read without the lock.
    const auto known = entries_.find(key_of(object));
    if (known != entries_.end() && known->second.list != list_ && known->second.stamp == stamp &&
        !version.empty()) {
      known->second.list = list_;
      return;
    }
    Entry entry{std::make_shared<const T>(decode_(object)), list_, stamp};
    const std::scoped_lock lock(mutex_);
    entries_.insert_or_assign(key_of(object), std::move(entry));
  }

  void erase(json::View object) override {
    const std::scoped_lock lock(mutex_);
    entries_.erase(key_of(object));
  }

 private:
  using Key = std::pair<std::string, std::string>;
  struct Entry {
    Pointer object;
    std::uint32_t list;
    std::uint32_t stamp;  ///< A hash of its UID and version.
  };

  static Key key_of(json::View object) {
    return {object["metadata"]["namespace"].string(), object["metadata"]["name"].string()};
  }

  std::function<T(json::View)> decode_;
  mutable std::mutex mutex_;
  std::map<Key, Entry> entries_;
  std::uint32_t list_ = 0;
};

}  // namespace na::kube
