#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>
#include <thread>
#include <unordered_map>

#include "controllers/autoscaler/reconciler.h"
#include "controllers/checkpoint/store.h"

namespace na::controllers {

/// Restores Reconcilers once, and from then on saves them in turn on a thread of its own, at no
/// more than five writes a second. It writes nothing until it has read every checkpoint.
class CheckpointController {
 public:
  explicit CheckpointController(Context& context);

  // These are for the thread that ticks.
  void add(const std::string& uid, std::shared_ptr<Reconciler> reconciler);
  /// Its checkpoint is deleted too.
  void remove(const std::string& uid);
  /// Call it at each tick, after `add` for every autoscaler: a checkpoint of any other is an
  /// orphan.
  void restore(const std::stop_token& stop);
  bool has_checkpoint(const std::string& uid);
  /// Null while all is well.
  std::shared_ptr<const ConditionState> trouble_of(const std::string& uid);
  /// Stops the thread, and saves as many as there is time for, the longest unsaved first.
  void flush(Duration within);

 private:
  enum class State : std::uint8_t { kAbsent, kStored, kCorrupt, kNewer };

  struct Entry {
    std::shared_ptr<Reconciler> reconciler;
    std::shared_ptr<const ConditionState> trouble;
    std::int64_t turn = 0;  ///< The lowest goes next.
    Duration trouble_ends_at = Duration::max();
    std::optional<std::uint64_t> revision;  ///< Of what is stored.
    State state = State::kAbsent;
    bool has_copy = false;
  };

  struct Orphan {
    std::string uid;
    bool is_copy = false;
  };

  void take(const CheckpointStore::Stored& stored);
  void work(const std::stop_token& stop);
  bool remove_an_orphan(const std::stop_token& stop);
  /// Nothing if it is too soon after the last.
  std::optional<std::string> next_in_turn(Duration since_last);
  std::vector<std::string> longest_unsaved_last() const;
  Result<> save(const std::string& uid, const std::stop_token& stop);
  Result<> write(const std::string& uid, Entry& entry, const std::stop_token& stop);

  Context& context_;
  CheckpointStore store_;
  std::atomic<bool> restored_;
  Duration read_again_at_{};
  std::shared_ptr<const ConditionState> unread_;

  std::mutex mutex_;
  std::unordered_map<std::string, Entry> entries_;  ///< By the autoscaler's UID.
  std::deque<Orphan> orphans_;
  std::vector<std::string> line_;  ///< Those that have yet to have their turn in this pass.
  std::int64_t last_turn_ = 0;
  std::jthread thread_;
};

}  // namespace na::controllers
