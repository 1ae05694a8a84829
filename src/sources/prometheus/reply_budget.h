#pragma once

#include <condition_variable>
#include <mutex>
#include <set>
#include <stop_token>
#include <string>

#include "base/result.h"

namespace na::sources {

/// Bounds the memory that all reads from Prometheus take together. A reply takes about ten times
/// its size by the time that it has been parsed and made into frames.
///
/// Each read may take in a little without asking, which is all that following the present needs.
/// For more it needs one of a few slots, until it ends. A read never holds one slot while it waits
/// for another, so reads cannot deadlock; and a tenant has at most one, so that it cannot keep
/// the others out. Safe to share between threads.
class ReplyBudget {
 public:
  static constexpr size_t kWithoutSlot = 512U << 10U;
  /// A larger reply is dropped, and its query is split.
  static constexpr size_t kLargestReply = 4U << 20U;
  static constexpr size_t kSlots = 2;

  /// One read's share. It is for one thread.
  class Share {
   public:
    Share(ReplyBudget& budget, std::string tenant) : budget_(budget), tenant_(std::move(tenant)) {}
    Share(const Share&) = delete;
    Share& operator=(const Share&) = delete;
    ~Share();

    /// Adds a piece to a reply, once there is room for it. That may be a long wait.
    Result<> append(std::string& reply, std::string_view piece, const std::stop_token& stop);

   private:
    ReplyBudget& budget_;
    std::string tenant_;
    size_t taken_ = 0;
    bool has_slot_ = false;
  };

 private:
  std::mutex mutex_;
  std::condition_variable_any released_;
  std::set<std::string> holders_;  ///< Tenants.
};

}  // namespace na::sources
