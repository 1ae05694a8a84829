#include "sources/prometheus/identity.h"

#include <algorithm>

#include "base/process.h"
#include "base/stoppable_lock.h"
#include "base/system.h"
#include "base/text.h"
#include "json/view.h"

namespace na::sources {
namespace {

/// Every autoscaler shares an identity, and they must not each call a credential service that is
/// down, or whose credentials lack a right.
constexpr Duration kPauseBetweenFetches = 10s;

/// Errors never repeat the text.
Result<Identity::Credential> bearer_token(std::string_view text, Instant renew_at) {
  std::string_view token = trim(text);
  if (lower_case(token).starts_with("bearer ")) token = trim(token.substr(7));
  if (token.empty()) return fail("there is no token");
  if (token.find_first_of("\r\n") != std::string_view::npos)
    return fail("there are several lines, where only a token should be");
  return Identity::Credential{.token = std::string(token), .renew_at = renew_at};
}

void strike_token(std::string& body, const std::string& token) {
  if (token.empty()) return;
  // This undoes optional escapes, such as \/, behind which it would not be found.
  if (const auto document = json::Document::parse(body)) body = document->root().dump();
  constexpr std::string_view kMark = "[redacted]";
  for (size_t at = body.find(token); at != std::string::npos;
       at = body.find(token, at + kMark.size())) {
    body.replace(at, token.size(), kMark);
  }
}

Result<http::Response> send_as(const Identity::Credential& credential, http::Request request,
                               const Identity::Send& deliver) {
  request.aws = credential.aws;
  if (!credential.aws) {
    request.headers["authorization"] = "Bearer " + credential.token;
  } else if (!credential.token.empty()) {
    request.headers["x-amz-security-token"] = credential.token;
  }
  http::Response response = NA_TRY(deliver(request));
  if (!response.ok()) strike_token(response.body, credential.token);
  return response;
}

}  // namespace

Result<Identity::Credential> Identity::credential(Instant now, const std::stop_token& stop) {
  return get(now, false, stop);
}

Result<Identity::Credential> Identity::get(Instant now, bool was_refused,
                                           const std::stop_token& stop) {
  const auto lock = NA_TRY(lock_unless_stopped(mutex_, stop));
  const bool distrusted = was_refused && now >= heeds_refusals_from_;
  if (distrusted) heeds_refusals_from_ = now + kPauseBetweenFetches;
  const bool due = !current_ || now >= std::min(current_->renew_at, current_->expires_at);
  if ((due || distrusted) && now >= retry_at_) {
    Result<Credential> fetched = fetch_(now, stop);
    if (fetched) return current_.emplace(*std::move(fetched));
    // Its status is the credential service's, which would be taken for Prometheus's.
    failure_ = {fetched.error().message};
    if (!stop.stop_requested()) retry_at_ = now + kPauseBetweenFetches;
  }
  if (current_ && now < current_->expires_at) return *current_;
  return std::unexpected(failure_);
}

Result<http::Response> Identity::send(const http::Request& request, const Send& deliver,
                                      const std::stop_token& stop) {
  const Credential first = NA_TRY(get(wall_clock(), false, stop));
  http::Response response = NA_TRY(send_as(first, request, deliver));
  if (response.status != 401 && response.status != 403) return response;
  const Credential second = NA_TRY(get(wall_clock(), true, stop));
  if (second.token == first.token) return response;
  return send_as(second, request, deliver);
}

std::shared_ptr<Identity> token_from_file(std::string path) {
  return std::make_shared<Identity>(
      [file = std::move(path)](Instant now,
                               const std::stop_token& /*stop*/) -> Result<Identity::Credential> {
        // A pipe, as from `<(command)`, can be read only once.
        std::error_code unreadable;
        const bool once = std::filesystem::is_fifo(file, unreadable);
        return within(file,
                      bearer_token(NA_TRY(read_file(file)), once ? Instant::max() : now + 1min));
      });
}

std::shared_ptr<Identity> token_from_command(std::string command) {
  return std::make_shared<Identity>([line = std::move(command)](Instant now,
                                                                const std::stop_token& stop) {
    return within(
        "the token command",
        run_login({{"/bin/sh", "-c", line}}, true, stop).and_then([&](const std::string& printed) {
          return bearer_token(printed, now + 5min);
        }));
  });
}

}  // namespace na::sources
