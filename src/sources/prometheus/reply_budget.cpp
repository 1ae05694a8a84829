#include "sources/prometheus/reply_budget.h"

namespace na::sources {

ReplyBudget::Share::~Share() {
  if (!has_slot_) return;
  const std::scoped_lock lock(budget_.mutex_);
  budget_.holders_.erase(tenant_);
  budget_.released_.notify_all();
}

Result<> ReplyBudget::Share::append(std::string& reply, std::string_view piece,
                                    const std::stop_token& stop) {
  if (reply.size() + piece.size() > kLargestReply)
    return fail(ErrorKind::kTooLarge, "the reply is larger than {} MiB", kLargestReply >> 20U);
  taken_ += piece.size();
  if (taken_ > kWithoutSlot && !has_slot_) {
    std::unique_lock lock(budget_.mutex_);
    has_slot_ = budget_.released_.wait(lock, stop, [&] {
      return budget_.holders_.size() < kSlots && !budget_.holders_.contains(tenant_);
    });
    if (!has_slot_) return fail("stopping");
    budget_.holders_.insert(tenant_);
  }
  reply += piece;
  return {};
}

}  // namespace na::sources
