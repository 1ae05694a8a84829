#include "scan/retrying_transport.h"

#include <atomic>
#include <mutex>

#include "base/backoff.h"
#include "base/text.h"

namespace na::scan {
namespace {

using sources::Failure;
using Reply = Result<http::Response>;

constexpr int kAttempts = 8;
constexpr int kGiveUpAfter = 3;
/// Each halves what is asked for, so it takes several to find what the server can do.
constexpr int kMostTimeouts = 24;
constexpr int kTooManyRequests = 429;

std::optional<Failure> failure_in(const Reply& reply) {
  if (reply && reply->ok()) return std::nullopt;
  return sources::failure_of(reply ? sources::refusal(*reply, {}) : reply.error());
}

class RetryingTransport {
 public:
  RetryingTransport(sources::Transport inner, Duration first_wait)
      : inner_(std::move(inner)), first_wait_(first_wait) {}

  Reply send(std::string_view path, const http::Parameters& parameters) {
    Backoff backoff(first_wait_, 32 * first_wait_);
    for (int attempt = 1; failed_in_a_row_ < kGiveUpAfter; ++attempt) {
      Reply reply = send_once(path, parameters);
      const std::optional<Failure> failure = failure_in(reply);
      if (failure == Failure::kTimeout) {
        if (++timeouts_in_a_row_ >= kMostTimeouts) failed_in_a_row_ = kGiveUpAfter;
        return reply;  // The same query would time out again, so the reader asks for less.
      }
      if (!failure || !may_pass(reply, *failure)) {
        failed_in_a_row_ = timeouts_in_a_row_ = 0;
        has_answered_ = has_answered_ || reply;
        return reply;
      }
      if (attempt == kAttempts) {
        ++failed_in_a_row_;
        return reply;
      }
      const auto asked = reply ? parse_integer(reply->header("retry-after")) : std::nullopt;
      sleep_for(std::max<Duration>(backoff.next(), std::min(asked.value_or(0), 30L) * 1s), {});
    }
    return fail("it has stopped answering; try again, perhaps with --concurrency 1");
  }

 private:
  Reply send_once(std::string_view path, const http::Parameters& parameters) {
    std::unique_lock turn(turn_, std::defer_lock);
    if (crowded_) turn.lock();
    Reply reply = inner_(path, parameters);
    if (reply && reply->status == kTooManyRequests) crowded_ = true;
    return reply;
  }

  /// A server that has never answered is more likely a wrong address.
  bool may_pass(const Reply& reply, Failure failure) const {
    if (failure == Failure::kTooLarge) return false;
    return reply ? failure == Failure::kUnavailable || reply->status >= 500 : has_answered_.load();
  }

  sources::Transport inner_;
  Duration first_wait_;
  std::mutex turn_;
  std::atomic<bool> crowded_ = false;
  std::atomic<bool> has_answered_ = false;
  std::atomic<int> failed_in_a_row_ = 0;
  std::atomic<int> timeouts_in_a_row_ = 0;
};

}  // namespace

sources::Transport with_retries(sources::Transport inner, Duration first_wait) {
  return std::bind_front(&RetryingTransport::send,
                         std::make_shared<RetryingTransport>(std::move(inner), first_wait));
}

}  // namespace na::scan
