#pragma once

#include <cstdint>
#include <functional>
#include <stop_token>
#include <string>
#include <thread>

#include "kube/client.h"
#include "kube/store.h"

namespace na::kube {

enum class Presence : std::uint8_t {
  kRequired,
  kOptional,  ///< The kind's CRD may be missing, and may come later. Until then there are none.
};

/// Keeps `store` in step with the objects at `path` until stopped, backing off while calls fail.
void keep_in_sync(Client& client, const std::string& path, Store& store, Presence presence,
                  const std::stop_token& stop);

/// Passes on every object of a list, a page at a time.
Result<> list_each(Client& client, Call call, const std::function<void(json::View)>& each);

/// A Cache of the objects of one kind, with whatever feeds it.
template <class T, class Storage = Cache<T>>
class Informer {
 public:
  /// It stays empty until `watch` or `load`.
  Informer(const Kind& kind, std::function<T(json::View)> decode,
           Presence presence = Presence::kRequired)
      : kind_(kind), presence_(presence), cache_(std::move(decode)) {}

  Informer(Client& client, const Kind& kind, std::function<T(json::View)> decode,
           Presence presence = Presence::kRequired)
      : Informer(kind, std::move(decode), presence) {
    watch(client);
  }

  /// Follows the whole cluster on a thread of its own.
  void watch(Client& client) {
    thread_ = std::jthread([this, &client](const std::stop_token& stop) {
      keep_in_sync(client, kind_.all(), cache_, presence_, stop);
    });
  }

  /// Lists once, for a command. An empty `ns` is the whole cluster, and replaces what was there.
  Result<> load(Client& client, const std::string& ns) {
    if (ns.empty()) cache_.begin_list();
    const Result<> listed =
        list_each(client, {.path = kind_.in(ns)}, [&](json::View object) { cache_.put(object); });
    const bool absent = !listed && listed.error().status == kNotFound;
    if (!listed && (!absent || presence_ == Presence::kRequired)) return listed;
    if (ns.empty()) cache_.end_list();
    return {};
  }

  const Kind& kind() const { return kind_; }
  const Storage* operator->() const { return &cache_; }
  const Storage& operator*() const { return *operator->(); }

 private:
  Kind kind_;
  Presence presence_;
  Storage cache_;
  std::jthread thread_;
};

}  // namespace na::kube
